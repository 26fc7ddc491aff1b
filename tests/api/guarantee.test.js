// A guarantee on logs that are built to break it. `npm run bench -- guarantee` runs many more.

import assert from "node:assert/strict";
import { test } from "node:test";
import { median, range, sum } from "d3-array";
import { SYSTEMS, trial } from "../../benches/logs.js";
import { init } from "../../dist/riskgrad.js";

await init();
const trials = (name, logs, options) =>
  range(1, 1 + logs).map((seed) => trial(SYSTEMS[name], { ...options, seed }));

for (const [what, name, logs, options] of [
  ["alike actions with rare large costs", "rare", 60, { rows: 2000 }],
  ["last steps without a next state", "endings", 60, { rows: 500 }],
  ["an estimated start", "start", 100, { rows: 200, unseen: "listed" }],
  ["a look every ten rows", "gamble", 40, { rows: 300, every: 10 }],
]) {
  test(`a guarantee is kept as often as its level, with ${what}`, () => {
    const all = trials(name, logs, { ...options, level: 0.8 });
    const [broken, misled] = [sum(all, (it) => +it.isBroken), sum(all, (it) => +it.isMisled)];
    // The control is the plain estimate, which these logs do break.
    assert.ok(broken <= 0.2 * logs && misled > 0.3 * logs, `${broken} and ${misled} of ${logs}`);
  });
}

test("a guarantee is tighter than separate bounds on each successor's probability and cost", () => {
  for (const [name, rows, plain] of [
    ["rare", 2000, 110],
    ["rare", 20_000, 40],
    ["uniform", 2000, 61],
    ["uniform", 20_000, 53],
  ]) {
    const all = trials(name, 7, { rows, level: 0.95 });
    const [promise, truth] = [median(all, (it) => it.promise), all[0].truth];
    assert.ok(promise > truth && promise - truth < 0.8 * (plain - truth), `${name}: ${promise}`);
  }
});
