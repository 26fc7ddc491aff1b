// The benchmarks' models. Each is a generator of outcomes: [from, action, to, probability, cost].
// States and actions are numbered from 0, and a goal is a free loop, so that the peer reads them too.

import { range } from "d3-array";
import { randomExponential, randomLcg } from "d3-random";

/** @typedef {[from: number, action: number, to: number, probability: number, cost: number]} Outcome */
/** @typedef {{ shape: keyof typeof SHAPES, states: number, branching?: number }} Size */

/**
 * Five actions with random costs and random probabilities over the states that `pick` gives.
 * @param {Size} size
 * @param {(state: number, action: number, taken: number, random: () => number) => number} pick
 * @returns {Generator<Outcome>}
 */
function* randomRows({ states, branching = 10 }, pick) {
  const random = randomLcg(1);
  const exponential = randomExponential.source(random)(1);
  for (let pair = 0; pair < 5 * states; pair++) {
    const [state, action, cost] = [Math.floor(pair / 5), pair % 5, random()];
    const targets = new Set();
    while (targets.size < branching) targets.add(pick(state, action, targets.size, random));
    const masses = Array.from(targets, () => exponential());
    const total = masses.reduce((sum, mass) => sum + mass);
    yield* Array.from(targets, (to, at) => [state, action, to, masses[at] / total, cost]);
  }
}

/**
 * A line of states. Each action has a cost and its chances of moving down and up by one.
 * @param {number} states
 * @param {(state: number) => [cost: number, down: number, up: number][]} actionsOf
 * @returns {Generator<Outcome>}
 */
function* line(states, actionsOf) {
  for (let state = 0; state < states; state++) {
    for (const [action, [cost, down, up]] of actionsOf(state).entries()) {
      for (const [move, chance] of [down, 1 - down - up, up].entries()) {
        const to = Math.min(Math.max(state + move - 1, 0), states - 1);
        if (chance > 1e-12) yield [state, action, to, chance, cost];
      }
    }
  }
}

const MOVES = [
  [-1, 0],
  [0, 1],
  [1, 0],
  [0, -1],
];

/**
 * A square of cells. A move goes to either side instead with chance 0.1, and the far corner is the goal.
 * @param {Size} size
 * @returns {Generator<Outcome>}
 */
function* grid({ states }) {
  const side = Math.round(Math.sqrt(states));
  const within = (/** @type {number} */ at) => Math.min(Math.max(at, 0), side - 1);
  for (let state = 0; state < states - 1; state++) {
    for (const action of range(4)) {
      for (const [turn, chance] of [
        [0, 0.8],
        [1, 0.1],
        [3, 0.1],
      ]) {
        const [down, right] = MOVES[(action + turn) % 4];
        const to = within(Math.floor(state / side) + down) * side + within((state % side) + right);
        yield [state, action, to, chance, 1];
      }
    }
  }
  yield [states - 1, 0, states - 1, 1, 0];
}

/**
 * Orders of 0 to 40 arrive at once, and demand is binomial(20, ½). Demand that is not met is lost.
 * @param {Size} size
 * @returns {Generator<Outcome>}
 */
function* inventory({ states }) {
  const chances = [0.5 ** 20];
  for (const demand of range(20)) chances.push((chances[demand] * (20 - demand)) / (demand + 1));
  for (let stock = 0; stock < states; stock++) {
    for (let order = 0; order <= 40 && stock + order < states; order += 4) {
      for (const [demand, chance] of chances.entries()) {
        const left = stock + order - demand;
        const cost = (order > 0 ? 5 + order : 0) + (left > 0 ? 0.05 * left : -4 * left);
        yield [stock, order / 4, Math.max(left, 0), chance, cost];
      }
    }
  }
}

/**
 * Dietterich's Taxi: 25 cells, a passenger at one of four stands or aboard, and four destinations.
 * @returns {Generator<Outcome>}
 */
function* taxi() {
  const stands = [0, 4, 20, 23];
  const wallToTheRight = [1, 6, 15, 20, 17, 22];
  const number = (/** @type {number[]} */ ...[cell, passenger, goal]) =>
    (cell * 5 + passenger) * 4 + goal;
  for (let state = 0; state < 500; state++) {
    const [cell, passenger, goal] = [Math.floor(state / 20), Math.floor(state / 4) % 5, state % 4];
    if (passenger === goal) {
      yield [state, 0, state, 1, 0];
      continue;
    }
    for (const [action, [down, right]] of MOVES.entries()) {
      const [row, column] = [Math.floor(cell / 5) + down, (cell % 5) + right];
      const isWall = right !== 0 && wallToTheRight.includes(Math.min(cell, cell + right));
      const isOpen = !isWall && [row, column].every((at) => at >= 0 && at < 5);
      yield [state, action, number(isOpen ? 5 * row + column : cell, passenger, goal), 1, 1];
    }
    const stand = stands.indexOf(cell);
    yield stand === passenger ? [state, 4, number(cell, 4, goal), 1, 1] : [state, 4, state, 1, 10];
    yield passenger === 4 && stand >= 0
      ? [state, 5, number(cell, stand, goal), 1, stand === goal ? -20 : 1]
      : [state, 5, state, 1, 10];
  }
}

/** @param {Size} size */
const garnet = (size) =>
  randomRows(size, (_, __, ___, random) => Math.floor(random() * size.states));

/** @satisfies {Record<string, (size: Size) => Iterable<Outcome>>} */
export const SHAPES = {
  garnet,
  /** Outcomes lead to a run of neighbours that each action shifts by one, so it mixes slowly. */
  ring: (size) =>
    randomRows(
      size,
      (state, action, taken) => (state + size.states + action - 7 + taken) % size.states,
    ),
  /** A Garnet in which each state is left only one time in a thousand. */
  *"nearly absorbing"(size) {
    for (const [from, action, to, chance, cost] of garnet(size)) {
      yield [from, action, to, 0.001 * chance, cost];
      yield [from, action, from, 0.999 * chance, cost];
    }
  },
  /** Customers arrive with chance 0.35 and cost 0.01 a step. Faster service costs more. */
  queue: ({ states }) =>
    line(states, (length) =>
      [0.2, 0.4, 0.6].map((service) => [0.01 * length + 20 * service ** 2, service, 0.35]),
    ),
  riverswim: ({ states }) =>
    line(states, (state) => [
      [state === 0 ? -0.005 : 0, 1, 0],
      [state === states - 1 ? -1 : 0, 0.05, 0.35],
    ]),
  corridor: ({ states }) =>
    line(states, (state) =>
      state === states - 1
        ? [[0, 0, 0]]
        : [
            [1, 0, 0],
            [1, 0, 1],
          ],
    ),
  "slippery corridor": ({ states }) =>
    line(states, (state) =>
      state === states - 1
        ? [[0, 0, 0]]
        : [
            [1, 0.8, 0.1],
            [1, 0.1, 0.8],
          ],
    ),
  grid,
  inventory,
  taxi,
};
