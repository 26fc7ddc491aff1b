// What the views say must follow from the numbers beside it.

import { readFileSync } from "node:fs";
import { initSync, RawModel } from "../../pkg/riskgrad.js";
import { inWords } from "../../www/experiment/wording.ts";
import { expect, test } from "./lab.js";

/** Imports a model that starts in the first row's state, and adds a view of it. */
async function load(lab, rows, view) {
  const transitions = rows.map(([from, action, to, probability, cost]) => ({
    from,
    action,
    to,
    probability,
    cost,
  }));
  const model = {
    format: "riskgrad-model",
    version: 1,
    discount: 0.9,
    states: [...new Set(rows.flatMap(([from, , to]) => [from, to]))],
    actions: [...new Set(rows.map(([, action]) => action))],
    start: { [rows[0][0]]: 1 },
    transitions,
  };
  await lab.import("model.json", JSON.stringify(model));
  await expect(lab.panel("model")).toContainText(rows[0][0]);
  if (view) await lab.show(view);
  await lab.idle();
}

/** The adversary's probabilities for the action on screen, from the drawing's text twin. */
async function adversary(lab) {
  await lab.idle();
  const text = await lab.panel("adversary").locator(".unseen").first().textContent();
  return [...text.matchAll(/becomes ([\d.]*\d)/g)].map(([, share]) => Number(share));
}

const activeRun = async (lab) => JSON.parse(await lab.exported("Experiment")).runs[0];

test("a dragged adversary stays, and the policy answers it", async ({ lab }) => {
  await lab.open("example=two-roads");
  // Before any step, both views show the model's own probabilities.
  expect(await adversary(lab)).toEqual([0.6, 0.3, 0.1]);
  await lab.drag(await lab.spot("adversary", 0.5, 0.6), await lab.spot("adversary", 0.2, 0.85));
  await lab.panel("game").getByRole("button", { name: "Policy", exact: true }).click();
  await expect(lab.field("Iteration")).toHaveValue("1");
  const moved = await adversary(lab);
  expect(moved[2]).toBeGreaterThan(0.25);
  // The coast road is spoiled, so the policy leaves it.
  expect(Number(await lab.field("θ").inputValue())).toBeLessThan(0.1);
  const lower = await lab.figure("Best the policy can do, F(p)").textContent();
  await expect(lab.panel("game")).toContainText(`adversary at least ${lower}`);
  expect((await activeRun(lab)).settings.kernel).toHaveLength(6);
});

test("the keys move the run's adversary too", async ({ lab, page }) => {
  await lab.open("example=two-roads");
  await page.getByRole("application", { name: "Ambiguity set" }).press("ArrowLeft");
  await expect.poll(async () => (await adversary(lab))[0]).toBe(0.58);
  await lab.panel("game").getByRole("button", { name: "Policy", exact: true }).click();
  await expect(lab.field("Iteration")).toHaveValue("1");
  expect((await adversary(lab))[0]).toBe(0.58);
});

test("a drag that cannot move the run says so", async ({ lab }) => {
  await lab.open("example=two-roads");
  await lab.choose("Algorithm", "Double loop");
  await expect(lab.panel("adversary")).toContainText("the run is not changed");
  const before = await adversary(lab);
  await lab.drag(await lab.spot("adversary", 0.5, 0.6), await lab.spot("adversary", 0.5, 0.2));
  await expect.poll(() => adversary(lab)).not.toEqual(before);
  expect((await activeRun(lab)).settings.kernel).toBeUndefined();
  await lab.click("Let the adversary choose");
  await expect.poll(() => adversary(lab)).toEqual(before);
});

