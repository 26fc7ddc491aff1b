// An edit changes what it was meant to, and loses nothing on the way.

import "fake-indexeddb/auto";
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { init, Model } from "../../dist/riskgrad.js";
import { emptyStorage, loadLabSource, openPage, settled } from "./headless.js";

const lab = await loadLabSource();
await Promise.all([init(), lab.init()]);

function opened(context, preset, model) {
  const experiment = lab.fromPreset(preset);
  const [run] = experiment.runs;
  const own = model && { model, runs: [{ ...run, policy: undefined }] };
  const session = new lab.Session({ ...experiment, ...own });
  context.after(() => session.close());
  return session;
}

const fromRows = (rows, options) =>
  Model.fromCSV(`from,action,to,probability,cost\n${rows.join("\n")}`, options).toJSON();

async function until(holds) {
  for (const began = Date.now(); !holds(); await sleep(2)) assert.ok(Date.now() - began < 15_000);
}

async function optimumOf(session) {
  const { optimum } = session.results;
  await until(() => optimum.answer.value && !optimum.isStale.value && !optimum.busy.value);
  return optimum.answer.value.output.value;
}

test("final costs wait unused while there is no horizon", async (context) => {
  const model = { ...fromRows(["a,x,a,1,1"], { discount: 0.5, horizon: 1 }), finalCosts: { a: 8 } };
  const session = opened(context, {}, model);
  session.editor.editCriterion({ horizon: undefined });
  assert.ok(Math.abs((await optimumOf(session)) - 2) < 1e-6);
  session.editor.editCriterion({ horizon: 2 });
  assert.equal(await optimumOf(session), 1 + 0.5 + 0.25 * 8);
});

test("a dragged number loses nothing to the values that it passes through", (context) => {
  const blank = lab.blankGrid();
  const grid = lab.withGrid(blank, lab.paint(blank.layout.grid, 0, { cost: 0.5 }));
  const { editor, runs, model, policy } = opened(context, {}, grid);
  const dragStep = (...costs) => {
    const gesture = Symbol();
    for (const cost of costs)
      editor.adjust((old) => lab.withGrid(old, lab.withStepCost(old.layout.grid, cost)), gesture);
    return model.value.grid.cells.slice(0, 2).map(({ cost }) => cost);
  };
  assert.deepEqual(dragStep(0.6, 0.5, 0.4), [0.5, 0.4]);
  assert.deepEqual(dragStep(0.5, 0.7), [0.5, 0.7]);

  runs.setShare({ state: "0,0", action: "right" }, 0.7);
  const [[before], gesture] = [policy.value, Symbol()];
  for (const share of [0.5, 1, before[0]])
    runs.setShare({ state: "0,0", action: "up" }, share, gesture);
  for (const [at, share] of before.entries())
    assert.ok(Math.abs(policy.value[0][at] - share) < 1e-9);
});

test("a gesture that another edit has interrupted does not take that edit back", (context) => {
  const { editor, model } = opened(context, { example: "bandit" });
  const setCost = (cost) => editor.adjust((old) => lab.editOutcome(old, 0, { cost }), "keys");
  setCost(3);
  editor.editCriterion({ discount: 0.5 });
  setCost(4);
  assert.deepEqual([model.value.discount, model.value.transitions[0].cost], [0.5, 4]);
});

test("a run that settles during a drag plays on when the drag does", async (context) => {
  const session = opened(context, { example: "two-roads" });
  const { player, results, runs, store } = session;
  player.isDragging.value = true;
  player.play();
  await until(() => results.trained.value?.progress.stationary);
  assert.ok(player.playing.value);
  runs.changeMethod({ objective: { ...store.work.value.runs[0].objective, radius: 0.01 } }, "drag");
  await until(() => store.work.value.runs[0].iterations > 0);
  player.isDragging.value = false;
  await until(() => !player.playing.value);
});

test("an outcome's worth goes where its dot is dragged, though it leads back", async (context) => {
  const rows = ["a,x,a,0.9,1", "a,x,b,0.05,3", "a,y,a,1,2", "a,x,end,0.05,0", "b,x,a,1,5"];
  for (const objective of [{ kind: "mean" }, { kind: "cvar", alpha: 0.3 }]) {
    const session = opened(context, { objective }, fromRows(rows, { discount: 0.95, start: "a" }));
    const inspect = async () => {
      await settled(session);
      const { model, policy } = session.results.position.value;
      const solver = session.engine.solver(model.source, new AbortController().signal);
      return solver.run("inspect", { objective, policy, state: "a" });
    };
    for (const [at, right, up] of [
      [0, 4, 0],
      [0, -7, -0.1],
      [1, 5, 0],
      [2, 60, 0],
    ]) {
      const [detail, before] = [await inspect(), session.model.value.draft];
      const outcome = detail.outcomes[at];
      const move = lab.dragOutcome(session, session.results.position.value, detail, outcome, 0.1);
      await move(right / 2, 0);
      move(-right, 0);
      await move(right, up);
      const { worth } = (await inspect()).outcomes[at];
      assert.ok(Math.abs(worth - outcome.worth - right) <= 0.05, `${outcome.worth} to ${worth}`);
      session.travel("undo");
      assert.equal(session.model.value.draft, before);
    }
  }
});

test("a large model outlasts Undo and a reload, with its discount", async (context) => {
  [globalThis.localStorage, globalThis.sessionStorage] = [emptyStorage(), emptyStorage()];
  const load = async () => {
    const [page, session] = [openPage(), opened(context, { objective: { kind: "mean" } })];
    const keeper = new lab.Keeper(session);
    await keeper.resume();
    return { session, keeper, leave: () => page.close(() => keeper.release()) };
  };
  // The mean cost of a step is 1.
  const rows = Array.from({ length: 100_001 }, (_, at) => `a,x,a,${1 / 100_001},${at / 50_000}`);
  const file = new Blob([`from,action,to,probability,cost\n${rows.join("\n")}`]);
  const expectValue = async ({ session }, value) => {
    assert.equal(session.model.value.file?.name, "large.csv");
    assert.ok(Math.abs((await optimumOf(session)) - value) < 1e-5);
  };
  const first = await load();
  await lab.finishImport(first.session, {
    name: "large.csv",
    source: { file, options: { discount: 0.9 } },
  });
  await first.keeper.save();
  first.session.editor.editCriterion({ discount: 0.5 });
  first.session.editor.editCriterion({ horizon: 2 });
  await expectValue(first, 1.5);
  first.session.travel("undo");
  await expectValue(first, 2);
  await first.leave();

  const second = await load();
  await expectValue(second, 2);
  await second.leave();
  const slots = await lab.listSlots();
  const saved = await lab.readSlot(slots[0].key);
  for (const { key } of slots) await lab.deleteSlot(key);
  await lab.writeSlot({ ...saved, file: undefined });
  const third = await load();
  await assert.rejects(third.keeper.open(saved.slot.key), /no longer has a copy of large.csv/);
  await third.leave();
});

test("a null horizon takes away the one in a file of arrays", () => {
  const text = JSON.stringify({ transitions: [[[1]]], costs: [1], discount: 0.5, horizon: 3 });
  assert.equal(Model.fromArrays(text, { horizon: null }).horizon, undefined);
});
