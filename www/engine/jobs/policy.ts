// Jobs about one policy's values.

import { type Evaluation, json, type Objective, type StateDetail } from "../../api/bindings.js";
import type { LoadedModel } from "../loaded-model.js";
import { flat, type JobPolicy } from "../policy.js";

export interface AtPolicy {
  objective: Objective;
  policy: JobPolicy;
}

export function evaluate({ model }: LoadedModel, { objective, policy }: AtPolicy): Evaluation {
  return model.evaluate(json(objective), flat(policy));
}

export function inspect({ model }: LoadedModel, input: AtPolicy & { state: string }): StateDetail {
  return model.inspect(json(input.objective), flat(input.policy), input.state);
}

export function iterate(
  { model }: LoadedModel,
  { objective, policy, ...options }: AtPolicy & { sweeps: number },
): Float64Array[] {
  return model.iterate(json(objective), flat(policy), json(options));
}