test("a robust run comes to rest, and the double loop's Nash gap is explained", async ({ lab }) => {
  await lab.open("example=two-roads&panels=game,progress,certificate");
  await lab.click("Play");
  await expect(lab.panel("progress")).toContainText("come to rest at the optimum");
  await expect(lab.button("Play")).toBeVisible();
  await expect(lab.panel("game")).toContainText("Neither player has anything left to gain");
  await lab.choose("Algorithm", "Double loop");
  await lab.type("Iteration", 100);
  await expect(lab.figure("Nash gap")).toHaveText("0.17");
  await expect(lab.panel("game")).toContainText(/the adversary's.*need not close/);
  await expect(lab.panel("certificate")).toContainText("at a kink");
});

test("the policy's answer lists the best of many actions", async ({ lab }) => {
  await lab.open("example=two-roads");
  const rows = Array.from({ length: 15 }, (_, at) => [
    ["hub", `road ${at + 1}`, "near", 0.5, 15 - at],
    ["hub", `road ${at + 1}`, "far", 0.5, 16 - at],
  ]);
  await load(lab, rows.flat());
  await lab.choose("Objective", "Robust");
  await lab.type("Radius", 0);
  await expect(lab.panel("adversary")).toContainText("road 15: Q 1.5 · 100%");
  await expect(lab.panel("adversary")).toContainText("Not drawn: 3 actions");
});

test("Bellman iteration draws gains and costs on opposite sides", async ({ lab }) => {
  await lab.open();
  const rows = [
    ["gain", "go", "end", 1, -10],
    ["loss", "go", "end", 1, 20],
  ];
  await load(lab, rows, "Bellman iteration");
  await lab.panel("iteration").getByRole("button", { name: "Sweep", exact: true }).click();
  await expect(lab.panel("iteration")).toContainText("gain: −10");
  await lab.click("Export Bellman iteration");
  const item = lab.panel("iteration").locator(".item", { hasText: "SVG" });
  const svg = String(await lab.download(() => item.click()));
  const boxes = [...svg.matchAll(/<path d="([^"]*)" fill="(#\w+)"/g)].map(([, path, fill]) => {
    const [left, , right] = path.match(/-?[\d.]+/g).map(Number);
    return { left, right, fill };
  });
  // After the paper comes each state's track, with its bar on it.
  const [gain, loss] = boxes.filter(({ fill }) => fill === boxes[2].fill);
  expect(gain.right).toBeCloseTo(loss.left, 1);
  expect((loss.right - loss.left) / (gain.right - gain.left)).toBeCloseTo(2, 1);
});

test("Total cost says whether its two numbers agree", async ({ lab }) => {
  await lab.open();
  await lab.show("Total cost");
  await lab.type("θ", 0);
  await expect(lab.panel("cost")).toContainText(
    "risk is 0.45, for each step and for the whole episode alike",
  );
  await lab.open("example=machine&panels=cost");
  await expect(lab.panel("cost")).toContainText("is above");
});

test("State gives the share of the weight that its shaded tail takes", async ({ lab }) => {
  await lab.open();
  await lab.show("State");
  await expect(lab.panel("state")).toContainText("take all of the weight");
  // Here part of the tail is among the outcomes that are not drawn.
  await lab.open("example=inventory&panels=state,progress");
  await lab.type("α", 0.9);
  await expect(lab.panel("state")).toContainText(/take [\d.]+% of the weight/);
});

test("the robust views claim no difference where there is none", async ({ lab }) => {
  await lab.open("example=robust-game");
  await expect(lab.panel("smoothing")).toContainText("rounded");
  await expect(lab.panel("rectangularity")).toContainText("a coin never helps");
  await lab.type("τ", 0);
  await expect(lab.panel("smoothing")).toContainText("Raise τ above 0");
  await expect(lab.panel("smoothing")).not.toContainText("rounded");
  await lab.type("Radius", 0);
  await expect(lab.panel("rectangularity")).toContainText("is coast, whether the actions share");
  await expect(lab.panel("price")).toContainText(/does no worse.*saves nothing/);
});

