// The model and the policy as rows for a spreadsheet.

import type { PolicyRows } from "../../engine/trace.js";
import type { Draft } from "../../experiment/document.js";
import { own } from "../../experiment/draft.js";
import type { PolicyLayout } from "../../experiment/policy.js";
import type { Sense } from "../../experiment/sense.js";
import type { Rows } from "../../widgets/files.js";
import type { Reading } from "../model/reading.js";

export function policyRows(
  { states, actions }: PolicyLayout,
  policy: PolicyRows,
  values: ArrayLike<number>,
  { of }: Sense,
): Rows {
  return [
    ["state", ...actions, "value"],
    ...states.map((state, at) => [state, ...(policy[at] ?? []), of(values[at] ?? 0)]),
  ];
}

/** The file imports as the same model, so it also has the rows that declare states and their costs. */
export function outcomeRows(
  { states, stateCosts, transitions }: Draft,
  reading: Reading,
  { of, words }: Sense,
): Rows {
  const named = new Set(transitions.flatMap(({ from, to }) => [from, to]));
  const declared = states.filter((state) => own(stateCosts, state) || !named.has(state));
  return [
    ["from", "action", "to", "probability", words.cost, "policy", "reweighting"],
    ...transitions.map((each) => [
      each.from,
      each.action,
      each.to,
      each.probability,
      of(each.cost ?? 0),
      reading.share(each),
      reading.reweighting(each),
    ]),
    ...declared.map((state) => [state, "", "", "", of(own(stateCosts, state) ?? 0), "", ""]),
  ];
}
