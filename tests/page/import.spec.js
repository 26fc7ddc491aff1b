// The step of choosing a table's columns.

import { readFileSync } from "node:fs";
import AxeBuilder from "@axe-core/playwright";
import { init, Model } from "../../dist/riskgrad.js";
import { fixturePath } from "../api/common.js";
import { expect, test, using } from "./lab.js";

const EXPORT = `unit,week,wear,site,job,cost_usd,source,prob
7,2,1,x,mend,30,web,0.5
7,1,0,x,run,2,web,0.5
8,1,0,x,run,2,app,0.5
`;

async function meanOf(lab) {
  await init();
  return Model.fromJSON((await lab.experiment()).model).solve({ kind: "mean" }).value;
}

const paste = (target, text) =>
  target.evaluate((element, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    element.dispatchEvent(
      new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }),
    );
  }, text);

test("a raw export is opened by choosing its columns, on a phone", async ({ lab, page }) => {
  await page.setViewportSize({ width: 360, height: 700 });
  await lab.open();
  await lab.import("pumps.csv", EXPORT);
  const dialog = page.getByRole("dialog");
  const step = using(dialog, page);
  await expect(step.field("Role of cost_usd").locator(":checked")).toHaveText("Cost");
  for (const [heading, role] of [
    ["unit", "Episode"],
    ["wear", "State"],
    ["site", "State"],
    ["job", "Action"],
  ])
    await step.choose(`Role of ${heading}`, role);
  await expect(step.field("Role of week").locator(":checked")).toHaveText("Time");

  // Neither the end of an episode nor the discount has a default.
  await expect(dialog).toContainText("2 last steps have no next state");
  await step.click("Open the model");
  await dialog.getByRole("radio", { name: "It ended there" }).check();
  await expect(dialog.getByRole("status")).toHaveText(
    "A log of steps, with 3 states and 2 actions.",
  );
  await step.click("Open the model");
  await expect(step.field("Discount")).toBeFocused();
  await expect(dialog).toContainText("Give a discount");
  expect((await new AxeBuilder({ page }).include("dialog").analyze()).violations).toEqual([]);
  expect(await dialog.evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);
  await page.keyboard.type("1\n");

  await expect(lab.panel("model")).toContainText("pumps.csv");
  const { model } = await lab.experiment();
  expect([model.discount, model.start, model.startCounts]).toEqual([
    1,
    { "wear=0, site=x": 1 },
    { "wear=0, site=x": 2 },
  ]);
  expect(await meanOf(lab)).toBeCloseTo(17, 6);
});

test("a workbook asks for its sheet, and says what is wrong with one", async ({ lab, page }) => {
  await lab.open();
  await lab.import("log.xlsx", readFileSync(fixturePath("log.xlsx")));
  await page.getByRole("radio", { name: "Broken" }).check();
  await expect(page.getByRole("alert")).toContainText("#DIV/0!");
  await page.getByRole("radio", { name: "Pumps" }).check();
  await expect(lab.field("Role of episode")).toBeVisible();
  await lab.confirm(1);
  await expect(lab.panel("model")).toContainText("log.xlsx");
  expect(await meanOf(lab)).toBeCloseTo(2.617, 6);
});

test("pasted cells with headings are read as a file is, and others fill the table", async ({
  lab,
  page,
}) => {
  await lab.open();
  await lab.click("Table");
  const first = lab.field("From, row 1");
  await paste(first, "s0\ta\ts1\ns0\ta\ts2\n");
  await expect(lab.field("To, row 2")).toHaveValue("s2");
  await lab.click("Undo");
  await paste(first, "state\taction\tnext_state\tp\treward\nchoose\tgo\thome\t1\t4\n");
  await lab.click("Replace the model");
  await expect(lab.figure("Optimum")).toHaveText("−4");
  await lab.click("Undo");
  await expect(lab.figure("Optimum")).toHaveText("0.36");

  await paste(first, "state\taction\tnext_state\nchoose\tgo\thome\n");
  await expect(page.getByRole("dialog")).toContainText("no column for the cost");
});

test("a log that looks like a policy can be opened as a table", async ({ lab }) => {
  await lab.open();
  await lab.import("jobs.csv", "unit,state,job,price\n1,new,run,2\n");
  await lab.click("Open it as a table");
  await expect(lab.field("Role of price")).toBeVisible();
});
