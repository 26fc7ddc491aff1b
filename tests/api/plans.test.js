// A plan's table, followed as a person would follow it and read back.

import assert from "node:assert/strict";
import { test } from "node:test";
import { init, Model, risk } from "../../dist/riskgrad.js";
import { riskgrad, scratch } from "./common.js";

await init();

const WHOLE = { kind: "cvar", alpha: 0.3, of: "total" };
const GAME = `from,action,to,probability,cost
play,safe,play,1,2
play,risky,play,0.8,0
play,risky,hurt,0.2,5
hurt,safe,play,1,1
hurt,risky,hurt,0.5,3
hurt,risky,out,0.5,0
never,safe,play,1,0
never,risky,play,1,1`;
const game = (options) => Model.fromCSV(GAME, { start: "play", ...options });

/** Every episode when the table is followed by its terms, and the rows that none of them uses. */
function follow(model, text) {
  const [header, ...rows] = text
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  const { transitions, horizon, discount } = model.toJSON();
  const unused = new Set(rows);
  const walk = (state, time, mass, spent) => {
    if (time === horizon || state === "out") return [[mass, spent]];
    const row = rows.find(
      ([from, until, own, limit]) =>
        own === state && +from <= time && time <= +until && (limit === "" || spent <= +limit),
    );
    unused.delete(row);
    return transitions
      .filter(({ from, action }) => from === state && action === row[4])
      .flatMap(({ to, probability, cost = 0 }) =>
        walk(to, time + 1, mass * probability, spent + discount ** time * cost),
      );
  };
  return { header, episodes: walk("play", 0, 1, 0), unused };
}

test("a plan's table states its terms, needs every row, and gives the promised risk", () => {
  for (const discount of [0.9, 1]) {
    const model = game({ discount, horizon: 6 });
    const { value, plan } = model.solve(WHOLE);
    const text = model.writePlan(plan);
    const { header, episodes, unused } = follow(model, text);
    assert.equal(header[3], `${discount < 1 ? "discounted " : ""}cost so far at most`);
    assert.equal(text.includes("times 0.9 to the power t"), discount < 1);
    assert.deepEqual([...unused], []);
    const found = risk(WHOLE, ...[0, 1].map((column) => episodes.map((each) => each[column])));
    assert.ok(Math.abs(found.value - value) < 1e-9);
  }
});

test("every kind of plan is read back from its table with its value", () => {
  const spread = { kind: "robust", distance: "kl", rectangular: "s", radius: 0.3 };
  const entropic = { kind: "entropic", aversion: 0.3, of: "total" };
  for (const [options, objectives] of [
    [{ discount: 0.9, horizon: 7 }, [WHOLE, entropic, { kind: "mean" }, spread]],
    [{ discount: 0.5 }, [WHOLE, entropic, { ...WHOLE, kind: "var" }]],
    [{ discount: 1 }, [WHOLE, { kind: "mean", of: "total" }]],
  ]) {
    const model = game(options);
    for (const objective of objectives) {
      const { plan } = model.solve(objective);
      const text = model.writePlan(plan);
      assert.ok(!text.includes("never"));
      const back = model.readPolicy(text);
      const [own, read] = [plan, back].map((each) => model.evaluate(objective, each));
      const case_ = JSON.stringify([options, objective]);
      assert.ok(Math.abs(own.value - read.value) <= own.errorBound + read.errorBound + 1e-9, case_);
      const [first, second] = [plan, back].map((each) => model.simulate(each, { seed: 1 }).costs);
      assert.deepEqual(second, first, case_);
      assert.throws(
        () => game({ ...options, start: "never" }).readPolicy(text),
        /no action for state "never" at time 0/,
      );
    }
  }
});

test("a table in rewards, and one that the first release wrote, keep their limits", () => {
  const model = game({ discount: 0.9, horizon: 2 });
  for (const [heading, limit] of [
    ["cost so far at most", 1],
    ["discounted reward so far at least", -1],
  ]) {
    const rows = ["0,play,,risky", "1,play,,risky", `1,play,${limit},safe`, "1,hurt,,safe"];
    const plan = model.readPolicy([`time,state,${heading},action`, ...rows].join("\n"));
    assert.deepEqual(
      [1, 1.1].flatMap((spent) => plan.policy(0, 1, spent)),
      [1, 0, 0, 1],
    );
  }
});

test("the command prints a plan's table, and scores it", () => {
  const folder = scratch();
  const flags = ["--discount", "0.9", "--horizon", "6", "--start", "play"];
  const problem = [folder.write("game.csv", GAME), ...flags, "--objective", JSON.stringify(WHOLE)];
  const plan = folder.write("plan.csv", riskgrad("solve", ...problem, "--plan").stdout);
  const { stdout, stderr } = riskgrad("evaluate", ...problem, "--policy", plan, "--json");
  assert.ok(JSON.parse(stdout).gap < 1e-9 && !stderr.includes("ignored"), stderr);
});

test("a long plan is refused as JSON, and is a few rows as CSV", () => {
  const model = Model.example("garnet", { states: 30, actions: 10, branching: 2, horizon: 40_000 });
  const { plan } = model.solve({ kind: "mean" });
  assert.throws(() => plan.toJSON(), /too many numbers/);
  assert.ok(model.writePlan(plan).split("\n").length < 200);
});
