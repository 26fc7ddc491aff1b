import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { init, Model } from "../../dist/riskgrad.js";
import { contentOf, fixture, fixturePath, root, scratch } from "../api/common.js";
import { expect, test } from "./lab.js";

const CSV =
  "idstatefrom;idaction;idstateto;probability;reward\r\n1;1;2;0,5;-4\r\n1;1;2;0,5;0\r\n1;2;2;1;-3\r\n";
const NAMES = ["<b>x</b>", "=1+1", 'a,"b"', "50%_$", "__proto__", "状态"];
const saved = JSON.parse(fixture("experiment-1.json"));
const savedValue = String(Number(saved.runs[0].result.value.toPrecision(6)));

test("a dropped CSV is solved, and a bad one changes nothing", async ({ lab, page }) => {
  await lab.open();
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "mine.csv"));
    return transfer;
  }, CSV);
  await page.dispatchEvent("main", "drop", { dataTransfer });
  await lab.confirm();
  await expect(page.locator(".notice")).toContainText("It holds rewards");
  await lab.choose("Start", "1");
  await expect(lab.figure("Optimal value")).toHaveText("−2");
  await lab.import("bad.csv", CSV.replace("-3", "three"));
  await expect(page.getByRole("alert")).toContainText(/line 4.*three/);
  await lab.click("Cancel");
  await expect(lab.figure("Optimal value")).toHaveText("−2");
  for (const _ of [1, 2]) await lab.click("Undo");
  await expect(lab.figure("Optimum")).toHaveText("0.36");
});

test("an archive opens with its discount, its start, its policy and its notes", async ({
  lab,
  page,
}) => {
  await lab.open();
  await lab.import("forest.npz", readFileSync(fixturePath("forest-compressed.npz")));
  await expect(lab.panel("compare")).toContainText("The file's policy");
  await lab.show("Progress");
  await expect(lab.figure("Optimum")).toHaveText("33.484");
  await expect(lab.figure("Value")).toHaveText("2");
  await expect(page.locator(".notice")).toContainText('"d_0" as the start');
  await expect(page.locator(".notice")).not.toContainText("gives no");
});

test("an ambiguous file is asked about", async ({ lab, page }) => {
  const rows = [1, 2, 3, 4].map((id) => `${id},x,go,x,1,${id}\n`);
  await lab.open();
  await lab.import("several.csv", `idoutcome,s,a,sp,p,cost\n${rows.join("")}`);
  await expect(page.getByRole("dialog")).toContainText("4 models");
  await expect(lab.figure("Optimum")).toHaveText("0.36");
  await lab.choose("Answer", "idoutcome 3");
  await lab.confirm();
  await expect(lab.figure("Optimal value")).toHaveText("30");

  const arrays = '{"P": [[[1, 0], [0, 1]], [[1, 0], [1, 0]]], "C": [[0, 0], [1, 5]], "start": "1"}';
  await lab.import("square.json", arrays);
  await page.getByRole("radio", { name: "pymdptoolbox" }).check();
  await lab.confirm();
  await expect(lab.figure("Optimal value")).toHaveText("5");
});

test("an exported policy imports as the run's", async ({ lab, page }) => {
  await lab.open();
  const [first, exported] = [
    await lab.figure("Value").textContent(),
    await lab.exported("This run's policy as CSV"),
  ];
  await lab.import("safe.csv", "state,action\nchoose,safe");
  await expect(lab.figure("Value")).toHaveText("0.45");
  await lab.import("wrong.csv", "state,action\nchoose,bold");
  await expect(page.getByRole("alert")).toContainText(/policy in wrong\.csv.*"bold"/);
  await lab.import("policy.csv", exported);
  await expect(lab.figure("Value")).toHaveText(first);
  await lab.click("Undo");
  await expect(lab.figure("Value")).toHaveText("0.45");
});

