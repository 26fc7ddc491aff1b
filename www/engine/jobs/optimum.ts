// Jobs about the optimum.

import {
  json,
  type Objective,
  type Price,
  type RawSolution,
  type Sweep,
  type SweepOptions,
} from "../../api/bindings.js";
import type { LoadedModel } from "../loaded-model.js";

/** The least time between reports, and before the first, in milliseconds. */
const REPORT_EVERY = 300;

/** A long solve reports the error that remains. A quick one sends the page nothing but its answer. */
export function solve({ model, report }: LoadedModel, objective: Objective): RawSolution {
  let last = performance.now();
  return model.solve(json(objective), "{}", (error: number) => {
    if (performance.now() - last < REPORT_EVERY) return;
    last = performance.now();
    report(error);
  });
}

export function price({ model }: LoadedModel, objective: Objective): Price {
  return model.price(json(objective));
}

export function* sweep(
  { model }: LoadedModel,
  { objective, ...options }: SweepOptions & { objective: Objective },
): Generator<Sweep, Sweep> {
  const raw = model.sweep(json(objective), json(options));
  try {
    while (raw.step()) yield raw.found();
    return raw.found();
  } finally {
    raw.free();
  }
}
