// Seeded logs that are built to break a guarantee, and the true cost of what it advises. The tests run a
// few of each, and `guarantee.js` runs many.

import { range, sum } from "d3-array";
import { randomLcg } from "d3-random";
import { Model } from "../dist/riskgrad.js";

/**
 * An outcome's cost is uniform within `spread` of its mean. Without `to`, it ends the episode. With a `habit`,
 * a state's last action is logged with that chance, and otherwise its first.
 * @typedef {{ chance: number, to?: string, cost: number, spread?: number }} Outcome
 * @typedef {Record<string, Record<string, Outcome[]>>} Actions
 * @typedef {{ discount: number, worstCost: number, start: Record<string, number>, actions: Actions, habit?: number }} System
 * @typedef {{ episode: number, state: string, action: string, cost: number, to?: string }} Step
 */

/** @param {number} count @param {Outcome[]} outcomes */
const alike = (count, outcomes) =>
  Object.fromEntries(range(count).map((at) => [`a${at}`, outcomes]));

/**
 * Two states with five alike actions, so that the optimiser picks the luckiest.
 * @param {Omit<Outcome, "to">[]} costs @param {number} worstCost @returns {System}
 */
function twoStates(costs, worstCost) {
  const outcomes = ["x", "y"].flatMap((to) =>
    costs.map((each) => ({ ...each, to, chance: each.chance / 2 })),
  );
  const actions = { x: alike(5, outcomes), y: alike(5, outcomes) };
  return { discount: 0.9, worstCost, start: { x: 1 }, actions };
}

/** @param {number} wear @returns {[string, Record<string, Outcome[]>]} */
function machineState(wear) {
  const failure = [0, 0.002, 0.01, 0.04, 0.15][wear] ?? 0;
  const run = [
    { chance: 0.75 - failure, to: `w${wear}`, cost: 2 * wear },
    { chance: 0.25, to: `w${Math.min(wear + 1, 4)}`, cost: 2 * wear },
    { chance: failure, to: "broken", cost: 300 },
  ];
  return [`w${wear}`, { run, service: [{ chance: 1, to: "w0", cost: 20 }] }];
}

/** @satisfies {Record<string, System>} */
export const SYSTEMS = {
  rare: twoStates(
    [
      { chance: 0.98, cost: 0 },
      { chance: 0.02, cost: 100 },
    ],
    100,
  ),
  uniform: twoStates([{ chance: 1, cost: 5, spread: 5 }], 10),
  machine: {
    discount: 0.95,
    worstCost: 300,
    habit: 0.2,
    start: { w0: 1 },
    actions: {
      ...Object.fromEntries(range(5).map(machineState)),
      broken: { repair: [{ chance: 1, to: "w0", cost: 60 }] },
    },
  },
  /** The costly steps are those that end an episode, and their next state is empty. */
  endings: {
    discount: 0.9,
    worstCost: 50,
    start: { x: 1 },
    actions: {
      x: alike(3, [
        { chance: 0.9, to: "x", cost: 1 },
        { chance: 0.1, cost: 50 },
      ]),
    },
  },
  /** All that is uncertain is how often an episode starts badly. */
  start: {
    discount: 1,
    worstCost: 100,
    start: { good: 0.8, bad: 0.2 },
    actions: {
      good: alike(1, [{ chance: 1, cost: 0 }]),
      bad: alike(1, [{ chance: 1, cost: 100 }]),
    },
  },
  /** One step, whose mean is all that there is to bound. */
  gamble: {
    discount: 0.9,
    worstCost: 1,
    start: { x: 1 },
    actions: {
      x: alike(3, [
        { chance: 0.6, cost: 0 },
        { chance: 0.4, cost: 1 },
      ]),
    },
  },
};

/**
 * Plays `system` at random, or `greedily` the action that has cost least so far in nine steps of ten.
 * @param {System} system @param {number} rows @param {number} seed @returns {Step[]}
 */
