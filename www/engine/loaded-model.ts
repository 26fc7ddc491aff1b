// What a job works with: one model, and the runs that are under way on it.

import type { RawModel } from "../api/bindings.js";
import { type RunSpec, Trace } from "./trace.js";

const MOST_TRACES = 24;
const MOST_TRACED_OUTCOMES = 2e6;

export class LoadedModel {
  readonly model: RawModel;
  /** Tells the page how a long call that cannot pause is getting on. */
  readonly report: (amount: number) => void;
  /** The least recently used comes first. */
  readonly #traces = new Map<Trace, string>();

  constructor(model: RawModel, report: (amount: number) => void = () => {}) {
    this.model = model;
    this.report = report;
  }

  /** Jobs that want one run at different iterations each get a trace, so none undoes another. */
  #tracesOf(spec: RunSpec): Trace[] {
    const key = JSON.stringify(spec);
    const own = [...this.#traces.keys()].filter((trace) => this.#traces.get(trace) === key);
    return own.sort((a, b) => a.latest.iteration - b.latest.iteration);
  }

  /** The run, not beyond `iterations`. Ask again after yielding, since it may have been freed. */
  trace(spec: RunSpec, iterations: number): Trace {
    const trace =
      this.#tracesOf(spec).findLast(({ latest }) => latest.iteration <= iterations) ??
      new Trace(this.model, spec);
    this.#traces.delete(trace);
    const room = Math.min(MOST_TRACES, MOST_TRACED_OUTCOMES / this.model.outcomeCount());
    for (const old of this.#traces.keys()) {
      if (this.#traces.size < Math.max(room, 2)) break;
      this.#traces.delete(old);
      old.free();
    }
    this.#traces.set(trace, JSON.stringify(spec));
    return trace;
  }

  /** The run at `iterations` or as little beyond as may be, if it has got there. */
  passed(spec: RunSpec, iterations: number): Trace | undefined {
    return this.#tracesOf(spec).find(({ latest }) => latest.iteration >= iterations);
  }

  free(): void {
    for (const trace of this.#traces.keys()) trace.free();
    this.model.free();
  }
}
