// A plan laid out for drawing: a row for each state, across the time or the cost so far.

import { extent, max, quantile, range, sort } from "d3-array";
import type { Passage } from "../../api/bindings.js";
import { keepsBudget, playedAt, rulesAt } from "../../api/plan.js";
import type { Behaviour } from "../../experiment/comparison.js";
import { type Played, playedIn } from "../../experiment/schedule.js";
import type { Sense } from "../../experiment/sense.js";
import type { Checked } from "../../experiment/store.js";
import { spanOf } from "../../plot/axes.js";
import { type Dimension, listOf } from "../policy/dimensions.js";
import { sampled, spaceOf } from "../policy/sheet.js";

const MOST_NAMED_ROWS = 16;
const MOST_ROWS = 120;
const MOST_COLUMNS = 60;
/** Episodes that go on and on are drawn for this many steps. */
const MOST_OPEN_STEPS = 12;

/** A policy or a plan, with some of its episodes. */
export interface Walked {
  solution: Behaviour;
  passages: Passage[];
}

/** What the pictures that stand side by side share. */
export interface Layout {
  model: Checked;
  up: Dimension;
  action: Dimension;
  /** The states that have rows. */
  states: number[];
  /** The number of decisions that are drawn. */
  steps: number;
  /** The span of the cost so far. It is absent if the time runs across instead. */
  spent: [number, number] | undefined;
}

/** A stretch of one state's row in which the plan plays alike. */
export interface Stretch {
  state: number;
  from: number;
  to: number;
  played: Played;
}

/** The states' one variable as far as nearly all episodes go, or else a list of the states. */
function rowsOf(model: Checked, variables: Dimension[], visits: number[]): Dimension {
  const [only, other] = variables;
  if (only && !other && !only.names) {
    const reached = visits.flatMap((state) => only.levels[state] ?? []);
    const [low = 0, high = 0] = [0.02, 0.9].map((share) => quantile(reached, share));
    const room = Math.max(0.3 * (high - low), 6);
    const first = Math.max(Math.floor(low - room), 0);
    const count = Math.min(Math.ceil(high + room) + 1, only.count) - first;
    const levels = only.levels.map((level) => (level === undefined ? level : level - first));
    return { ...only, first: only.first + first, count, levels };
  }
  const isFew = model.states.length <= MOST_NAMED_ROWS;
  const listed = isFew
    ? range(model.states.length)
    : [...new Set(visits)].slice(0, MOST_NAMED_ROWS);
  const names = listed.map((state) => model.states[state] ?? "");
  const places = new Map(listed.map((state, at) => [state, at]));
  const levels = model.states.map((_, state) => places.get(state));
  return { ...listOf("state", []), count: names.length, names, levels, descends: true };
}

/** Whether the plan's episodes have paid different amounts by the same time. */
function variesInCost({ solution: { plan }, passages }: Walked, steps: number): boolean {
  const paidBy = (time: number): number[] =>
    passages.flatMap(({ spent, actions }) => (time < actions.length ? (spent[time] ?? []) : []));
  const varies = (time: number): boolean => new Set(paidBy(time)).size > 1;
  return plan !== undefined && keepsBudget(plan) && range(steps).some(varies);
}

export function layoutOf(model: Checked, all: Walked[]): Layout {
  const passages = all.flatMap((each) => each.passages);
  const longest = max(passages, ({ actions }) => actions.length) ?? 1;
  const isCut = model.horizon === undefined && longest > 4 * MOST_OPEN_STEPS;
  const steps = Math.max(isCut ? MOST_OPEN_STEPS : longest, 1);
  const space = spaceOf(model);
  const visits = passages.flatMap(({ states }) => states.slice(0, steps + 1));
  const up = rowsOf(model, space.states, visits);
  const stride = Math.ceil(up.count / MOST_ROWS);
  const hasRow = (level = -1): boolean => level >= 0 && level < up.count && level % stride === 0;
  const paid = passages.flatMap(({ spent }) => spent.slice(0, steps + 1));
  return {
    model,
    up,
    action: space.actions.length === 1 ? space.actions[0] : listOf("action", model.actions),
    states: range(model.states.length).filter((state) => hasRow(up.levels[state])),
    steps,
    spent: all.some((each) => variesInCost(each, steps)) ? spanOf(paid, 0) : undefined,
  };
}

/** Such as "cost so far", or "discounted reward so far". */
export function spentName({ model }: Layout, { words }: Sense): string {
  return `${model.discount < 1 ? "discounted " : ""}${words.cost} so far`;
}

/** How many levels each row stands for, which is more than 1 only if there are too many to draw. */
export function rowHeight({ up }: Layout): number {
  return Math.ceil(up.count / MOST_ROWS);
}

function playedBy({ plan, policy }: Behaviour, state: number, time: number, spent = 0): Played {
  return plan ? playedAt(plan, state, time, spent) : playedIn(policy[state]);
}

function alongCost(solution: Behaviour, state: number, time: number, span: number[]): Stretch[] {
  const [least = 0, most = 0] = extent(span);
  const { plan } = solution;
  if (!plan || !keepsBudget(plan))
    return [{ state, from: least, to: most, played: playedBy(solution, state, time) }];
  return rulesAt(plan, state, time).flatMap(({ spentAtMost, action }, at, rules): Stretch[] => {
    const from = Math.max(rules[at - 1]?.spentAtMost ?? least, least);
    const to = Math.min(spentAtMost, most);
    return from < to || spentAtMost === least ? [{ state, from, to, played: [[action, 1]] }] : [];
  });
}

/** Along the cost so far, the plan is that of `time`. Along the time, it has paid what its episodes have. */
export function stretchesOf(
  layout: Layout,
  { solution, passages }: Walked,
  time: number,
): Stretch[] {
  const { states, steps, spent } = layout;
  const times = sampled(steps, MOST_COLUMNS);
  const paid = times.map((at) => passages.find(({ actions }) => at < actions.length)?.spent[at]);
  const alongTime = (state: number): Stretch[] =>
    times.map((at, column) => ({
      state,
      from: at - 0.5,
      to: (times[column + 1] ?? steps) - 0.5,
      played: playedBy(solution, state, at, paid[column]),
    }));
  return states
    .flatMap((state) => (spent ? alongCost(solution, state, time, spent) : alongTime(state)))
    .filter(({ played }) => played.length > 0);
}

/** The first time at which two episodes in one state act differently, or else the middle one. */
export function tellingTime({ steps }: Layout, { passages }: Walked): number {
  const tells = (time: number): boolean => {
    const acting = sort(
      passages.filter(({ actions }) => time < actions.length),
      ({ states }) => states[time],
    );
    return acting.some(({ states, actions }, at) => {
      const last = acting[at - 1];
      return last && last.states[time] === states[time] && last.actions[time] !== actions[time];
    });
  };
  return range(steps).find(tells) ?? Math.floor((steps - 1) / 2);
}
