/** Something in the core's memory. A finaliser frees it, unless `dispose` does so first. */
export class Handle<Raw extends { free(): void }> {
  #raw: Raw | undefined;
  readonly #what: string;

  constructor(what: string, raw: Raw) {
    this.#what = what;
    this.#raw = raw;
  }

  get raw(): Raw {
    if (!this.#raw) throw new Error(`this ${this.#what} has been disposed`);
    return this.#raw;
  }

  dispose(): void {
    this.#raw?.free();
    this.#raw = undefined;
  }
}
