// A policy laid out in columns and rows: by two of the state's variables, or by one and the time.

import { greatest, range, sum } from "d3-array";
import type { PolicyLayout } from "../../experiment/policy.js";
import type { Played, Schedule, Spot } from "../../experiment/schedule.js";
import { type Dimension, dimensionsOf, listOf } from "./dimensions.js";

export interface Space {
  states: [Dimension, ...Dimension[]];
  actions: [Dimension, ...Dimension[]];
  /** Whether the states differ in some variable. */
  hasVariables: boolean;
}

export function spaceOf({ states, actions, uniform, variables }: PolicyLayout): Space {
  const own = dimensionsOf(variables?.states, (at) => uniform[at]?.some(Boolean) ?? false);
  const orList = (found: Dimension[], name: string, names: string[]): Space["states"] => {
    const [first = listOf(name, names), ...others] = found.filter(({ count }) => count > 1);
    return [first, ...others];
  };
  return {
    states: orList(own, "state", states),
    actions: orList(dimensionsOf(variables?.actions), "action", actions),
    hasVariables: own.some(({ count }) => count > 1),
  };
}

export interface Sheet {
  schedule: Schedule;
  across: Dimension;
  /** Absent if there is only one row. */
  up: Dimension | undefined;
  /** Whether the rows are the times. */
  isOverTime: boolean;
  /** The variables beyond the first two, each with the level that it is held at. */
  held: [Dimension, number][];
  /** Absent where the model has no such state. */
  spotAt(column: number, row: number): Spot | undefined;
}

/** Variables beyond the first two are held at their `levels`, and the time at `time` unless it is the rows. */
export function sheetOf(schedule: Schedule, space: Space, levels: number[], time: number): Sheet {
  const [across, second, ...others] = space.states;
  const held = others.map((each, at): [Dimension, number] => [each, levels[at] ?? 0]);
  const states = new Map<number, number>();
  across.levels.forEach((column, state) => {
    if (column !== undefined && held.every(([{ levels }, level]) => levels[state] === level))
      states.set((second?.levels[state] ?? 0) * across.count + column, state);
  });
  const { horizon: count = 1 } = schedule;
  const isOverTime = !second && count > 1;
  const times = { name: "time", first: 0, count, isOrdered: true, descends: true, levels: [] };
  const up = isOverTime ? times : second;
  return {
    schedule,
    across,
    up,
    isOverTime,
    held,
    spotAt(column, row) {
      if (column < 0 || column >= across.count || row < 0 || row >= (up?.count ?? 1))
        return undefined;
      const state = states.get((second ? row : 0) * across.count + column);
      return state === undefined ? undefined : { state, time: isOverTime ? row : time };
    },
  };
}

/** The column and the row of a spot. */
export function placeOf(
  { across, up, isOverTime }: Sheet,
  { state, time }: Spot,
): [number, number] {
  return [across.levels[state] ?? 0, isOverTime ? time : (up?.levels[state] ?? 0)];
}

/** All of `count` levels, or evenly spaced ones if they are more than `most`. */
export function sampled(count: number, most: number): number[] {
  return range(0, count, Math.ceil(count / most));
}

/** The level that stands for what is played: the mean of ordered levels, or else the likeliest. */
export function typical(
  { levels, isOrdered }: Dimension,
  played: Played,
): [level: number, share: number] | undefined {
  const [action, share = 1] = greatest(played, ([, share]) => share) ?? [];
  if (action === undefined) return undefined;
  return isOrdered
    ? [sum(played, ([action, share]) => share * (levels[action] ?? 0)), 1]
    : [levels[action] ?? 0, share];
}