test("a Gymnasium table keeps its twins in a link", async ({ lab, page }) => {
  const stay = [[[1, 1, 0, true]]];
  const P = [[[0, 1].map((to) => [0.5, to, 1, true])], stay];
  await lab.open();
  await lab.importTable("lake.json", JSON.stringify({ P, start: [1, 0], shape: [1, 2] }));
  await expect(lab.figure("Optimal value")).toHaveText("1");
  await page.goto(await lab.link());
  await page.reload();
  await lab.idle();
  const { model } = await lab.experiment();
  expect([model.version, model.transitions[1].twin, model.layout.positions[1]]).toEqual([
    3,
    1,
    [0.5, 0.5],
  ]);
});

test("names stay text everywhere", async ({ lab, page }) => {
  const transitions = NAMES.slice(1).flatMap((to, at) =>
    NAMES.slice(0, 2).map((action, cost) => ({
      from: NAMES[at],
      action,
      to,
      probability: 1,
      cost: 1 + cost,
    })),
  );
  const model = { ...saved.model, states: NAMES, actions: NAMES.slice(0, 2), transitions };
  const [start, stateCosts] = [{ [NAMES[0]]: 1 }, { ["__proto__"]: 2 }];
  await lab.open();
  await lab.import(
    "names.json",
    JSON.stringify({ ...model, start, stateCosts, layout: undefined }),
  );
  await expect(lab.panel("policy")).toContainText(NAMES[0]);
  await page.goto(await lab.link());
  await page.reload();
  await lab.idle();
  const optimum = Number(await lab.figure("Optimal value").textContent());
  expect(optimum).toBeCloseTo(1 + 0.9 + 0.81 + 0.729 + 3 * 0.6561, 4);

  const svg = await lab.exported("Figure as SVG", "Export Model graph");
  const texts = await page.evaluate(
    (svg) =>
      [...new DOMParser().parseFromString(svg, "image/svg+xml").querySelectorAll("text")].map(
        (text) => text.textContent,
      ),
    svg,
  );
  expect(texts).toEqual(expect.arrayContaining(NAMES));
  expect(await lab.exported("Model as TikZ")).toContain("50\\%\\_\\$");
  expect(await lab.exported("This run's policy as CSV")).not.toMatch(/(^|,)"?=/m);
  await init();
  const again = Model.fromCSV(await lab.exported("Model as CSV"), { discount: 0.9, start });
  expect(again.states).toEqual(NAMES);
  expect(again.solve({ kind: "mean" }).value).toBeCloseTo(optimum, 4);
  const input = await lab.exported("JavaScript");
  const printed = execFileSync(process.execPath, ["--input-type=module"], {
    cwd: root,
    input,
    env: {},
  });
  expect(Number(/optimum (.*)/.exec(printed)[1])).toBeCloseTo(optimum, 4);
});

test("the graph's data imports as the same model", async ({ lab }) => {
  await lab.open();
  const text = await lab.exported("Data as CSV", "Export Model graph");
  await init();
  const again = Model.fromCSV(text, { discount: 0.9, start: "choose" });
  expect(again.solve({ kind: "cvar", alpha: 0.5 }).value).toBeCloseTo(0.36, 9);
});

test("a plot exports as PNG and as data", async ({ lab }) => {
  await lab.open();
  const png = await lab.download(() => lab.pick("Export Landscape", "Figure as PNG"));
  expect(png.toString("latin1", 1, 4)).toBe("PNG");
  const rows = (await lab.exported("Data as CSV", "Export Landscape")).trim().split(/\r?\n/);
  expect(Number(rows.at(-1).split(",")[1])).toBeCloseTo(0.36, 9);
});

test("each version 1 format opens", async ({ lab, page }) => {
  await lab.open(fixture("link-1.txt").trim().split("#")[1]);
  await expect(lab.figure("Value")).toHaveText(savedValue);
  expect(contentOf(JSON.parse(await lab.exported("Experiment")))).toEqual(contentOf(saved));

  await lab.example("Machine replacement");
  await lab.import("experiment.json", fixture("experiment-1.json"));
  await expect(lab.figure("Value")).toHaveText(savedValue);
  await lab.import("newer.json", JSON.stringify({ ...saved, version: 4 }));
  await expect(page.getByRole("alert")).toContainText("newer than this release");

  await lab.example("Machine replacement");
  await page.evaluate(
    (slots) => Object.assign(localStorage, slots) && 0,
    JSON.parse(fixture("autosave-1.json")),
  );
  await lab.pick("Open", "Autosaved work");
  await page
    .getByRole("dialog")
    .getByRole("button", { name: saved.model.name, exact: true })
    .last()
    .click();
  await expect(lab.figure("Value")).toHaveText(savedValue);
});

test("each version 2 format opens whole", async ({ lab, page }) => {
  const whole = contentOf(JSON.parse(fixture("experiment-2.json")));
  await lab.open();
  await lab.import("experiment.json", fixture("experiment-2.json"));
  await expect(page.locator(".pins li b")).toHaveText("B");
  await lab.idle();
  expect(contentOf(await lab.experiment())).toEqual(whole);

  await lab.example("Machine replacement");
  await page.evaluate(
    async (entries) => {
      const done = (request) =>
        new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
      const database = await done(indexedDB.open("riskgrad"));
      const store = database.transaction("autosaves", "readwrite").objectStore("autosaves");
      await Promise.all(Object.entries(entries).map(([key, value]) => done(store.put(value, key))));
    },
    JSON.parse(fixture("autosave-2.json")),
  );
  await lab.pick("Open", "Autosaved work");
  await page
    .getByRole("dialog")
    .getByRole("button", { name: whole.model.name, exact: true })
    .last()
    .click();
  await expect(page.locator(".pins li b")).toHaveText("B");
  await lab.idle();
  expect(contentOf(await lab.experiment())).toEqual(whole);
});

for (const [states, isEditable] of [
  [2000, true],
  [2400, false],
]) {
  test(`a model of ${50 * states} outcomes is ${isEditable ? "editable" : "read-only"}`, async ({
    lab,
    page,
  }) => {
    await init();
    const model = Model.example("garnet", { states, actions: 5, branching: 10, seed: 1 });
    const again = Model.fromCSV(model.toCSV(), { discount: 0.9 });
    await lab.open();
    await lab.importTable("large.csv", model.toCSV());
    const { value } = again.solve({ kind: "mean" });
    await expect(lab.figure("Optimal value")).toHaveText(String(Number(value.toPrecision(7))));
    await expect(lab.panel("model").getByText("read-only")).toHaveCount(isEditable ? 0 : 1);
    expect(await lab.panel("model").locator("tr").count()).toBeLessThan(100);
    await lab.click("Share");
    await expect(page.getByRole("dialog")).toContainText("Send the file instead");
    const file = JSON.parse(await lab.download(() => lab.click("Save as a file")));
    expect((file.model ?? file).discount).toBe(0.9);
  });
}

test("a long read can be cancelled, and the lab keeps what it had", async ({ lab, page }) => {
  const rows = Array.from({ length: 1_500_000 }, (_, at) => `${at},a,${at + 1},1,1\n`);
  await lab.open();
  const file = scratch().write("long.csv", `from,action,to,probability,cost\n${rows.join("")}`);
  // The page itself presses Cancel at the first sign of progress, so the read cannot end first.
  const cancelled = page.waitForFunction(() => {
    const notice = document.querySelector(".notice");
    if (!/Reading long.csv… [1-9]\d?%/.test(notice?.textContent)) return false;
    notice.querySelector("button").click();
    return true;
  });
  await lab.field("File to import").setInputFiles(file);
  await lab.confirm();
  await cancelled;
  await lab.type("α", 1);
  await expect(lab.figure("Optimum")).toHaveText("0.18");
  await expect(page.locator(".notice")).toHaveCount(0);
});
