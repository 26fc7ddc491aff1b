// A policy with memory. Its arrays live in JavaScript, so there is nothing to dispose of.

import { type FlatPlan, json } from "./bindings.js";

function checkIndex(name: string, found: number, count: number): void {
  if (Number.isInteger(found) && found >= 0 && found < count) return;
  throw new Error(
    `${name} must be a whole number from 0 to ${count - 1}, but found ${json(found)}`,
  );
}

/** The actions that are played in one state at one time, each with its probability. */
export function playedAt(plan: FlatPlan, state: number, time: number): [number, number][] {
  const { states, horizon, ends, action, share } = plan;
  const played: [number, number][] = [];
  // The last period comes first.
  const at = (horizon - 1 - time) * states + state;
  for (let entry = ends[at] as number; entry < (ends[at + 1] as number); entry++)
    played.push([action[entry] as number, share[entry] ?? 1]);
  return played;
}

/** The probability of each action in one state at one time. */
export function rowAt(plan: FlatPlan, state: number, time: number): number[] {
  const row = new Array<number>(plan.actions).fill(0);
  for (const [action, share] of playedAt(plan, state, time)) row[action] = share;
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

/** A policy that depends on the time. `evaluate` and `simulate` take it in place of a stationary one. */
export class Plan {
  /** The number of decisions that the plan is for. */
  readonly horizon: number;
  readonly #flat: FlatPlan;

  constructor(flat: FlatPlan) {
    this.horizon = flat.horizon;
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
      throw new Error(`spent must be a number, but found ${json(spent)}`);
    return rowAt(this.#flat, state, time);
  }

  /**
   * The optimal value of each state, counting from a later time.
   *
   * @param time From 0 to the horizon.
   * @throws If the time is out of range.
   * @example
   * Model.example("machine", { horizon: 12 }).solve({ kind: "mean" }).plan?.values(11);
   */
  values(time: number): Float64Array {
    checkIndex("time", time, this.horizon + 1);
    return valuesAt(this.#flat, time);
  }

  /**
   * The policy of every period, as plain data.
   *
   * @example
   * JSON.stringify(Model.example("machine", { horizon: 12 }).solve({ kind: "mean" }).plan);
   */
  toJSON(): { horizon: number; policies: number[][][] } {
    const { horizon } = this;
    const policies = Array.from({ length: horizon }, (_, time) => policyAt(this.#flat, time));
    return { horizon, policies };
  }
}