test("Features reports which did better", async ({ lab }) => {
  await lab.open("example=two-roads&panels=features");
  const caption = await lab.panel("features").locator("figcaption").textContent();
  const gaps = [...caption.matchAll(/([\d.e−]+) with \d/g)].map(([, gap]) =>
    Number(gap.replace("−", "-")),
  );
  expect(gaps.length).toBeGreaterThan(1);
  expect(caption).toContain(
    gaps[0] > gaps.at(-1) ? "the fewest do worse" : "the fewest do no worse",
  );
});

test("Estimators blames the horizon only where it matters", async ({ lab }) => {
  await lab.open("example=bandit&panels=estimators");
  await expect(lab.panel("estimators")).toContainText("episodes that are cut at 100 moves");
  await expect(lab.panel("estimators")).toContainText("makes little difference");
  await expect(lab.panel("estimators")).toContainText("no faster than the horizon");
  await lab.open("example=machine&panels=estimators");
  await expect(lab.panel("estimators")).toContainText("Rare episodes carry it");
});

test("Certificate says what descent meets", async ({ lab }) => {
  const certificate = lab.panel("certificate");
  await lab.open("example=inventory&panels=certificate");
  await expect(certificate).toContainText(/on a slope.*first order 54\.7/);
  await lab.click("Mismatch");
  await expect(certificate.locator(".definition:popover-open")).toContainText("largest ratio");
  await lab.open("example=bandit&panels=landscape,certificate");
  for (const [alpha, theta, words] of [
    [0.5, 0, /local minimum.*“risky” in “choose”/],
    [0.5, 1, /This policy is optimal/],
    [0.1, 0.8, /plateau.*fills the tail/],
  ]) {
    await lab.type("α", alpha);
    await lab.type("θ", theta);
    await expect(certificate).toContainText(words);
  }
  await lab.open("example=machine&panels=certificate");
  await lab.type("Iteration", 300);
  await expect(certificate).toContainText(/local minimum.*“run” in “worn”/);
});

test("the landscape's path follows the escape, or says that it does not", async ({ lab }) => {
  const landscape = lab.panel("landscape");
  await lab.open();
  await expect(landscape).toContainText("leads to θ = 0, where V = 0.45.");
  await lab.click("Step size and settings");
  await lab.choose("Escape", "falling mix");
  await expect(landscape).toContainText(
    "with the escape “falling mix”, leads to θ = 1, where V = 0.36.",
  );
  await lab.choose("Escape", "restarts");
  await expect(landscape).toContainText("without the escape “restarts”, leads to θ = 0");
});

test("the core's errors are put in the page's words, and the user's names are kept", () => {
  initSync({ module: readFileSync(new URL("../../pkg/riskgrad_bg.wasm", import.meta.url)) });
  const refusal = (objective, options) => {
    try {
      RawModel.example("two-roads", "{}").train(JSON.stringify(objective), JSON.stringify(options));
    } catch (error) {
      return inWords(error);
    }
  };
  const ball = { kind: "robust", distance: "l1", rectangular: "s", radius: 0.1 };
  expect(refusal(ball, { algorithm: "robust-npg" })).toBe(
    "“Robust natural gradient” needs τ above 0, but found 0: choose a τ such as 0.1, or the algorithm “Double loop”",
  );
  expect(refusal({ kind: "mean" }, { algorithm: "projected-gradient", escape: "anneal" })).toBe(
    "the escape “annealed α” cannot work with the objective “Mean”: choose a measure with an α, or the escape “falling mix”",
  );
  expect(refusal(ball, { algorithm: "mirror-descent" })).toMatch(
    /objective “Robust”.*such as “CVaR”/,
  );
  expect(refusal(ball, { algorithm: "double-loop", innerSteps: 0 })).toMatch(
    /^“Inner steps” must be/,
  );
  expect(refusal(ball, { algorithm: "npg" })).toContain("one of robust-npg, ");
  expect(refusal({ kind: "cvar", alpha: "tau `alpha`" }, { algorithm: "mirror-descent" })).toMatch(
    /^α must be .*, but found "tau `alpha`"$/,
  );
});
