// Jobs about a model's counts, and the scores by which policies are compared.

import {
  json,
  type Objective,
  type Odds,
  type Score,
  type Support,
  type SupportRow,
} from "../../api/bindings.js";
import type { LoadedModel } from "../loaded-model.js";
import { flat, type PolicyRows } from "../policy.js";
import type { Behaviour } from "./total.js";

/** The numbers for each outcome that the core's `outcomeRows` gives. */
const OUTCOME_WIDTH = 9;

export interface CountedRow extends SupportRow {
  /** Its range in `Evidence.successors`. */
  first: number;
  end: number;
}

export interface Evidence extends Pick<Support, "moreTries" | "worstCost"> {
  /** The actions that have counts. Those that more data would help most come first. */
  rows: CountedRow[];
  /** Row by row. Outcomes that differ only in cost are one successor, so a noisy log stays short. */
  successors: Record<"to" | "count" | "lower" | "upper", Float64Array>;
}

export function evidence({ model }: LoadedModel, objective: Objective): Evidence {
  const support = model.support(json(objective));
  const outcomes = model.outcomeRows(0, model.outcomeCount());
  const field = (outcome: number, column: number): number =>
    outcomes[OUTCOME_WIDTH * outcome + column] as number;
  const width = model.actions().length;
  const ranges = new Map<number, { first: number; end: number }>();
  const [to, count, lower, upper] = [[], [], [], []] as [number[], number[], number[], number[]];
  const places = new Map<number, number>();
  for (let at = 0; at < support.lower.length; at++) {
    const [key, successor, seen] = [
      field(at, 0) * width + field(at, 1),
      field(at, 2),
      field(at, 6),
    ];
    if (Number.isNaN(seen)) continue;
    const range = ranges.get(key) ?? { first: to.length, end: to.length };
    if (range.first === range.end) {
      ranges.set(key, range);
      places.clear();
    }
    const place = places.get(successor) ?? range.end++;
    places.set(successor, place);
    to[place] = successor;
    count[place] = (count[place] ?? 0) + seen;
    lower[place] = support.lower[at] as number;
    upper[place] = support.upper[at] as number;
  }
  return {
    moreTries: support.moreTries,
    worstCost: support.worstCost,
    rows: support.rows.map((row) => ({
      ...row,
      first: 0,
      end: 0,
      ...ranges.get(row.state * width + row.action),
    })),
    successors: {
      to: Float64Array.from(to),
      count: Float64Array.from(count),
      lower: Float64Array.from(lower),
      upper: Float64Array.from(upper),
    },
  };
}

export function loggedPolicy({ model }: LoadedModel, _: undefined): PolicyRows {
  return model.loggedPolicy();
}

/** An evaluation without its large arrays. */
export function score(
  { model }: LoadedModel,
  { objective, policy, plan }: Behaviour & { objective: Objective },
): Score & { occupancy: Float64Array } {
  const { value, errorBound, occupancy } = model.evaluate(json(objective), plan ?? flat(policy));
  return { value, errorBound, occupancy };
}

export function odds(
  { model }: LoadedModel,
  { first, second }: Record<"first" | "second", Behaviour>,
): Odds {
  return model.odds(first.plan ?? flat(first.policy), second.plan ?? flat(second.policy), 1);
}
