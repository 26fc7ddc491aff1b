import { readFileSync } from "node:fs";
import { join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { root } from "../api/common.js";
import { findCollisions, watchInk } from "./ink.js";
import { expect, test } from "./lab.js";

// Every example has a story, also those that the gallery leaves out.
const stories = readFileSync(join(root, "www", "experiment", "stories.ts"), "utf8");
const EXAMPLES = [...stories.matchAll(/^ {2}"?([a-z][\w-]*)"?: story\(/gm)].map(([, name]) => name);
const LINED = ["model", "landscape"];

async function collisions(page, lab) {
  await lab.idle();
  // A heavy drawing may wait for a few frames.
  await page.waitForTimeout(200);
  await lab.idle();
  return page.evaluate(findCollisions, LINED);
}

async function atBothWidths(page, lab) {
  const found = [];
  for (const width of [1440, 360]) {
    await page.setViewportSize({ width, height: 900 });
    found.push(...(await collisions(page, lab)).map((fault) => `${width} px, ${fault}`));
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  }
  return found;
}

test.beforeEach(({ page }) => page.addInitScript(watchInk));

test("the list of examples is found, and so is a label that covers another", async ({
  lab,
  page,
}) => {
  expect(EXAMPLES.length).toBeGreaterThan(28);
  await lab.open();
  await collisions(page, lab);
  await page.evaluate(() => {
    const context = document.querySelector('[data-panel="progress"] canvas').getContext("2d");
    for (const text of ["one", "two"]) context.fillText(text, 200, 8);
  });
  expect(await page.evaluate(findCollisions, [])).toContain("progress: “two” covers “one”");
});

for (const example of EXAMPLES) {
  test(`no label of ${example} covers another, an arrow or the path`, async ({ lab, page }) => {
    await lab.open(`example=${example}`);
    await expect(page.locator(".story")).toBeVisible();
    expect(await atBothWidths(page, lab)).toEqual([]);
  });
}

for (const example of ["machine", "two-roads"]) {
  test(`every view of ${example} is accessible, and clear on screen and in its file`, async ({
    lab,
    page,
  }) => {
    test.slow();
    await lab.openAll(example);
    await lab.idle();
    for (const menu of await page.locator("figcaption > button").all()) {
      await menu.click();
      await page.locator(".item", { hasText: "PNG" }).click();
    }
    expect(await page.evaluate("exported.length")).toBeGreaterThan(10);
    const { violations } = await new AxeBuilder({ page }).analyze();
    const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
    expect(serious.map(({ id, nodes }) => [id, nodes[0].html])).toEqual([]);
    expect(await atBothWidths(page, lab)).toEqual([]);
  });
}

for (const example of ["inventory", "frozen-lake"]) {
  test(`the graph of ${example} is clear`, async ({ lab, page }) => {
    await lab.open(`example=${example}`);
    await lab.click("Graph");
    expect(await atBothWidths(page, lab)).toEqual([]);
  });
}
