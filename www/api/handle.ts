import { failure } from "./error.js";

/** Something in the core's memory. A finaliser frees it, unless `dispose` does so first. */
export class Handle<Raw extends { free(): void }> {
  #raw: Raw | undefined;
  #loans = 0;
  readonly #what: string;

  constructor(what: string, raw: Raw) {
    this.#what = what;
    this.#raw = raw;
  }

  get raw(): Raw {
    if (!this.#raw) throw failure("misuse", `this ${this.#what} has been disposed`);
    return this.#raw;
  }

  /** For a call that runs a caller's code, which may dispose of what the core is still using. */
  lend<Output>(use: (raw: Raw) => Output): Output {
    const { raw } = this;
    this.#loans++;
    try {
      return use(raw);
    } finally {
      if (--this.#loans === 0 && !this.#raw) raw.free();
    }
  }

  dispose(): void {
    if (this.#loans === 0) this.#raw?.free();
    this.#raw = undefined;
  }
}
