// Surveys of a robust problem.

import { json, type Objective, type Ridge } from "../../api/bindings.js";
import type { LoadedModel } from "../loaded-model.js";
import type { PolicyRows } from "../trace.js";

export function ridge(
  { model }: LoadedModel,
  { objective, state }: { objective: Objective; state: string },
): Ridge {
  return model.ridge(json(objective), state);
}

/** A policy's expected cost under the model as written, and under the worst kernel for it. */
export interface PolicyCosts {
  written: number;
  attacked: number;
  policy: PolicyRows;
}

/** The policy that trusts the model, and the one that is best against `objective`'s set. */
export function price(
  { model }: LoadedModel,
  objective: Objective,
): Record<"nominal" | "robust", PolicyCosts> {
  const [trusting, wary] = [
    { ...objective, radius: 0, tau: 0 },
    { ...objective, tau: 0 },
  ].map(json) as [string, string];
  const best = (goal: string): PolicyCosts => {
    const { policy } = model.solve(goal, "{}");
    return {
      policy,
      written: model.evaluate(trusting, json(policy)).value,
      attacked: model.evaluate(wary, json(policy)).value,
    };
  };
  return { nominal: best(trusting), robust: best(wary) };
}
