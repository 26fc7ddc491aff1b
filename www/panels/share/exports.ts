// The model and the policy as rows for a spreadsheet.

import type { PolicyRows } from "../../engine/trace.js";
import type { Draft } from "../../experiment/document.js";
import { own } from "../../experiment/draft.js";
import type { PolicyLayout } from "../../experiment/policy.js";
import type { Rows } from "../../widgets/files.js";
import type { Reading } from "../model/reading.js";

export function policyRows(
  { states, actions }: PolicyLayout,
  policy: PolicyRows,
  values?: ArrayLike<number>,
): Rows {
  return [
    ["state", ...actions, "value"],
    ...states.map((state, at) => [state, ...(policy[at] ?? []), values?.[at]]),
  ];
}

/** The file imports as the same model, so it also has the rows that declare states and their costs. */
export function outcomeRows({ states, stateCosts, transitions }: Draft, reading: Reading): Rows {
  const named = new Set(transitions.flatMap(({ from, to }) => [from, to]));
  const declared = states.filter((state) => own(stateCosts, state) || !named.has(state));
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
    ...declared.map((state) => [state, "", "", "", own(stateCosts, state) ?? 0, "", ""]),
  ];
}
