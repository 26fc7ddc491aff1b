// Jobs about a run. They share a worker, and so the run is computed once.

import type { LoadedModel } from "../loaded-model.js";
import type { JobPolicy } from "../policy.js";
import type { RunSpec, Trained } from "../trace.js";

export interface RunTo {
  run: RunSpec<JobPolicy>;
  iterations: number;
}

export function* train(
  loaded: LoadedModel,
  { run, iterations }: RunTo,
): Generator<Trained, Trained> {
  for (;;) {
    const trace = loaded.trace(run, iterations);
    trace.advance(iterations);
    if (trace.latest.iteration === iterations) return trace.trained;
    yield trace.trained;
  }
}

/** How far an interrupted run has got. */
export function reached(loaded: LoadedModel, { run, iterations }: RunTo): number {
  return loaded.trace(run, iterations).latest.iteration;
}
