// The risk of the total, through the library.

import assert from "node:assert/strict";
import { test } from "node:test";
import { init, Model, risk } from "../../dist/riskgrad.js";

await init();

const WHOLE = { kind: "cvar", alpha: 0.3, of: "total" };

/** Every episode under `play`, as its probability and its total. */
function episodes(model, play) {
  const { transitions, start, horizon, discount } = model.toJSON();
  const walk = (state, time, mass, spent) => {
    if (time === horizon) return [[mass, spent]];
    const action = model.actions[play(model.states.indexOf(state), time, spent)];
    return transitions
      .filter((each) => each.from === state && each.action === action)
      .flatMap(({ to, probability, cost = 0 }) =>
        walk(to, time + 1, mass * probability, spent + discount ** time * cost),
      );
  };
  return Object.entries(start).flatMap(([state, mass]) => walk(state, 0, mass, 0));
}

const GAME = `from,action,to,probability,cost
play,safe,play,1,2
play,risky,play,0.8,0
play,risky,play,0.2,5`;

test("a plan, and its rules as JSON, give the promised risk when they are followed", () => {
  const model = Model.fromCSV(GAME, { discount: 0.9, horizon: 5 });
  const { value, plan, converged, ...rest } = model.solve(WHOLE);
  assert.ok(converged && !("actionValues" in rest));
  const { rules } = JSON.parse(JSON.stringify(plan));
  assert.ok(rules.flat().some((own) => own.length > 1));
  for (const play of [
    (state, time, spent) => plan.policy(state, time, spent).indexOf(1),
    (state, time, spent) => rules[time][state].find((rule) => !(spent > rule.spentAtMost)).action,
  ]) {
    const all = episodes(model, play);
    const found = risk(WHOLE, ...[0, 1].map((column) => all.map((each) => each[column])));
    assert.ok(Math.abs(found.value - value) < 1e-9);
  }
  const { costs, probabilities } = model.distribution(plan);
  assert.ok(Math.abs(risk(WHOLE, probabilities, costs).value - value) < 1e-9);
  assert.throws(() => plan.values(0), /risk of the total/);
});

test("without a horizon a plan goes on for ever", () => {
  const model = Model.fromCSV(GAME, { discount: 0.8 });
  const { value, errorBound, plan } = model.solve(WHOLE);
  assert.equal(plan.horizon, Infinity);
  assert.deepEqual(plan.policy(0, 1e12, 3), [0, 1]);
  const { costs } = model.simulate(plan, { episodes: 100_000, seed: 1 });
  const sampled = risk(WHOLE, new Float64Array(costs.length).fill(1e-5), costs).value;
  assert.ok(Math.abs(sampled - value) < errorBound + 0.05, `${sampled} for ${value}`);
});

test("a tolerance that is out of reach gives the bound that was reached", () => {
  const model = Model.example("garnet", { states: 5, seed: 1, discount: 0.9 });
  const evar = { kind: "evar", alpha: 0.3, of: "total" };
  const [loose, tight] = [1e-2, 1e-18].map((tolerance) => model.solve(evar, { tolerance }));
  assert.deepEqual([loose.converged, tight.converged], [true, false]);
  assert.ok(tight.errorBound <= loose.errorBound);
  assert.ok(Math.abs(tight.value - loose.value) <= loose.errorBound + tight.errorBound);
});
