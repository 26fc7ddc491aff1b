// Jobs about the optimum.

import {
  json,
  type Objective,
  type Price,
  type RawSolution,
  type Sweep,
  type SweepOptions,
} from "../../api/bindings.js";
import { can } from "../../api/capabilities.js";
import type { LoadedModel } from "../loaded-model.js";

/** The least time between reports, and before the first, in milliseconds. */
const REPORT_EVERY = 300;

/**
 * A long solve reports the error that remains. A quick one sends the page nothing but its answer.
 *
 * For the total, the default tolerance goes by the range of all totals, which can dwarf the optimum.
 * It is then solved again, to about three digits, and the first answer is kept if that fails.
 */
export function solve({ model, report }: LoadedModel, objective: Objective): RawSolution {
  let last = performance.now();
  const within = (tolerance?: number): RawSolution =>
    model.solve(json(objective), json({ tolerance }), (error: number) => {
      if (performance.now() - last < REPORT_EVERY) return;
      last = performance.now();
      report(error);
    });
  const first = within();
  const wanted = 1e-3 * Math.abs(first.value);
  if (!can(objective, "total") || !first.converged || !(first.errorBound > 2 * wanted))
    return first;
  const second = within(Math.max(wanted, first.errorBound / 100));
  return second.converged ? second : first;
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
