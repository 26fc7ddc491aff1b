import { expect, test } from "./lab.js";

test("rewards turn every number and word, and are kept in a link", async ({ lab, page }) => {
  await lab.open();
  await lab.choose("Numbers are", "reward");
  await expect(lab.figure("Optimum")).toHaveText("−0.36");
  await expect(lab.panel("landscape")).toContainText("2 maxima");
  for (const view of [
    "Policy",
    "State",
    "Distribution",
    "Bellman iteration",
    "Traps",
    "Total reward",
  ]) {
    await lab.show(view);
    await lab.idle();
    await expect(page.locator(".panels")).not.toContainText(/\bcosts?\b|descent|minim/i);
  }
  const figure = await lab.exported("Figure as SVG", "Export Landscape");
  expect(figure).toContain(">−0.36<");
  expect(figure).not.toContain(">0.36<");
  expect(await lab.exported("Data as CSV", "Export Progress")).toMatch(/optimum,,-0\.3[56]/);

  await page.goto(await lab.link());
  await page.reload();
  await expect(lab.figure("Optimum")).toHaveText("−0.36");
});

test("a typed reward is saved as a cost, and undo leaves the switch alone", async ({ lab }) => {
  await lab.open();
  await lab.click("Table");
  await lab.click("States");
  await lab.type("Cost of choose", 1);
  await lab.choose("Numbers are", "reward");
  await expect(lab.field("Reward of choose")).toHaveValue("-1");
  await lab.type("Reward of choose", 2);
  await expect(lab.figure("Optimum")).toHaveText("1.64");
  expect((await lab.experiment()).model.stateCosts.choose).toBe(-2);
  for (const _ of [1, 2]) await lab.click("Undo");
  await expect(lab.figure("Optimum")).toHaveText("−0.36");
});
