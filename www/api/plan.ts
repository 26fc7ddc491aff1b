// A policy with memory. Its arrays live in JavaScript, so there is nothing to dispose of.

import { type FlatPlan, json } from "./bindings.js";
import { failure, mismatch } from "./error.js";

function checkIndex(name: string, found: number, count: number): void {
  if (Number.isInteger(found) && found >= 0 && found < count) return;
  const range = Number.isFinite(count) ? `from 0 to ${count - 1}` : "from 0 up";
  throw mismatch(name, `a whole number ${range}`, found, json(found));
}

/** The places of one row's entries. The last period comes first, and may stand for all later ones. */
function entriesAt({ states, horizon, ends }: FlatPlan, state: number, time: number): number[] {
  const row = Math.max(horizon - 1 - time, 0) * states + state;
  const [first, end] = [ends[row] as number, ends[row + 1] as number];
  return Array.from({ length: end - first }, (_, at) => first + at);
}

/** Whether the plan's choices can depend on the cost so far. */
export function keepsBudget(plan: FlatPlan): boolean {
  return plan.floors.length > 0;
}

/** An action, and the most that may have been spent for it to be played. */
export interface Rule {
  spentAtMost: number;
  action: number;
}

/** For a plan that keeps a budget: the rules of one state at one time. The first that fits is followed. */
export function rulesAt(plan: FlatPlan, state: number, time: number): Rule[] {
  const rule = (entry: number): Rule => ({
    spentAtMost: plan.target - (plan.floors[entry] as number),
    action: plan.action[entry] as number,
  });
  return entriesAt(plan, state, time).map(rule).reverse();
}

/** The actions that are played in one state at one time, each with its probability. */
export function playedAt(
  plan: FlatPlan,
  state: number,
  time: number,
  spent = 0,
): [number, number][] {
  let entries = entriesAt(plan, state, time);
  if (keepsBudget(plan))
    entries = entries
      .filter((entry) => (plan.floors[entry] as number) <= plan.target - spent)
      .slice(-1);
  return entries.map((entry) => [plan.action[entry] as number, plan.share[entry] ?? 1]);
}

/** The probability of each action in one state at one time. */
export function rowAt(plan: FlatPlan, state: number, time: number, spent = 0): number[] {
  const row = new Array<number>(plan.actions).fill(0);
  for (const [action, share] of playedAt(plan, state, time, spent)) row[action] = share;
  return row;
}

/** One period of a plan, shaped like a stationary policy. */
export function policyAt(plan: FlatPlan, time: number): number[][] {
  return Array.from({ length: plan.states }, (_, state) => rowAt(plan, state, time));
}

/** Each state's value at a time from 0 to the horizon. */
export function valuesAt({ states, values }: FlatPlan, time: number): Float64Array {
  return values.slice(states * time, states * (time + 1));
}

const arrays = new WeakMap<object, FlatPlan>();

/** The arrays of `given`, if it is a plan. */
export function flatPlanOf(given: unknown): FlatPlan | undefined {
  return arrays.get(given as object);
}

export interface PlanDocument {
  /** The number of periods that are listed. */
  horizon: number;
  /** Present if the last period also holds at all later times. */
  repeats?: true;
  /** By time: a policy. It is left out if the choices depend on the cost so far. */
  policies?: number[][][];
  /** Otherwise, by time and state: rules, of which the first that fits is followed. The last has no limit. */
  rules?: (Partial<Rule> & Pick<Rule, "action">)[][][];
}

/**
 * A policy that depends on the time, and perhaps on the cost so far. `evaluate`, `simulate` and
 * `distribution` take it in place of a stationary one.
 */
export class Plan {
  /** The number of decisions that the plan is for. It is Infinity for a model without a horizon. */
  readonly horizon: number;
  readonly #flat: FlatPlan;

  constructor(flat: FlatPlan) {
    this.horizon = flat.repeats ? Infinity : flat.horizon;
    this.#flat = flat;
    arrays.set(this, flat);
  }

  /**
   * The probability of each of the model's actions.
   *
   * @param state The state's index.
   * @param time The number of decisions made so far.
   * @param spent The discounted cost paid before this step.
   * @throws If the state or the time is out of range.
   * @example
   * const { plan } = Model.example("machine", { horizon: 12 }).solve({ kind: "mean" });
   * plan?.policy(0, 11);
   */
  policy(state: number, time: number, spent = 0): number[] {
    checkIndex("state", state, this.#flat.states);
    checkIndex("time", time, this.horizon);
    if (typeof spent !== "number" || Number.isNaN(spent))
      throw mismatch("spent", "a number", spent, json(spent));
    return rowAt(this.#flat, state, time, spent);
  }

  /**
   * The optimal value of each state, counting from a later time.
   *
   * @param time From 0 to the horizon.
   * @throws If the time is out of range, or the plan is for the risk of the total.
   * @example
   * Model.example("machine", { horizon: 12 }).solve({ kind: "mean" }).plan?.values(11);
   */
  values(time: number): Float64Array {
    checkIndex("time", time, this.horizon + 1);
    if (this.#flat.values.length === 0)
      throw failure("misuse", "a plan for the risk of the total has no values by state and time");
    return valuesAt(this.#flat, time);
  }

  /**
   * The policy of every period, as plain data.
   *
   * @example
   * JSON.stringify(Model.example("machine", { horizon: 12 }).solve({ kind: "mean" }).plan);
   */
  toJSON(): PlanDocument {
    const flat = this.#flat;
    const each = <Item>(length: number, make: (at: number) => Item): Item[] =>
      Array.from({ length }, (_, at) => make(at));
    const periods = { horizon: flat.horizon, ...(flat.repeats && { repeats: true as const }) };
    if (!keepsBudget(flat))
      return { ...periods, policies: each(flat.horizon, (time) => policyAt(flat, time)) };
    const written = (rule: Rule) =>
      Number.isFinite(rule.spentAtMost) ? rule : { action: rule.action };
    const rules = each(flat.horizon, (time) =>
      each(flat.states, (state) => rulesAt(flat, state, time).map(written)),
    );
    return { ...periods, rules };
  }
}
