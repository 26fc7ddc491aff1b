// The job under the adversary's handle.

import { type Duel, type DuelOptions, json } from "../../api/bindings.js";
import type { Bench } from "../bench.js";
import type { AtPolicy } from "./live.js";

export function duel(
  { model }: Bench,
  { objective, policy, ...options }: AtPolicy & DuelOptions,
): Duel {
  return model.duel(json(objective), json(policy), json(options));
}
