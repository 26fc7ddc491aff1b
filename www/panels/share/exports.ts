// The model and the policy as rows for a spreadsheet.

import type { Transition } from "../../api/bindings.js";
import type { Table } from "../../engine/trace.js";
import type { Shape } from "../../experiment/policy.js";
import type { Rows } from "../../widgets/files.js";
import type { Reading } from "../model/reading.js";

export function policyRows(
  { states, actions }: Shape,
  policy: Table,
  values?: ArrayLike<number>,
): Rows {
  return [
    ["state", ...actions, "value"],
    ...states.map((state, at) => [state, ...(policy[at] ?? []), values?.[at]]),
  ];
}

export function outcomeRows(transitions: Transition[], reading: Reading): Rows {
  return [
    ["from", "action", "to", "probability", "cost", "policy", "reweighting"],
    ...transitions.map((each) => [
      each.from,
      each.action,
      each.to,
      each.probability,
      each.cost ?? 0,
      reading.share(each),
      reading.reweighting(each),
    ]),
  ];
}
