import type { Progress, RawRun } from "../../pkg/riskgrad.js";
import { json } from "./bindings.js";
import { Handle } from "./handle.js";

/** An algorithm at work. It stays usable after its model is disposed. */
export class Run {
  readonly #handle: Handle<RawRun>;

  /** @internal */
  constructor(raw: RawRun) {
    this.#handle = new Handle("run", raw);
  }

  /** Takes `count` more iterations. `step(0)` reports without moving. */
  step(count = 1): Progress {
    const { raw } = this.#handle;
    raw.advance(json(count), Infinity);
    return raw.progress();
  }

  /** Frees the run's memory now, without waiting for the garbage collector. */
  dispose(): void {
    this.#handle.dispose();
  }
}
