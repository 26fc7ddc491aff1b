// The public API. Everything exported here is promised for good.

import type { Objective } from "../../pkg/options.js";
import type { Risk } from "../../pkg/riskgrad.js";
import { json, rawRisk } from "./bindings.js";

export type * from "../../pkg/options.js";
export type {
  Certificate,
  Estimate,
  Evaluation,
  Landscape,
  ModelDocument,
  Progress,
  Risk,
  Simulation,
  Solution,
  Traps,
} from "../../pkg/riskgrad.js";
export { init } from "./init.js";
export { Model } from "./model.js";
export type { Run } from "./run.js";

/** The risk of one distribution of costs, and the adversary's reweighting that attains it. */
export function risk(
  objective: Objective,
  probabilities: ArrayLike<number>,
  costs: ArrayLike<number>,
): Risk {
  return rawRisk(json(objective), json(probabilities), json(costs));
}
