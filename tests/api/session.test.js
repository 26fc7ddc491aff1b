// Drives a lab without a browser through random edits, undo, play, stop, imports, links and reloads.
// After every step, each result is marked stale or equals what the library computes afresh, and no
// saved work is gone.

import "fake-indexeddb/auto";
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { init, Model } from "../../dist/riskgrad.js";
import { emptyStorage, loadLabSource, openPage } from "./headless.js";

const source = await loadLabSource();
await init();
await source.init();

const CSV = (cost) =>
  `from,action,to,probability,cost\na,x,b,0.5,${cost}\na,x,a,0.5,0\na,y,b,1,3\n`;
const SCENES = ["bandit", "machine", "two-roads"];

/** What must survive of a piece of work. */
const essence = ({ model, runs }) =>
  JSON.stringify([model, runs.map((run) => ({ ...run, result: undefined }))]);

/** One user with one browser. `done` is what they would expect to find again, kept apart from the lab. */
class User {
  /** For each piece of work that they have changed, its last state. */
  done = new Map();
  /** For each piece of work, how it was opened, and the valid models that it has been through. */
  history = new Map();
  links = [];

  async load(isNewTab) {
    if (isNewTab) globalThis.sessionStorage = emptyStorage();
    this.page = openPage();
    this.session = new source.Session(source.fromPreset({}));
    this.keeper = new source.Keeper(this.session);
    // This stands for a view with work of its own, which the user can stop.
    this.view = new source.Task(this.session.engine, (solver, { objective }) =>
      solver.run("solve", objective),
    );
    const ask = this.session.results.problem.subscribe((problem) => this.view.request(problem));
    await this.keeper.resume();
    this.session.store.forgetPast();
    const watch = this.session.store.work.subscribe((work) => this.note(work));
    this.stop = () => [ask(), watch(), this.view.request(undefined)];
  }

  note(work) {
    const past = this.history.get(work.id) ?? { opened: essence(work), models: new Set() };
    this.history.set(work.id, past);
    past.models.add(JSON.stringify(work.model.transitions));
    const left = this.last;
    // Undo that carries on into earlier work is a way back to that work, and not the end of this one.
    if (this.isUndoing && left && left.id !== work.id && this.beforeUndo.has(left.id))
      this.done.set(left.id, this.beforeUndo.get(left.id));
    if (essence(work) === past.opened) this.done.delete(work.id);
    else this.done.set(work.id, essence(work));
    this.last = work;
  }

  undo() {
    const { future, work } = this.session.store;
    if (future.peek().length === 0) this.beforeUndo = new Map();
    if (!this.beforeUndo.has(work.peek().id) && this.done.has(work.peek().id))
      this.beforeUndo.set(work.peek().id, essence(work.peek()));
    this.isUndoing = true;
    this.session.travel("undo");
    this.isUndoing = false;
  }

  /** The page closes with no warning, and its writes to IndexedDB are lost. */
  async leave() {
    await this.page.close(() => {
      this.stop();
      this.keeper.close();
    });
  }

  async reload(isNewTab) {
    const before = this.session.store.work.peek();
    await this.leave();
    await this.load(isNewTab);
    if (!isNewTab) assert.equal(essence(this.session.store.work.peek()), essence(before));
  }

  checkResults() {
    const { store, results } = this.session;
    const { id, model: draft, runs } = store.work.peek();
    const tasks = [results.optimum, this.view, results.subject.evaluation, results.training];
    let model;
    try {
      model = Model.fromJSON(draft);
    } catch {
      // Every result is then marked stale, but it must still be from this piece of work.
      assert.ok(store.faults.peek().length > 0);
      const shown = store.valid.peek()?.model.source;
      if (shown)
        assert.ok(this.history.get(id).models.has(JSON.stringify(JSON.parse(shown).transitions)));
      else for (const task of tasks) assert.equal(task.answer.peek(), undefined);
      return;
    }
    const [{ objective, algorithm, settings, seed, policy, iterations }] = runs;
    const [optimum, own, evaluation, trained] = tasks.map((task) =>
      task.isStale.peek() ? undefined : task.answer.peek()?.output,
    );
    const close = (found, expected) =>
      assert.ok(Math.abs(found - expected) < 1e-6, `${found} is not ${expected}`);
    for (const solution of [optimum, own].filter(Boolean))
      close(solution.value, model.solve(objective).value);
    const reached = results.trained.peek()?.progress.iteration ?? 0;
    const run = (count) =>
      model.train(objective, { algorithm, ...settings, seed, policy }).step(count);
    if (trained) {
      assert.ok(trained.progress.iteration <= iterations);
      assert.equal(trained.progress.value, run(trained.progress.iteration).value);
    }
    if (evaluation) {
      const at = reached > 0 ? run(reached).policy : (policy ?? store.valid.peek().model.uniform);
      close(evaluation.value, model.evaluate(objective, at).value);
    }
    checked += [optimum, own, evaluation, trained].filter(Boolean).length;
    model.dispose();
  }

