// Logs, counts and intervals, through the library and the command.

import assert from "node:assert/strict";
import { test } from "node:test";
import { init, Model } from "../../dist/riskgrad.js";
import { assertClose, fixture, riskgrad, scratch } from "./common.js";

await init();
const { write } = scratch();
const GUARANTEE = { kind: "confidence", level: 0.9 };
const LOG = "s,a,r,sp,done\n0,go,-1,1,False\n1,go,5,2,True\n0,go,-1,1.0,False\n1,wait,0,3,False\n";

test("a log keeps its counts and its unexplored states through JSON and CSV", () => {
  const options = { discount: 0.9, start: "0" };
  const model = Model.fromLog(LOG, options);
  const saved = model.toJSON();
  assert.deepEqual(saved.transitions[0], {
    from: "0",
    action: "go",
    to: "1",
    probability: 1,
    cost: 1,
    count: 2,
  });
  assert.deepEqual([saved.version, saved.unexplored], [3, ["3"]]);
  for (const copy of [Model.fromJSON(saved), Model.fromCSV(model.toCSV(), options)])
    assert.equal(copy.solve(GUARANTEE).value, model.solve(GUARANTEE).value);
});

test("the command recognises a log, and says what it does not know", () => {
  const flags = [
    "--discount",
    "0.9",
    "--start",
    "0",
    "--objective",
    JSON.stringify(GUARANTEE),
    "--json",
  ];
  const { stdout, stderr } = riskgrad("solve", write("log.csv", LOG), ...flags);
  assertClose(
    JSON.parse(stdout).value,
    Model.fromLog(LOG, { discount: 0.9, start: "0" }).solve(GUARANTEE).value,
  );
  assert.match(stderr, /follows "3"/);
  assert.match(stderr, /never seen/);
});

test("the saved model with counts and bounds opens whole", () => {
  const saved = JSON.parse(fixture("model-2-counts.json"));
  assert.deepEqual(Model.fromJSON(saved).toJSON(), { ...saved, version: 3 });
});

test("a log notes names that differ by a slip, and keeps them apart", () => {
  const notesOf = (...actions) =>
    Model.fromLog(`s,a,cost,sp\n${actions.map((action) => `x,${action},1,x\n`).join("")}`, {
      discount: 0.9,
    }).notes;
  for (const slip of ["RUN ON", "run on.", "run  on", "ｒｕｎ on"])
    assert.deepEqual(notesOf("run on", slip), [
      `Some actions are spelt almost alike, and are kept apart: "run on" beside "${slip}".`,
    ]);
  assert.deepEqual(notesOf("up 1", "up -1", "up 1.5", "up 15"), []);
});

test("the added end takes a free name, as in a Gymnasium table", () => {
  const { states } = Model.fromLog("s,a,cost,sp,done\nend,go,1,end,true", { discount: 0.9 });
  assert.deepEqual(states, ["end", "end_"]);
});

test("a log or an array that cannot be read names the cause", () => {
  const { stderr } = riskgrad(
    "solve",
    write("short.csv", "state,action,cost\na,go,1"),
    "--discount",
    "0.9",
  );
  assert.match(stderr, /no column named to.*A log of steps needs no probability/);
  assert.throws(
    () => Model.fromArrays('{"P": [[["1"]]], "C": [1]}', { discount: 0.5 }),
    /"P" \(not plain numbers\)/,
  );
});

test("the width of intervals runs from the mean to the whole bounds", () => {
  const rows = "a,go,u,0.7,0.2,0.8,0\na,go,v,0.2,0.1,0.5,4\na,go,w,0.1,0,0.15,20";
  const model = Model.fromCSV(`from,action,to,probability,lower,upper,cost\n${rows}`, {
    discount: 0.9,
    start: "a",
  });
  // At half the width, the costs of 4 and 20 reach the probabilities 0.35 and 0.125.
  for (const [width, value] of [
    [0, 2.8],
    [0.5, 3.9],
    [1, 5],
    [undefined, 5],
  ])
    assertClose(model.solve({ kind: "interval", width }).value, value);
});