export function collect({ start, actions, habit }, rows, seed, greedily = false) {
  const random = randomLcg(seed);
  // Small seeds begin alike.
  for (const _ of range(5)) random();
  /** @template {{ chance: number }} T @param {T[]} options @returns {T} */
  const draw = (options) => {
    let left = random();
    const isDrawn = (/** @type {T} */ { chance }) => {
      left -= chance;
      return left < 0;
    };
    return /** @type {T} */ (options.find(isDrawn) ?? options[0]);
  };
  const starts = Object.entries(start).map(([state, chance]) => ({ state, chance }));
  /** @type {Step[]} */
  const steps = [];
  /** @type {Map<string, { paid: number, tries: number }>} */
  const seen = new Map();
  const mean = (/** @type {string} */ action) => {
    const { paid = 0, tries = 1 } = seen.get(action) ?? {};
    return paid / tries;
  };
  for (let episode = 0, state = draw(starts).state; steps.length < rows; ) {
    const names = Object.keys(actions[state] ?? {});
    const place = habit ? -Number(random() < habit) : Math.floor(random() * names.length);
    const action =
      greedily && random() < 0.9
        ? names.reduce((best, each) => (mean(each) < mean(best) ? each : best))
        : (names.at(place) ?? "");
    const { to, cost: middle, spread = 0 } = draw(actions[state]?.[action] ?? []);
    const cost = middle + spread * (2 * random() - 1);
    const { paid = 0, tries = 0 } = seen.get(action) ?? {};
    seen.set(action, { paid: paid + cost, tries: tries + 1 });
    steps.push({ episode, state, action, cost, ...(to && { to }) });
    episode += Number(!to);
    state = to ?? draw(starts).state;
  }
  return steps;
}

/** A start that is certain is given, and any other is estimated. @param {System} system @param {Step[]} steps */
export function modelOf({ discount, start }, steps) {
  const [first = "", ...others] = Object.keys(start);
  const lines = steps.map((it) => [it.episode, it.state, it.action, it.cost, it.to].join());
  return Model.fromLog(["episode,state,action,cost,next_state", ...lines].join("\n"), {
    discount,
    lastStep: "ended",
    ...(others.length === 0 && { start: first }),
  });
}

/**
 * The true expected cost of `policy`, by value iteration. Where it says nothing, the first action is played.
 * @param {System} system @param {Model} model @param {number[][]} policy
 */
export function trueCost({ discount, start, actions }, model, policy) {
  const played = Object.entries(actions).map(([state, own]) => {
    const row = policy[model.states.indexOf(state)] ?? [];
    const advised = own[model.actions[row.indexOf(Math.max(...row))] ?? ""];
    return { state, outcomes: advised ?? Object.values(own)[0] ?? [] };
  });
  /** @type {Record<string, number>} */
  const values = {};
  for (let change = 1; change > 1e-10; ) {
    change = 0;
    for (const { state, outcomes } of played) {
      const value = sum(
        outcomes,
        (it) => it.chance * (it.cost + discount * (values[it.to ?? ""] ?? 0)),
      );
      change = Math.max(change, Math.abs(value - (values[state] ?? 0)));
      values[state] = value;
    }
  }
  return sum(Object.entries(start), ([state, chance]) => chance * (values[state] ?? 0));
}

/**
 * Solves one log after `every` so many rows, as an analyst who keeps looking would. Gives the last promise
 * and its truth, and whether any promise was broken. The same for the plain estimate is the control.
 * @param {System} system
 * @param {{ rows: number, seed: number, level: number, every?: number, unseen?: "anywhere" | "listed" }} options
 */
export function trial(system, { rows, seed, level, every = rows, unseen = "anywhere" }) {
  const steps = collect(system, rows, seed, every < rows);
  const looks = range(every, rows + 1, every).map((end) => {
    const model = modelOf(system, steps.slice(0, end));
    const { worstCost } = system;
    const sure = model.solve({ kind: "confidence", level, unseen, worstCost });
    const plain = model.solve({ kind: "mean" });
    const truth = trueCost(system, model, sure.policy);
    const isMisled = trueCost(system, model, plain.policy) > plain.value + 1e-6;
    model.dispose();
    return { promise: sure.value, truth, isBroken: truth > sure.value + 1e-6, isMisled };
  });
  return {
    promise: looks.at(-1)?.promise ?? Number.NaN,
    truth: looks.at(-1)?.truth ?? Number.NaN,
    isBroken: looks.some((look) => look.isBroken),
    isMisled: looks.some((look) => look.isMisled),
  };
}
