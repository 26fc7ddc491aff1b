// Jobs about the optimum.

import {
  json,
  type Objective,
  type Price,
  type Solution,
  type Sweep,
  type SweepOptions,
} from "../../api/bindings.js";
import type { LoadedModel } from "../loaded-model.js";

export function solve({ model, report }: LoadedModel, objective: Objective): Solution {
  return model.solve(json(objective), "{}", report);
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
