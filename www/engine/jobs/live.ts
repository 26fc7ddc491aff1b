// Jobs that follow a drag.

import {
  type Certificate,
  type Episodes,
  type Evaluation,
  json,
  type Objective,
  type StateDetail,
  type Transition,
} from "../../api/bindings.js";
import type { LoadedModel } from "../loaded-model.js";
import type { PolicyRows } from "../trace.js";

export interface AtPolicy {
  objective: Objective;
  policy: PolicyRows;
}

export function evaluate({ model }: LoadedModel, { objective, policy }: AtPolicy): Evaluation {
  return model.evaluate(json(objective), json(policy));
}

export function inspect({ model }: LoadedModel, input: AtPolicy & { state: string }): StateDetail {
  return model.inspect(json(input.objective), json(input.policy), input.state);
}

/** At a kink, a second certificate takes λ at the upper end of its interval. */
export function certify({ model }: LoadedModel, { objective, policy }: AtPolicy): Certificate[] {
  const read = (kink: string): Certificate =>
    model.certify(json(objective), json(policy), json({ kink }));
  const lower = read("lower");
  return lower.kink ? [lower, read("upper")] : [lower];
}

export function iterate(
  { model }: LoadedModel,
  input: AtPolicy & { sweeps: number },
): Float64Array[] {
  return model.iterate(json(input.objective), json(input.policy), input.sweeps);
}

export function episodes(
  { model }: LoadedModel,
  input: { policy: PolicyRows; walks: number; seed: number },
): Episodes {
  return model.episodes(json(input.policy), input.walks, input.seed);
}

export function transitions(
  { model }: LoadedModel,
  rows: { first: number; count: number },
): Transition[] {
  return model.transitions(rows.first, rows.count);
}
