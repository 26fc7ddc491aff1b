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

  /**
   * Takes more iterations, and reports where the run is.
   *
   * @param count How many. With 0 the run reports without moving.
   * @throws If `count` is not a whole number within the limit, or the run has been disposed.
   * @example
   * const { value, policy, stationary } = run.step(100);
   */
  step(count = 1): Progress {
    const { raw } = this.#handle;
    raw.advance(json(count), Infinity);
    return raw.progress();
  }

  /**
   * Frees the run's memory now, without waiting for the garbage collector. `step` then throws.
   *
   * @example
   * run.dispose();
   */
  dispose(): void {
    this.#handle.dispose();
  }
}
