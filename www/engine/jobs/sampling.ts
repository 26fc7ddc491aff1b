// Jobs about sampled episodes, and the gradients that are estimated from them.

import {
  type Episodes,
  type EstimateGradientOptions,
  type Estimates,
  type Histogram,
  json,
} from "../../api/bindings.js";
import type { LoadedModel } from "../loaded-model.js";
import { flat, type JobPolicy } from "../policy.js";
import type { AtPolicy } from "./policy.js";

export function episodes(
  { model }: LoadedModel,
  input: { policy: JobPolicy; walks: number; seed: number },
): Episodes {
  return model.episodes(flat(input.policy), input.walks, input.seed);
}

export function histogram(
  { model }: LoadedModel,
  { objective, policy, ...options }: AtPolicy & { seed: number },
): Histogram {
  return model.histogram(json(objective), flat(policy), json(options));
}

export function estimates(
  { model }: LoadedModel,
  { objective, policy, ...options }: AtPolicy & EstimateGradientOptions,
): Estimates {
  return model.estimates(json(objective), flat(policy), json(options));
}

export function moments(
  { model }: LoadedModel,
  input: AtPolicy & { horizon: number },
): Float64Array {
  return model.weightMoments(json(input.objective), flat(input.policy), input.horizon);
}
