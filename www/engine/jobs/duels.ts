// The job under the adversary's handle.

import { json, type StateGame, type StateGameOptions } from "../../api/bindings.js";
import type { LoadedModel } from "../loaded-model.js";
import type { AtPolicy } from "./live.js";

export function stateGame(
  { model }: LoadedModel,
  { objective, policy, ...options }: AtPolicy & StateGameOptions,
): StateGame {
  return model.stateGame(json(objective), json(policy), json(options));
}
