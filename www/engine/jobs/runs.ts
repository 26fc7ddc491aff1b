// Jobs about a run. They share a worker, and so the run is computed once.

import type { LoadedModel } from "../loaded-model.js";
import type { JobPolicy } from "../policy.js";
import { type RunSpec, Trace, type Trained } from "../trace.js";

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

/** A forecast stops at whichever of these comes first, unless the run comes to rest. */
const FORECAST_ITERATIONS = 300;
const FORECAST_MILLISECONDS = 400;

/** The course that a run will take. Runs are seeded, so playing it gives the same. */
export function* forecast(
  { model }: LoadedModel,
  run: RunTo["run"],
): Generator<undefined, Trained> {
  const trace = new Trace(model, run);
  try {
    for (let spent = 0; spent < FORECAST_MILLISECONDS; ) {
      const { iteration, stationary } = trace.latest;
      if (stationary || iteration === FORECAST_ITERATIONS) break;
      const began = performance.now();
      trace.advance(FORECAST_ITERATIONS, true);
      spent += performance.now() - began;
      yield;
    }
    return trace.trained;
  } finally {
    trace.free();
  }
}

/** How far an interrupted run has got. */
export function reached(loaded: LoadedModel, { run, iterations }: RunTo): number {
  return loaded.trace(run, iterations).latest.iteration;
}