  async checkSaved() {
    this.session.player.pause();
    await this.keeper.save();
    const slots = await source.listSlots();
    const texts = await Promise.all(slots.map(({ key }) => source.readSlot(key)));
    const saved = texts.map(({ text }) => essence(source.readExperiment(text)));
    for (const state of this.done.values()) assert.ok(saved.includes(state), `${state} is gone`);
    const changed = slots.filter(({ key }) => !key.includes("unchanged"));
    assert.ok(changed.length <= this.history.size, "there are more autosaves than pieces of work");
  }

  /** Whatever is not stopped must catch up. */
  async settle() {
    const { results, player } = this.session;
    player.pause();
    const tasks = [results.optimum, results.subject.evaluation, results.training, this.view];
    while (tasks.some((task) => task.busy.peek())) await sleep(1);
    for (const task of tasks) assert.ok(task.stopped.peek() || !task.isStale.peek());
  }
}

let checked = 0;

const editRow = (change) => (user, at, share) =>
  user.session.editor.edit((draft) =>
    source.editOutcome(draft, at % draft.transitions.length, change(share)),
  );

/** Each act gets a whole number and a share, to use as it likes. */
const ACTS = {
  cost: editRow((share) => ({ cost: Math.round(10 * share) })),
  breakSum: editRow((share) => ({ probability: share })),
  mend: ({ session }) =>
    session.editor.edit((draft) => source.normalise(draft, session.store.faults.peek())),
  addAction: ({ session }, at) =>
    session.editor.edit((draft) =>
      source.addAction(draft, draft.states[0], draft.states[at % draft.states.length]),
    ),
  discount: ({ session }, _, share) =>
    session.editor.edit((draft) => ({ ...draft, discount: 0.9 * share })),
  objective: ({ session }, at) =>
    session.runs.chooseKind(["mean", "cvar", "evar", "robust"][at % 4]),
  dial: ({ session }, _, share) => {
    const [{ objective }] = session.store.work.peek().runs;
    const dial = source.dialOf(objective);
    if (dial) session.runs.changeMethod({ objective: { ...objective, [dial.name]: share } });
  },
  theta: ({ session }, _, share) => {
    const { from: state, action } = session.model.peek().transitions[0];
    session.runs.setShare({ state, action }, share);
  },
  undo: (user) => user.undo(),
  undoMany: (user, at) => Array.from({ length: at % 8 }, () => user.undo()),
  redo: ({ session }) => session.travel("redo"),
  play: async ({ session }) => [session.player.play(), await sleep(45)],
  step: ({ session }) => session.player.step(),
  seek: ({ session }, at) => session.player.seek(at % 40),
  stopReplay: ({ session }) => session.player.stop(),
  pin: ({ session }) => session.runs.pin(),
  stopView: ({ view }) => view.stop(),
  resumeView: ({ view }) => view.resume(),
  example: ({ session }, at) => session.open(source.fromPreset({ example: SCENES[at % 3] })),
  import: ({ session }, at) =>
    source.finishImport(session, {
      name: "mine.csv",
      source: { file: new Blob([CSV(at % 9)]), options: { discount: 0.9 } },
    }),
  share: ({ session, links }) => links.push(source.pack(session.document.peek())),
  link: ({ session, links }, at) =>
    links.length > 0 && session.open(source.unpack(links[at % links.length])),
  autosave: async (user, at) => {
    user.session.player.pause();
    await user.keeper.save();
    const slots = await source.listSlots();
    if (slots.length === 0) return;
    const { key } = slots[at % slots.length];
    const state = essence(source.readExperiment((await source.readSlot(key)).text));
    const known = new Set(user.history.keys());
    await user.keeper.open(key);
    const work = user.session.store.work.peek();
    assert.equal(essence(work), state);
    // Work from an earlier visit carries on under a new id.
    const [earlier] = [...user.done].find(([, each]) => each === state) ?? [];
    if (known.has(work.id) || key.includes("unchanged") || !user.done.delete(earlier)) return;
    user.done.set(work.id, state);
    user.history.get(work.id).opened = undefined;
  },
  wait: (user) => user.settle(),
  save: (user) => user.checkSaved(),
  reload: (user) => user.reload(false),
  newTab: (user) => user.reload(true),
};

const act = fc.tuple(
  fc.constantFrom(...Object.keys(ACTS)),
  fc.nat(1000),
  fc.integer({ min: 5, max: 95 }).map((percent) => percent / 100),
);

test("no sequence of acts shows a wrong result or loses saved work", async () => {
  const property = fc.asyncProperty(
    fc.array(act, { minLength: 1, maxLength: 60, size: "max" }),
    async (acts) => {
      globalThis.localStorage = emptyStorage();
      for (const { key } of await source.listSlots()) await source.deleteSlot(key);
      const user = new User();
      await user.load(true);
      try {
        for (const [name, at, share] of acts) {
          await ACTS[name](user, at, share);
          user.checkResults();
          // Users don't wait, so the workers get a moment only now and then.
          if (at % 3 === 0) await sleep(at % 7);
          user.checkResults();
        }
        await user.settle();
        user.checkResults();
        await user.checkSaved();
      } finally {
        await user.leave();
      }
    },
  );
  const [seed, numRuns] = [Number(process.env.SEED ?? 11), Number(process.env.RUNS ?? 60)];
  await fc.assert(property, { seed, numRuns, includeErrorInReport: true });
  assert.ok(checked > 1000, `only ${checked} results were compared`);
});
