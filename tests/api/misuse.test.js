import assert from "node:assert/strict";
import { test } from "node:test";
import { init, Model, risk } from "../../dist/riskgrad.js";
import { assertClose, fixture } from "./common.js";

await init();
const model = Model.example("bandit");
const cvar = { kind: "cvar", alpha: 0.5 };
const robust = { kind: "robust", distance: "l1", rectangular: "s", radius: 0.1, tau: 0.1 };
const policy = [[0.5, 0.5], ...Array(3).fill([0, 0])];
const axes = [{ state: "choose", action: "risky" }];
const table = { 0: { 0: [[1, 0, 1, false]] } };

/** Each function, with arguments that it accepts. */
const CALLS = {
  risk: [risk, cvar, [0.5, 0.5], [0, 1]],
  fromJSON: [Model.fromJSON, JSON.parse(fixture("model-1.json"))],
  formulas: [Model.fromJSON, JSON.parse(fixture("formulas-2.json")), { parameters: { room: 3 } }],
  fromCSV: [Model.fromCSV, model.toCSV(), { discount: 0.9, start: "choose" }],
  fromGymnasium: [Model.fromGymnasium, table, { discount: 0.9, start: { 0: 1 } }],
  fromArrays: [
    Model.fromArrays,
    { transitions: [[[1]]], rewards: [[1]], axes: "sas", discount: 0.9, start: [1] },
  ],
  readPolicy: [model.readPolicy, { choose: { risky: 0.5, safe: 0.5 } }],
  example: [Model.example, "garnet", { states: 4, actions: 2, branching: 2, seed: 1 }],
  cliffwalk: [Model.example, "cliffwalk", { rows: 2, columns: 4, slip: 0.1 }],
  evaluate: [model.evaluate, robust, policy],
  solve: [
    model.solve,
    { kind: "spectral", levels: [{ alpha: 0.5, weight: 1 }] },
    { tolerance: 1e-6 },
  ],
  landscape: [model.landscape, cvar, { axes, policy, resolution: 5 }],
  certify: [model.certify, { kind: "semideviation", order: 2, weight: 0.5 }, policy],
  estimateGradient: [
    model.estimateGradient,
    cvar,
    policy,
    { estimator: "reweighted", trajectories: 5, horizon: 5, seed: 1 },
  ],
  findTraps: [model.findTraps, cvar, { starts: 3, seed: 1 }],
  simulate: [model.simulate, policy, { episodes: 5, horizon: 5, seed: 1 }],
  train: [
    (objective, options, count) => model.train(objective, options).step(count),
    cvar,
    { algorithm: "reweighted-actor-critic", policy, seed: 1, stepSize: 0.1, trajectories: 5 },
    2,
  ],
};

const circular = {};
circular.self = circular;
const NEVER_RIGHT = [NaN, Infinity, 1n, () => {}, Symbol(), circular];
const SELDOM_RIGHT = [
  undefined,
  null,
  "",
  "x",
  true,
  -1,
  0,
  0.5,
  1e15,
  1e300,
  [],
  [[]],
  {},
  { x: 1 },
];

/** Copies of `value` in which one part, at any depth, is `wrong`. */
function* spoiled(value, wrong) {
  yield wrong;
  if (typeof value !== "object") return;
  for (const key of Object.keys(value)) {
    for (const part of spoiled(value[key], wrong)) {
      yield Object.assign(structuredClone(value), { [key]: part });
    }
  }
}

for (const [name, [call, ...good]] of Object.entries(CALLS)) {
  test(`${name} answers any wrong argument with a plain error, and works afterwards`, () => {
    const before = JSON.stringify(call.apply(model, good));
    for (const wrong of [...NEVER_RIGHT, ...SELDOM_RIGHT]) {
      for (const args of [...spoiled(good, wrong)].slice(1)) {
        let result;
        try {
          result = call.apply(model, args);
        } catch (error) {
          assert.equal(error.constructor, Error, `${error.stack}`);
          assert.doesNotMatch(error.message, /unreachable|panick|\[object/);
          continue;
        }
        // A name may be any text, which is how NaN and a function reach the core.
        const isName = call === Model.fromJSON && Object.is(args[0]?.name, wrong);
        assert.ok(isName || !NEVER_RIGHT.includes(wrong), `${String(wrong)} was accepted`);
        JSON.stringify(result, (key, item) => (Number.isNaN(item) ? assert.fail(key) : item));
      }
    }
    assert.equal(JSON.stringify(call.apply(model, good)), before);
  });
}

test("an error names the field and the value", () => {
  const cases = [
    [() => model.solve({ kind: "cvar", alpha: 1.5 }), /alpha.*1\.5/],
    [() => model.solve({ kind: "cvar" }), /alpha/],
    [() => model.solve({ kind: "variance" }), /"variance".*|cvar.*"variance"/],
    [() => model.solve(cvar, { tolerence: 1 }), /tolerence/],
    [() => model.solve({ ...cvar, radius: 1 }), /radius/],
    [() => model.evaluate(cvar, policy.with(0, [0.5, 0.6])), /choose.*1\.1/],
    [() => model.evaluate(cvar, policy.with(1, [1, 0])), /free.*risky/],
    [() => model.evaluate(cvar, policy.slice(1)), /4.*3|3.*4/],
    [() => model.simulate(policy, { episodes: 1e7, horizon: 1e6 }), /episodes/],
    [() => model.train(cvar, { algorithm: "robust-npg" }), /robust/],
    [() => model.train({ ...robust, tau: 0 }, { algorithm: "robust-npg" }), /tau/],
    [() => Model.example("garnet", { states: 1e6, actions: 10, branching: 10 }), /limit/],
    [() => Model.fromCSV("from,action,to,probability,cost\na,b,a,1,0", {}), /discount/],
    [() => Model.fromJSON({ ...model.toJSON(), version: 4 }), /newer/],
    [() => new Model(), /fromJSON/],
  ];
  for (const [call, message] of cases) assert.throws(call, message);
});

test("what is disposed says so, and the rest works on", () => {
  const spare = Model.example("bandit");
  const run = spare.train(cvar, { algorithm: "mirror-descent" });
  for (const each of [spare, spare, run, run]) each.dispose();
  assert.throws(() => spare.solve(cvar), /model has been disposed/);
  assert.throws(() => run.step(), /run has been disposed/);
  assertClose(model.solve(cvar).value, 0.36);
});
