// What the library and the command say about the error of a solve, while it runs and when it ends.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { init, Model } from "../../dist/riskgrad.js";
import { cli, riskgrad, scratch } from "./common.js";

await init();
const { write } = scratch();
const CVAR = { kind: "cvar", alpha: 0.5 };

test("solve tells its callback the error that remains, and gives the same answer", () => {
  const model = Model.example("garnet", { states: 200 });
  const errors = [];
  const watched = model.solve(CVAR, { tolerance: 1e-6, onProgress: (error) => errors.push(error) });
  assert.deepEqual(watched, model.solve(CVAR, { tolerance: 1e-6 }));
  assert.ok(errors.length > 1 && errors.at(-1) < errors[0] / 100, String(errors));
});

test("a callback that fails or is no function is reported, and the model works on", () => {
  const model = Model.example("garnet");
  const { value } = model.solve(CVAR);
  let calls = 0;
  const onProgress = () => assert.fail(`call ${++calls}`);
  assert.throws(() => model.solve(CVAR, { onProgress }), /call 1$/);
  assert.equal(calls, 1);
  assert.throws(() => model.solve(CVAR, { onProgress: 5 }), /onProgress must be a function.* 5/);
  assert.equal(model.solve(CVAR).value, value);
});

test("a callback may use the model, and may even dispose of it", () => {
  const model = Model.example("garnet");
  const { value } = model.solve(CVAR);
  model.solve(CVAR, { onProgress: () => assert.equal(model.solve(CVAR).value, value) });
  assert.equal(model.solve(CVAR, { onProgress: () => model.dispose() }).value, value);
  assert.throws(() => model.solve(CVAR), /has been disposed/);
});

test("the command reports a long solve on standard error, and a quick one not at all", () => {
  const args = ["solve", write("garnet.json", JSON.stringify(Model.example("garnet"))), "--json"];
  /** Runs the command with a clock that moves this many milliseconds at each look. */
  const paced = (step) => {
    const clock = write("clock.mjs", `let now = 0; performance.now = () => (now += ${step});`);
    const flags = ["--import", pathToFileURL(clock).href];
    return spawnSync(process.execPath, [...flags, cli, ...args], { encoding: "utf8" });
  };
  const [slow, quick] = [paced(3000), paced(1)];
  assert.match(slow.stderr, /^Solving for \d+\.\d s: the error is at most \d/m);
  assert.deepEqual([slow.status, slow.stdout], [0, quick.stdout]);
  assert.deepEqual([quick.stderr, quick.stdout], ["", riskgrad(...args).stdout]);
});
