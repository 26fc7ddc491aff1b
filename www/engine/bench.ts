// What a job works with: one model, and the runs that are under way on it.

import type { RawModel } from "../api/bindings.js";
import { type RunSpec, Trace } from "./trace.js";

const MOST_TRACES = 24;
const MOST_TRACED_OUTCOMES = 2e6;

export class Bench {
  readonly model: RawModel;
  /** Tells the page how a long call that cannot pause is getting on. */
  readonly report: (amount: number) => void;
  /** The least recently used comes first. */
  readonly #traces = new Map<string, Trace>();

  constructor(model: RawModel, report: (amount: number) => void = () => {}) {
    this.model = model;
    this.report = report;
  }

  /** The run, not beyond `iterations`. Ask again after yielding, since it may have been freed. */
  trace(spec: RunSpec, iterations: number): Trace {
    const key = JSON.stringify(spec);
    if ((this.#traces.get(key)?.latest.iteration ?? 0) > iterations) this.#forget(key);
    const trace = this.#traces.get(key) ?? new Trace(this.model, spec);
    this.#traces.delete(key);
    const room = Math.min(MOST_TRACES, MOST_TRACED_OUTCOMES / this.model.outcomeCount());
    for (const old of this.#traces.keys()) {
      if (this.#traces.size >= Math.max(room, 2)) this.#forget(old);
    }
    this.#traces.set(key, trace);
    return trace;
  }

  #forget(key: string): void {
    this.#traces.get(key)?.free();
    this.#traces.delete(key);
  }

  free(): void {
    for (const trace of this.#traces.values()) trace.free();
    this.model.free();
  }
}
