// How often a guarantee is broken, and how far above the truth it is, beside a plain valid construction.

import { group, mean, median, range, sum } from "d3-array";
import { init, Model } from "../dist/riskgrad.js";
import { rounded } from "./common.js";
import { collect, SYSTEMS, trial } from "./logs.js";

await init();
const STAKES = [0.001, 0.004, 0.016, 0.06, 0.2, 0.5, 0.8, 0.95, 0.999];

/**
 * The last point from `inside` toward `outside` that `isKept`.
 * @param {number} inside @param {number} outside @param {(at: number) => boolean} isKept
 */
function edge(inside, outside, isKept) {
  let [near, far] = [inside, outside];
  for (const _ of range(25)) {
    const middle = (near + far) / 2;
    if (isKept(middle)) near = middle;
    else far = middle;
  }
  return far;
}

/**
 * The plain construction: a Jeffreys mixture for each probability, and a bet on each successor's mean cost.
 * They share 1 − `level` evenly. Gives its promise.
 * @param {import("./logs.js").System} system @param {import("./logs.js").Step[]} steps @param {number} level
 */
function plainPromise(system, steps, level) {
  const { worstCost, discount, start } = system;
  const states = [...new Set(steps.flatMap(({ state, to = state }) => [state, to]))];
  const unexplored = states.filter((state) => !steps.some((step) => step.state === state));
  const rows = [...group(steps, ({ state, action }) => `${state},${action}`)];
  const costBounds = sum(rows, ([, own]) => new Set(own.map(({ to }) => to)).size);
  const needed = Math.log((rows.length * states.length + costBounds) / (1 - level));
  const rising = (/** @type {number} */ from, /** @type {number} */ count) =>
    sum(range(count), (at) => Math.log(from + at));
  const lines = rows.flatMap(([row, { length: tries }], at) =>
    states.map((to) => {
      const own = rows[at]?.[1].filter((step) => step.to === to) ?? [];
      const [count, misses] = [own.length, tries - own.length];
      const mixture = rising(0.5, count) + rising(0.5, misses) - rising(1, tries);
      const [lower, upper] = [0, 1].map((end) =>
        edge(
          count / tries,
          end,
          (p) => mixture - count * Math.log(p) - misses * Math.log1p(-p) < needed,
        ),
      );
      const savings = [...group(own, ({ cost }) => worstCost - cost)];
      const wealth = (/** @type {number} */ m, /** @type {number} */ stake) =>
        Math.exp(sum(savings, ([x, { length }]) => length * Math.log1p(stake * (x / m - 1))));
      const saving = mean(own, ({ cost }) => worstCost - cost);
      const least = saving
        ? edge(saving, 0, (m) => Math.log(sum(STAKES, (stake) => wealth(m, stake)) / 9) < needed)
        : 0;
      return [row, to, lower, upper, worstCost - least].join();
    }),
  );
  const ends = unexplored.map((state) => `${state},,,,,${worstCost / (1 - discount)}`);
  const text = ["from,action,to,lower,upper,cost", ...lines, ...ends].join("\n");
  return Model.fromCSV(text, { discount, start }).solve({ kind: "interval" }).value;
}

const SIZES = /** @type {const} */ ([
  ["rare", 2000],
  ["rare", 20_000],
  ["uniform", 2000],
  ["uniform", 20_000],
  ["machine", 2000],
  ["machine", 20_000],
  ["machine", 200_000],
]);
console.table(
  SIZES.map(([name, rows]) => {
    const [system, seeds] = [SYSTEMS[name], range(1, 1 + Math.min(400_000 / rows, 100) + 3)];
    const own = seeds.map((seed) => trial(system, { rows, seed, level: 0.95 }));
    const plain = seeds.map((seed) => plainPromise(system, collect(system, rows, seed), 0.95));
    const shares = own.map(
      ({ promise, truth }, at) => (promise - truth) / ((plain[at] ?? 0) - truth),
    );
    return {
      name,
      rows,
      logs: seeds.length,
      broken: sum(own, ({ isBroken }) => Number(isBroken)),
      truth: rounded(median(own, ({ truth }) => truth)),
      promise: median(own, ({ promise }) => promise)?.toPrecision(3),
      plain: median(plain)?.toPrecision(3),
      "share of its excess": rounded(median(shares)),
    };
  }),
);

const ATTACKS = /** @type {const} */ ([
  ["rare", { rows: 2000 }],
  ["endings", { rows: 1000 }],
  ["start", { rows: 300, unseen: "listed" }],
  ["gamble", { rows: 400, every: 10 }],
  ["start", { rows: 400, every: 10 }],
]);
console.table(
  ATTACKS.flatMap(([name, options]) =>
    [0.5, 0.95].map((level) => {
      const all = range(1, 201).map((seed) => trial(SYSTEMS[name], { ...options, seed, level }));
      const [broken, misled] = [sum(all, (it) => +it.isBroken), sum(all, (it) => +it.isMisled)];
      return { name, ...options, level, logs: all.length, broken, "estimate broken": misled };
    }),
  ),
);
