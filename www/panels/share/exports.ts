// The model and the policy as rows for a spreadsheet.

import { range } from "d3-array";
import type { FlatPlan } from "../../api/bindings.js";
import { keepsBudget, playedAt, rulesAt } from "../../api/plan.js";
import type { Draft } from "../../experiment/document.js";
import { own } from "../../experiment/draft.js";
import type { PolicyLayout } from "../../experiment/policy.js";
import { describePlayed, type Schedule } from "../../experiment/schedule.js";
import type { Sense } from "../../experiment/sense.js";
import type { Rows } from "../../widgets/files.js";
import type { Reading } from "../model/reading.js";

/** A plan has a row for each state at each time. */
export function scheduleRows({ model, horizon, policyAt, value }: Schedule, { of }: Sense): Rows {
  const timed = <Cell>(cell: Cell): Cell[] => (horizon === undefined ? [] : [cell]);
  return [
    [...timed("time"), "state", ...model.actions, "value"],
    ...range(horizon ?? 1).flatMap((time) =>
      policyAt(time).map((row, at) => [
        ...timed(time),
        model.states[at],
        ...row,
        of(value(at, time)),
      ]),
    ),
  ];
}

/** The file imports as the same model, so it also has the rows that declare states and their costs. */
export function outcomeRows(
  { states, stateCosts, unexplored = [], transitions }: Draft,
  reading: Reading,
  { of, words }: Sense,
): Rows {
  const named = new Set(transitions.flatMap(({ from, to }) => [from, to]));
  const declared = states.filter(
    (state) => own(stateCosts, state) || !named.has(state) || unexplored.includes(state),
  );
  const extras = (["twin", "count", "lower", "upper"] as const).filter(
    (field) =>
      transitions.some((each) => each[field] !== undefined) ||
      (field === "count" && unexplored.length > 0),
  );
  return [
    ["from", "action", "to", "probability", words.cost, "policy", "reweighting", ...extras],
    ...transitions.map((each) => [
      each.from,
      each.action,
      each.to,
      each.probability,
      of(each.cost ?? 0),
      reading.share(each),
      reading.reweighting(each),
      ...extras.map((field) => each[field] ?? (field === "twin" ? 0 : "")),
    ]),
    ...declared.map((state) => [
      state,
      "",
      "",
      "",
      of(own(stateCosts, state) ?? 0),
      "",
      "",
      ...extras.map((field) => (field === "count" && unexplored.includes(state) ? 0 : "")),
    ]),
  ];
}

/** The first row that fits is followed, and the last for each time and state has no limit. */
export function planRows(
  { states, actions }: PolicyLayout,
  plan: FlatPlan,
  { of, words }: Sense,
): Rows {
  const rules = (state: number, time: number): Rows =>
    keepsBudget(plan)
      ? rulesAt(plan, state, time).map(({ spentAtMost, action }) => [
          Number.isFinite(spentAtMost) ? of(spentAtMost) : undefined,
          actions[action],
        ])
      : [[undefined, describePlayed(actions, playedAt(plan, state, time))]];
  return [
    ["time", "state", `${words.cost} so far at ${words.most}`, "action"],
    ...range(plan.horizon).flatMap((time) =>
      states.flatMap((name, state) => rules(state, time).map((rule) => [time, name, ...rule])),
    ),
  ];
}
