// Surveys of a risk-averse problem: traps, guarantees and gradient estimates.

import { mean, range, sum } from "d3-array";
import {
  type GradientCheck,
  type Guarantee,
  json,
  type Objective,
  type Printed,
  type Traps,
} from "../../api/bindings.js";
import type { LoadedModel } from "../loaded-model.js";
import type { AtPolicy } from "./live.js";

export function traps(
  { model }: LoadedModel,
  { objective, ...options }: { objective: Objective; starts: number; seed: number },
): Traps {
  return model.findTraps(json(objective), json(options));
}

export function guarantee({ model }: LoadedModel, { objective, policy }: AtPolicy): Guarantee {
  return model.guarantee(json(objective), json(policy), 200);
}

export function check(
  { model }: LoadedModel,
  input: { objective: Objective; policy: Printed; gradient: Printed; softmax: boolean },
): GradientCheck {
  return model.checkGradient(
    json(input.objective),
    json(input.policy),
    json(input.gradient),
    input.softmax,
  );
}

export function moments(
  { model }: LoadedModel,
  input: AtPolicy & { horizon: number },
): Float64Array {
  return model.weightMoments(json(input.objective), json(input.policy), input.horizon);
}

export interface Trial extends AtPolicy {
  estimator: "importance-sampling" | "reweighted";
  trajectories: number;
  horizon: number;
  seed: number;
  repeats: number;
}

/** Gradients are flattened, row by row. */
export interface Cloud {
  exact: number[];
  estimates: number[][];
  /** The mean squared distance from the exact gradient, over its squared norm unless that is 0. */
  error: number;
}

export function cloud(
  { model }: LoadedModel,
  { objective, policy, repeats, seed, ...options }: Trial,
): Cloud {
  const at = [json(objective), json(policy)] as const;
  const exact = model.evaluate(...at).softmaxGradient.flat();
  const estimates = range(repeats).map((repeat) =>
    model
      .estimateGradient(...at, json({ ...options, seed: (seed + repeat) % 2 ** 32 }))
      .gradient.flat(),
  );
  const miss =
    mean(estimates, (estimate) =>
      sum(estimate, (entry, index) => (entry - (exact[index] ?? 0)) ** 2),
    ) ?? 0;
  const size = sum(exact, (entry) => entry ** 2);
  return { exact, estimates, error: miss / (size > 1e-20 ? size : 1) };
}
