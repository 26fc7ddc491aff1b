// Jobs about the robust game in one state.

import {
  json,
  type Objective,
  type Ridge,
  type StateGame,
  type StateGameOptions,
} from "../../api/bindings.js";
import type { LoadedModel } from "../loaded-model.js";
import { flat } from "../policy.js";
import type { AtPolicy } from "./policy.js";

export function stateGame(
  { model }: LoadedModel,
  { objective, policy, ...options }: AtPolicy & StateGameOptions,
): StateGame {
  return model.stateGame(json(objective), flat(policy), json(options));
}

export function ridge(
  { model }: LoadedModel,
  { objective, state }: { objective: Objective; state: string },
): Ridge {
  return model.ridge(json(objective), state);
}
