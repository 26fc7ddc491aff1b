import { contentOf, fixture, fixturePath, riskgrad, scratch } from "../api/common.js";
import { expect, test, using } from "./lab.js";

const [STEP, WHOLE] = ["Best for each step", "Best for the whole episode"];
const toWhole = (lab) => lab.choose("Risk of", "whole episode");
const chosen = (lab, name) => lab.field(name).locator("option:checked");

async function dataOf(lab, name) {
  await lab.idle();
  const text = await lab.exported("Data as CSV", `Export ${name}`);
  return text
    .trim()
    .split(/\r?\n/)
    .slice(1)
    .map((row) => row.split(","));
}

async function expectBothOptima(lab) {
  await expect(lab.figure(`${STEP}: each step`)).toHaveText("95");
  await expect(lab.figure(`${STEP}: whole episode`)).toHaveText("95");
  await expect(lab.figure(`${WHOLE}: each step`)).toHaveText("100");
  await expect(lab.figure(`${WHOLE}: whole episode`)).toHaveText("91.34");
}

test("one switch shows the betting game's two optima, each scored both ways", async ({
  lab,
  page,
}) => {
  await lab.open("example=betting");
  await lab.type("α", 0.2);
  await expect(lab.figure("Optimal value")).toHaveText("95");
  const before = await lab.experiment();
  await toWhole(lab);
  await expectBothOptima(lab);
  await expect(lab.panel("policy")).toContainText("only ever play stake=0");
  const stakes = async (name) => new Set((await dataOf(lab, name)).map((row) => row.at(-1))).size;
  expect([await stakes(STEP), await stakes(WHOLE)]).toEqual([1, 6]);

  const link = await lab.link();
  const [replayed] = JSON.parse(riskgrad("run", link, "--json").stdout);
  expect([replayed.optimum.toFixed(4), replayed.agrees]).toEqual(["91.3376", true]);
  await lab.click("Undo");
  await expect(lab.figure("Optimal value")).toHaveText("95");
  await lab.idle();
  expect(await lab.experiment()).toEqual(before);
  await page.goto(link);
  await page.reload();
  await expectBothOptima(lab);
  await lab.choose("Numbers are", "reward");
  await expect(lab.figure(`${WHOLE}: whole episode`)).toHaveText("−91.34");
});

test("the switch keeps the views, and its scope through another measure", async ({ lab }) => {
  await lab.open();
  await lab.show("Total cost", "Policy");
  await lab.choose("Showing", "Best");
  await lab.idle();
  const before = await lab.experiment();
  await toWhole(lab);
  await expect(lab.panel("policy")).toContainText("does as well here");
  await expect(lab.panel("cost")).toContainText("alike");
  await lab.choose("Objective", "EVaR");
  await expect(chosen(lab, "Risk of")).toHaveText("whole episode");
  await lab.choose("Objective", "CVaR");
  await lab.choose("Risk of", "each step");
  await lab.idle();
  expect(await lab.experiment()).toEqual(before);
});

test("a saved experiment on the total opens whole, and replays", async ({ lab }) => {
  const name = "experiment-2-total.json";
  await lab.open();
  await lab.import(name, fixture(name));
  await expect(lab.panel("cost")).toContainText("Run A: each step");
  await lab.idle();
  expect(contentOf(await lab.experiment())).toEqual(contentOf(JSON.parse(fixture(name))));
  expect(JSON.parse(riskgrad("run", fixturePath(name), "--json").stdout)[0].agrees).toBe(true);
});

test("the element has the switch", async ({ page, host }) => {
  await page.goto(
    await host(
      `<script src="/course/dist/riskgrad-embed.js"></script>
      <riskgrad-lab example="betting" panels="policy"></riskgrad-lab>`,
    ),
  );
  const lab = using(page.locator("riskgrad-lab"), page);
  await lab.type("α", 0.2);
  await toWhole(lab);
  await expectBothOptima(lab);
});

test("Total cost has each policy's exact distribution, whose tail gives its CVaR", async ({
  lab,
}) => {
  await lab.open("example=whole-episode&panels=cost,progress");
  await expect(lab.panel("cost")).toContainText(WHOLE);
  const rows = await dataOf(lab, "Total cost");
  const sum = (name, term) =>
    rows.reduce((all, [own, ...cells]) => all + (own === name ? term(...cells.map(Number)) : 0), 0);
  expect(rows.filter(([name]) => name === STEP)).toEqual([[STEP, "95", "1", "0.2"]]);
  expect(sum("This run", (_, probability) => probability)).toBeCloseTo(1, 9);
  expect(sum(WHOLE, (cost, _, tail) => (cost * tail) / 0.2)).toBeCloseTo(91.3376, 4);
});

