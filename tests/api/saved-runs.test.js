// Work that another release saved: in the lab's state, in `riskgrad run` and in marking.

import assert from "node:assert/strict";
import { test } from "node:test";
import { init, Model } from "../../dist/riskgrad.js";
import { assertClose, contentOf, fixture, pack, riskgrad, scratch } from "./common.js";
import { loadLabSource, settled } from "./headless.js";

const lab = await loadLabSource();
await init();
await lab.init();
const { write } = scratch();
const PAGE = "https://uni.example/lab.html";

async function opened(experiment, context) {
  const session = new lab.Session(experiment);
  context.after(() => session.close());
  await settled(session);
  return session;
}

const read = (saved) => lab.readExperiment(JSON.stringify(saved));
const written = (session) => JSON.parse(lab.writeExperiment(session.document.value));
const shown = (session) => session.results.trained.value.progress;
const remark = (session) => session.notices.value.find(({ topic }) => topic === "replay")?.text;
const links = (all) => all.map((saved) => `${PAGE}#experiment=${pack(JSON.stringify(saved))}`);
const marks = (all, ...args) =>
  JSON.parse(riskgrad("run", ...links(all), ...args, "--json").stdout);
const checks = (all, ...args) =>
  riskgrad("run", ...links(all), ...args)
    .stdout.trim()
    .split("\n")
    .slice(1);
const withRun = (saved, change) => ({ ...saved, runs: [{ ...saved.runs[0], ...change }] });

const CLIFF = { example: "cliffwalk-small", iterations: 7, pins: [] };

/** Another seed takes another course, as a changed algorithm would. */
const fromAnotherRelease = (saved) => ({ ...withRun(saved, { seed: 2 }), release: "9.0.0" });

/** As the first release saved this run. */
function firstRelease(value) {
  const saved = JSON.parse(lab.writeExperiment(lab.fromPreset(CLIFF)));
  const model = { ...saved.model, version: 1 };
  return { ...withRun(saved, { result: { value } }), model, version: 1, release: "0.1.0" };
}

test("a run comes back at its saved policy if this release takes it elsewhere", async (context) => {
  const first = await opened(lab.fromPreset(CLIFF), context);
  const { value, policy } = shown(first);
  const saved = fromAnotherRelease(written(first));
  const session = await opened(read(saved), context);
  assertClose(shown(session).value, value, 1e-7);
  assert.deepEqual([shown(session).iteration, session.policy.value], [7, policy]);
  assert.match(remark(session), /release 9\.0\.0.*shows the policy that was saved/);

  session.runs.pin();
  const kept = { ...saved.runs[0].result, release: "9.0.0" };
  assert.deepEqual(
    written(session).runs.map(({ result }) => result),
    [kept, kept],
  );
  const [row] = marks([written(session)]);
  assertClose(row.value, value, 1e-7);
  assert.deepEqual([row.policy, row.asSaved, row.agrees], [policy, true, undefined]);

  session.player.step();
  await settled(session);
  assert.deepEqual(
    [remark(session), written(session).runs[0].result.release],
    [undefined, undefined],
  );
  session.travel("undo");
  await settled(session);
  assert.deepEqual(session.policy.value, policy);
});

test("a run that this release refuses still has its saved policy", async (context) => {
  const first = await opened(lab.fromPreset(CLIFF), context);
  const saved = { ...withRun(written(first), { settings: { gone: 1 } }), release: "9.0.0" };
  assert.deepEqual((await opened(read(saved), context)).policy.value, shown(first).policy);
  assert.match(checks([saved])[0], /AS SAVED by release 9\.0\.0 \(no replay\)$/);
});

test("a run that replays the same becomes this release's", async (context) => {
  const saved = written(await opened(lab.fromPreset(CLIFF), context));
  const session = await opened(read({ ...saved, release: "9.0.0" }), context);
  assert.deepEqual([written(session), remark(session)], [saved, undefined]);
  assert.match(checks([{ ...saved, release: "9.0.0" }])[0], / ok$/);
});

