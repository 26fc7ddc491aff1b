// Edits to a model with counts, and the policies that an experiment keeps.

import assert from "node:assert/strict";
import { test } from "node:test";
import { contentOf, fixture } from "./common.js";
import { loadLabSource } from "./headless.js";

const lab = await loadLabSource();
await lab.init();
const TEXT = fixture("experiment-2-data.json");
const { model } = lab.readExperiment(TEXT);
const RUN = { from: "good", action: "run" };
const rowOf = ({ transitions }, choice = RUN) =>
  transitions
    .filter(lab.isOf(choice))
    .map(({ to, probability, count }) => [to, probability, count]);

test("the saved experiment with counts and policies is written as it was read", () => {
  const written = JSON.parse(lab.writeExperiment(lab.readExperiment(TEXT)));
  assert.deepEqual(contentOf(written), contentOf(JSON.parse(TEXT)));
});

test("probabilities follow the counts through every edit", () => {
  assert.deepEqual(rowOf(lab.editOutcome(model, 1, { count: 30 })), [
    ["good", 0.5, 30],
    ["worn", 0.5, 30],
    ["lost", 0, 0],
  ]);
  assert.deepEqual(rowOf(lab.deleteOutcome(model, 0)), [
    ["worn", 1, 10],
    ["lost", 0, 0],
  ]);
  for (const edited of [
    lab.addOutcome(model, RUN, "fire"),
    lab.declareOutcome(model, RUN, "fire", 9),
  ])
    assert.deepEqual(rowOf(edited), [...rowOf(model), ["fire", 0, 0]]);
  const split = lab.editOutcome(model, 1, { action: "push" });
  assert.deepEqual(rowOf(split), [
    ["good", 1, 30],
    ["lost", 0, 0],
  ]);
  assert.deepEqual(rowOf(split, { ...RUN, action: "push" }), [["worn", 1, 10]]);
  assert.deepEqual(rowOf(lab.balanceOutcome(model, 0, 0.1)), rowOf(model));
  assert.deepEqual(split.transitions.slice(3), model.transitions.slice(3));
});

test("an unexplored state stays so under a new name, until it is deleted or gets an action", () => {
  assert.deepEqual(lab.replaceState(model, "lost", "gone").unexplored, ["gone"]);
  assert.deepEqual(lab.editOutcome(model, 2, { to: "gone" }).unexplored, ["gone"]);
  assert.equal(lab.replaceState(model, "lost").unexplored, undefined);
  assert.equal(lab.addAction(model, "lost", "good").unexplored, undefined);
});

test("the counts of the start follow its states, until another start is set", () => {
  const logged = {
    ...model,
    start: { good: 0.75, worn: 0.25 },
    startCounts: { good: 3, worn: 1 },
  };
  const saved = lab.readExperiment(
    lab.writeExperiment({ ...lab.readExperiment(TEXT), model: logged }),
  );
  assert.deepEqual(saved.model, logged);
  assert.deepEqual(lab.editOutcome(logged, 1, { count: 30 }).startCounts, { good: 3, worn: 1 });
  assert.deepEqual(lab.replaceState(logged, "worn", "old").startCounts, { good: 3, old: 1 });
  assert.deepEqual(lab.replaceState(logged, "worn").startCounts, { good: 3 });
  assert.equal(lab.startIn(logged, "good").startCounts, undefined);
  assert.equal(lab.setStateNumber(logged, "start", "good", 0.5).startCounts, undefined);
});

test("a named policy follows its states and actions to their new names", () => {
  const session = new lab.Session(lab.readExperiment(TEXT));
  session.editor.renameState("worn", "old");
  session.editor.renameAction({ from: "old", action: "mend" }, "fix");
  const { policies } = session.document.value;
  session.close();
  assert.deepEqual(policies[2], { name: "Handbook", policy: { old: { run: 0.25, fix: 0.75 } } });
});

test("a malformed policy in an experiment is refused by its path", () => {
  const withPolicy = (kept) => () =>
    lab.readExperiment(JSON.stringify({ ...JSON.parse(TEXT), policies: [kept] }));
  assert.throws(
    withPolicy({ name: "a", policy: { worn: { run: -1 } } }),
    /experiment\.policies\.0\.policy/,
  );
  assert.throws(
    withPolicy({ name: "a", optimum: { kind: "hope" } }),
    /"hope" is not one of the objectives/,
  );
});