test("the plan is drawn over the cost so far, with the floor and the other criterion", async ({
  lab,
}) => {
  await lab.open("lesson=memory");
  const showing = (label) => lab.field("Showing").first().selectOption({ label });
  await showing("Best");
  await expect(lab.panel("policy").first()).toContainText(/in station: bus until.*then train/);
  const station = (await dataOf(lab, WHOLE)).filter(([, state]) => state === "station");
  const playedAfter = (spent) =>
    station.find(([, , from, to]) => +from <= spent && spent <= +to)[4];
  expect([playedAfter(0), playedAfter(6)]).toEqual(["bus", "train"]);
  const plan = await lab.download(() => lab.click("Export the optimal plan as CSV"));
  expect(String(plan)).toMatch(/1,1,station,3,bus,.*\s+1,1,station,,train/);

  await showing("This run");
  await expect(lab.panel("landscape")).toContainText(/its best here is 10,.* is 9\./);
  const drawn = async () => {
    await lab.idle();
    return lab.exported("Figure as SVG", "Export Landscape");
  };
  expect(await drawn()).toMatch(/>each step<.*>optimum 9</s);
  await lab.field("Risk of").first().selectOption({ label: "each step" });
  await showing("Best");
  await expect(lab.figure("Optimal value")).toHaveText("10");
  expect(await drawn()).toContain(">whole episode<");
  await lab.open("example=bandit");
  expect(await drawn()).not.toContain("whole episode");
});

test("the frontier follows α, and a point on it can be chosen", async ({ lab }) => {
  await lab.open("example=whole-episode&panels=frontier,policy");
  await expect(lab.panel("frontier")).toContainText(/to 91\.34, and the mean from 58\.38/);
  await lab.type("α", 0.5);
  await expect(lab.panel("frontier")).toContainText("to 82.74,");
  await lab.idle();
  await lab.panel("frontier").getByRole("application").press("ArrowLeft");
  await expect(chosen(lab, "Objective")).toHaveText("Mean-CVaR");
  const points = (await dataOf(lab, "Frontier")).filter(([name]) => name === "frontier");
  const mean = Number(Number(points.at(-2)[2]).toPrecision(4));
  await expect(lab.figure(`${WHOLE}: mean`)).toHaveText(String(mean));
  await expect(lab.panel("frontier")).toContainText(`these ${points.length} plans`);
  for (const [, , mean] of points.slice(0, -1).reverse()) {
    await expect(lab.figure("Chosen plan: mean")).toHaveText(
      String(Number(Number(mean).toPrecision(4))),
    );
    await lab.panel("frontier").getByRole("application").press("ArrowLeft");
  }
});

test("every view works on the total, or says calmly what it needs", async ({ lab, page }) => {
  await lab.openAll("bandit");
  await toWhole(lab);
  for (const kind of ["CVaR", "Entropic", "Semideviation", "Worst case", "VaR", "Spectral"]) {
    await lab.choose("Objective", kind);
    await lab.idle();
    await expect(page.locator(".error"), kind).toHaveCount(0);
    if (kind === "VaR") await expect(page.locator(".notice")).toContainText("VaR moves in jumps");
  }
  await expect(lab.figure("Optimum")).toHaveText("unknown");
  const saved = scratch().write("spectral.json", JSON.stringify(await lab.experiment()));
  const [replayed] = JSON.parse(riskgrad("run", saved, "--json").stdout);
  expect([replayed.agrees, replayed.optimum]).toEqual([true, undefined]);
  await using(lab.panel("state")).click("Switch to each step");
  await expect(lab.panel("state")).toContainText("V(choose)");
  await expect(chosen(lab, "Objective")).toHaveText("Spectral");
});

test("totals with rewards at discount 1 are computed, and their optimum is offered a horizon", async ({
  lab,
}) => {
  await lab.open("example=four-by-three&panels=cost");
  await expect(lab.panel("cost")).toContainText("Computed with near totals merged");
  await toWhole(lab);
  await expect(lab.panel("cost")).toContainText("needs a horizon or a discount");
  await lab.click("Stop after 100 steps");
  await expect(lab.panel("cost")).toContainText("Best both ways");
});

test("an optimum far below the largest total is still found to three digits", async ({ lab }) => {
  await lab.open("example=cliffwalk&panels=policy");
  await toWhole(lab);
  // The safe path has 15 moves of cost 1, at a discount of 0.99.
  const safe = (1 - 0.99 ** 15) / 0.01;
  await expect(lab.figure(`${WHOLE}: whole episode`)).toHaveText(safe.toFixed(2));
});

test("lessons keep the numbers that their links had", async ({ lab, page }) => {
  await lab.open("lesson=3");
  await expect(page.locator("h1")).toHaveText("Two minima and a plateau");
  await page.getByRole("link", { name: "The whole episode" }).click();
  await expect(page.locator(".onward a").first()).toContainText("Nested risk");
});
