// The views of one state and of the sweeps, on formulas that make many states and outcomes.

import { expect, test } from "./lab.js";

/** The texts of a figure, each with its place. */
async function textsOf(lab, name) {
  const drawn = await lab.exported("Figure as SVG", `Export ${name}`);
  return [
    ...drawn.matchAll(/translate\(([-\d.]+)[ ,]([-\d.]+)\)(?![^>]*aria-hidden)[^>]*>([^<]*)</g),
  ].map(([, x, y, text]) => ({ x: Number(x), y: Number(y), text }));
}

test("the gambler's sweeps are curves over every capital", async ({ lab }) => {
  await lab.open("example=gambler");
  await lab.show("Bellman iteration");
  for (const _ of [1, 2, 3])
    await lab.panel("iteration").getByRole("button", { name: "Sweep", exact: true }).click();
  await expect(lab.figure("Sweeps")).toHaveText("3");
  await lab.idle();
  const rows = (await lab.exported("Data as CSV", "Export Bellman iteration"))
    .split("\n")
    .map((line) => line.split(","));
  // The goal pays in the first sweep, and each later one reaches one more win back.
  for (const [sweep, capital, chance] of [
    [2, 25, 0],
    [2, 50, 0.4],
    [3, 25, 0.16],
  ])
    expect(Number(rows[sweep + 1][capital + 1])).toBeCloseTo(chance, 8);
  const texts = (await textsOf(lab, "Bellman iteration")).map(({ text }) => text);
  expect(texts).toEqual(expect.arrayContaining(["capital", "100", "sweep 3", "V"]));
});

test("outcomes with long names are told apart by their values", async ({ lab, page }) => {
  await lab.open("example=secretary");
  await lab.click("Edit");
  await lab.type("Name of state variable 1", "candidates_seen_so_far");
  await lab.show("State");
  await lab.idle();
  // A wide screen has room for the whole names, so its figure keeps them.
  const wide = (await textsOf(lab, "Outcomes")).map(({ text }) => text);
  expect(wide).toContain("continue → candidates_seen_so_far=2, best=0");
  await page.setViewportSize({ width: 600, height: 900 });
  const texts = (await textsOf(lab, "Outcomes")).map(({ text }) => text);
  expect(texts).toEqual(expect.arrayContaining(["continue → 2,0", "continue → 2,1"]));
  expect(texts[0]).toMatch(/^decision → candidates_seen/);
});

test("a crowded distribution keeps its labels apart, and says what it leaves out", async ({
  lab,
}) => {
  await lab.open("example=seasonal-inventory&panels=distribution");
  // An empty shop has 31 orders, each with 16 demands.
  await expect(lab.panel("distribution")).toContainText("Not drawn: 296 lighter outcomes.");
  const factors = (await textsOf(lab, "Distribution")).filter(({ text }) => text === "×1");
  expect(factors.length).toBeGreaterThan(1);
  for (const [at, one] of factors.entries())
    for (const other of factors.slice(0, at))
      expect(Math.hypot(one.x - other.x, one.y - other.y)).toBeGreaterThan(10);
});