test("a value that was saved without its policy is kept, and is told from the replay", async (context) => {
  const session = await opened(read(firstRelease(211.02)), context);
  assert.match(remark(session), /211\.02 by release 0\.1\.0.*policy was not saved/);
  assert.deepEqual(written(session).runs[0].result, { value: 211.02, release: "0.1.0" });
  const both = [firstRelease(211.02), written(session)];
  for (const { value, policy, replayed } of marks(both))
    assert.deepEqual([value, policy, replayed], [211.02, undefined, shown(session).value]);
  for (const check of checks(both))
    assert.match(check, /211\.02 .* {2}AS SAVED by release 0\.1\.0 \([^;]*$/);
});

test("no edited file is ok, and none gains a value that its policy lacks", async (context) => {
  const saved = written(await opened(lab.fromPreset(CLIFF), context));
  const { result } = saved.runs[0];
  const boast = withRun(saved, { result: { ...result, value: 100 } });
  const edited = [boast, { ...boast, release: "0.1.0" }, firstRelease(-1)];
  for (const { value, agrees } of marks(edited)) {
    assertClose(value, result.value, 1e-7);
    assert.equal(agrees, false);
  }
  // This release's own files are only ever replayed.
  const [own] = marks([withRun(saved, { seed: 2 })]);
  assert.deepEqual([own.agrees, own.asSaved], [false, undefined]);
});

test("no exercise is lost because an algorithm changed", async (context) => {
  const preset = { example: "bandit", policy: { choose: { risky: 0.7 } }, iterations: 200 };
  const cases = { short: { iterations: 2 } };
  const rules = ["require: gap < 0.001", "require: theta > 0.99", "answer: short.value ± 0.001"];
  const source = [
    "# Descent",
    `\`\`\`experiment\n${JSON.stringify({ ...preset, cases, view: { lock: ["policy"] } })}\n\`\`\``,
    ...rules.map((rule) => `\`\`\`exercise\nDo it.\n\n${rule}\n\`\`\``),
  ];
  const against = ["--against", write("descent.md", source.join("\n\n"))];
  const good = written(await opened(lab.fromPreset(preset), context));
  // With so short a step, the replay stays far from the optimum.
  const slow = withRun(good, { settings: { ...good.runs[0].settings, stepSize: 1e-6 } });
  const lost = withRun(slow, { result: { value: good.runs[0].result.value } });
  const handed = (saved, release, solved) => {
    const exercises = [{ solved }, { solved }, { solved, typed: "7" }];
    return {
      ...saved,
      release,
      answers: { lesson: "Descent", lab: 0, predictions: [], exercises },
    };
  };
  const all = [
    [handed(slow, "9.0.0", true), [true, true, true]],
    [handed(slow, "9.0.0", false), [true, true, false]],
    [handed(lost, "0.1.0", undefined), [true, true, false]],
    [handed(lost, "0.1.0", false), [true, false, false]],
    [handed(slow, good.release, true), [false, false, false]],
  ];
  const rows = marks(
    all.map(([saved]) => saved),
    ...against,
  );
  assert.deepEqual(
    rows.map(({ exercises }) => exercises.map(({ solved }) => solved)),
    all.map(([, solved]) => solved),
  );
  assert.match(
    checks([all[0][0]], ...against)[0],
    /AS SAVED.*; ON TRUST 1; ON TRUST 2; ON TRUST 3$/,
  );
});

test("a link gives up digits, and then policies, to stay short enough", async (context) => {
  const preset = { example: "seasonal-inventory", options: { discount: 0.9 }, iterations: 3 };
  const method = { objective: { kind: "mean" }, algorithm: "softmax-gradient" };
  const session = await opened(lab.fromPreset({ ...preset, ...method }), context);
  const experiment = session.document.value;
  const within = (room) => {
    const { link, hasPolicies } = lab.linkTo(PAGE.padEnd(lab.LONGEST_LINK - room, "x"), experiment);
    assert.ok(link.length <= lab.LONGEST_LINK);
    return { hasPolicies, saved: JSON.parse(lab.writeExperiment(lab.unpack(link))) };
  };
  const { result } = experiment.runs[0];
  const whole = lab.pack(experiment).length;
  const [exact, rounded, bare] = [whole + 20, Math.round(0.7 * whole), 1500].map(within);
  assert.deepEqual(
    [exact, rounded, bare].map(({ hasPolicies }) => hasPolicies),
    [true, true, false],
  );
  assert.deepEqual(exact.saved.runs[0].result, result);
  assert.deepEqual(bare.saved.runs[0].result, { value: result.value });
  const [row] = marks([{ ...withRun(rounded.saved, { iterations: 4 }), release: "9.0.0" }]);
  assert.deepEqual([row.asSaved, row.agrees], [true, undefined]);
  assertClose(row.value / result.value, 1, 1e-6);
});

test("each format of version 3 opens whole", async (context) => {
  const saved = JSON.parse(fixture("experiment-3.json"));
  const [, autosave] = Object.values(JSON.parse(fixture("autosave-3.json")));
  for (const experiment of [
    read(saved),
    lab.unpack(fixture("link-3.txt")),
    lab.readExperiment(autosave),
  ])
    assert.deepEqual(contentOf(written(await opened(experiment, context))), contentOf(saved));
  assertClose(marks([saved])[0].value, saved.runs[0].result.value, 1e-7);
  const model = JSON.parse(fixture("model-3.json"));
  assert.deepEqual(Model.fromJSON(model).toJSON(), model);
});

test("every earlier experiment is written in the current version", () => {
  for (const name of ["1", "2", "2-data", "2-formulas", "2-total"]) {
    const saved = JSON.parse(fixture(`experiment-${name}.json`));
    const again = JSON.parse(lab.writeExperiment(read(saved)));
    assert.deepEqual(
      [again.version, again.model.version, contentOf(again)],
      [3, 3, contentOf(saved)],
    );
  }
});
