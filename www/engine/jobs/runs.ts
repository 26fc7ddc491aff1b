// Jobs about a run. They share a worker, and so the run is computed once.

import type { Bench } from "../bench.js";
import type { RunSpec, Trained } from "../trace.js";

export interface RunTo {
  run: RunSpec;
  iterations: number;
}

export function* train(bench: Bench, { run, iterations }: RunTo): Generator<Trained, Trained> {
  for (;;) {
    const trace = bench.trace(run, iterations);
    trace.advance(iterations);
    if (trace.latest.iteration === iterations) return trace.trained;
    yield trace.trained;
  }
}

/** How far an interrupted run has got. */
export function reached(bench: Bench, { run, iterations }: RunTo): number {
  return bench.trace(run, iterations).latest.iteration;
}
