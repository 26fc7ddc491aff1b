// No work is lost to a reload, a link, an undo or another tab.

import { pathToFileURL } from "node:url";
import { init, Model } from "../../dist/riskgrad.js";
import { riskgrad, scratch } from "../api/common.js";
import { expect, LAB, test, using } from "./lab.js";

/** The α of each autosave, found by opening each from the list in a tab of its own. */
async function savedAlphas(context) {
  const tab = await context.newPage();
  const lab = using(tab);
  await lab.open();
  const alphas = [];
  for (let at = 0, count = 1; at < count; at++) {
    await lab.pick("Open", "Autosaved work");
    const rows = tab.getByRole("dialog").locator(".row");
    await expect(rows.first()).toBeVisible();
    count = await rows.count();
    const before = await tab.evaluate("history.state.work");
    await rows.nth(at).getByRole("button").first().click();
    await expect.poll(() => tab.evaluate("history.state.work")).not.toBe(before);
    alphas.push(await lab.field("α").inputValue());
  }
  await tab.close();
  return alphas.sort();
}

test("work survives a visit to the lessons and a reload, and a new tab offers it", async ({
  lab,
  page,
  context,
}) => {
  await lab.open();
  await lab.type("α", 0.31);
  await page.getByRole("link", { name: "Lessons" }).click();
  await page.reload();
  await page.getByRole("link", { name: "Lab", exact: true }).click();
  await expect(lab.field("α")).toHaveValue("0.31");
  const second = using(await context.newPage());
  await second.open();
  await second.click("Open it");
  await expect(second.field("α")).toHaveValue("0.31");
});

test("typed text, the theme, the sweep's range and the checker's text survive a reload", async ({
  lab,
  page,
}) => {
  await lab.open();
  await lab.click("Appearance");
  await page.getByLabel("Dark colours").check();
  await lab.show("Sweep", "Gradient checker");
  await lab.type("Sweep to", 0.7);
  await lab.field("Your gradient").fill("[[1, -1]]");
  await lab.field("α").fill("0.123");
  await page.reload();
  await expect(lab.field("α")).toHaveValue("0.123");
  await expect(page.locator(".page")).toHaveCSS("color-scheme", "dark");
  await expect(lab.field("Sweep to")).toHaveValue("0.7");
  await expect(lab.field("Your gradient")).toHaveValue("[[1, -1]]");
});

for (const [where, html] of [
  [
    "an iframe",
    (base) =>
      `<iframe src="${base}/riskgrad.html#example=bandit&panels=landscape" width="900" height="600"></iframe>`,
  ],
  [
    "the element",
    (base) =>
      `<script src="${base}/riskgrad-embed.js"></script><riskgrad-lab example="bandit"></riskgrad-lab>`,
  ],
]) {
  test(`a reader's work in ${where} survives a reload, until they start over`, async ({
    page,
    host,
  }) => {
    await page.goto(await host(html(`${await host()}/course/dist`)));
    const lab = using(where === "an iframe" ? page.frameLocator("iframe") : page, page);
    await lab.type("θ", 0.8);
    await page.reload();
    await expect(lab.field("θ")).toHaveValue("0.8");
    await lab.click("Start over");
    await page.reload();
    await expect(lab.field("θ")).toHaveValue("0.55");
  });
}

test("a reader's work in the offline file survives a reload", async ({ lab, page }) => {
  await lab.open();
  await lab.pick("Export", "Embed");
  await lab.click("One HTML file");
  const file = scratch().write(
    "view.html",
    await lab.download(() => lab.click("Download the file")),
  );
  await page.goto(pathToFileURL(file).href);
  await lab.type("θ", 0.8);
  await page.reload();
  await expect(lab.field("θ")).toHaveValue("0.8");
});

test("a student's work in a lesson survives a link within it, and a reload", async ({
  lab,
  page,
}) => {
  const source = `# Mine

[To the exercise](#exercise)

\`\`\`experiment
{ "example": "bandit", "view": { "panels": ["landscape"] } }
\`\`\`

\`\`\`exercise
Type the value.

answer: value ± 0.01 | Read it off.
\`\`\`
`;
  const file = scratch().write("mine.md", source);
  riskgrad("lesson", file);
  await page.goto(pathToFileURL(file.replace(".md", ".html")).href);
  await lab.type("θ", 0.8);
  await lab.field("Your answer").fill("0.47");
  await page.getByRole("link", { name: "To the exercise" }).click();
  await expect(lab.field("θ")).toHaveValue("0.8");
  await page.reload();
  await expect(lab.field("θ")).toHaveValue("0.8");
  await expect(lab.field("Your answer")).toHaveValue("0.47");
});

test("no link, tab or undo overwrites work, and opening makes no copy", async ({
  lab,
  page,
  context,
}) => {
  await lab.open();
  await lab.type("α", 0.31);
  const second = await context.newPage();
  await second.goto(LAB);
  await using(second).type("α", 0.32);
  await second.close({ runBeforeUnload: true });
  await lab.open("example=machine");
  await expect(lab.panel("model")).toContainText("Machine");
  await lab.type("α", 0.33);
  await lab.pick("Open", "Blank graph");
  await lab.choose("Objective", "CVaR");
  await lab.type("α", 0.34);
  await page.reload();
  await expect(lab.field("α")).toHaveValue("0.34");
  for (const _ of [1, 2])
    expect(await savedAlphas(context)).toEqual(["0.31", "0.32", "0.33", "0.34"]);
});

test("undo past New leaves the later work saved", async ({ lab, page, context }) => {
  await lab.open();
  await lab.type("α", 0.31);
  await lab.pick("Open", "Blank graph");
  await lab.choose("Objective", "CVaR");
  await lab.type("α", 0.32);
  await lab.type("α", 0.33);
  await lab.example("Machine replacement");
  await lab.type("α", 0.34);
  for (const _ of Array(6)) await lab.click("Undo");
  await expect(lab.field("α")).toHaveValue("0.31");
  await lab.type("α", 0.35);
  await page.reload();
  expect(await savedAlphas(context)).toEqual(["0.33", "0.34", "0.35"]);
});

test("deleting an autosave can be undone", async ({ lab, context }) => {
  await lab.open();
  await lab.type("α", 0.31);
  await lab.pick("Open", "Autosaved work");
  await lab.click("Delete Two-armed bandit");
  await lab.click("Undo deleting Two-armed bandit");
  await expect(lab.button("Delete Two-armed bandit")).toBeVisible();
  expect(await savedAlphas(context)).toEqual(["0.31"]);
});

test("Back from a link returns to one's own work, and Forward to the link's", async ({
  lab,
  page,
}) => {
  await lab.open();
  await lab.type("α", 0.31);
  await lab.open("example=machine");
  await expect(lab.panel("model")).toContainText("Machine");
  await lab.type("α", 0.32);
  await page.reload();
  await lab.idle();
  await page.goBack();
  await expect(lab.panel("model")).toContainText("bandit");
  await expect(lab.field("α")).toHaveValue("0.31");
  await page.goForward();
  await expect(lab.field("α")).toHaveValue("0.32");
});

test("a model of 100,000 outcomes is autosaved", async ({ lab, page }) => {
  await init();
  const model = Model.example("garnet", { states: 2000, actions: 5, branching: 10, seed: 1 });
  await lab.open();
  await lab.importTable("large.csv", model.toCSV());
  await expect(lab.panel("model")).toContainText("large.csv");
  await lab.choose("Objective", "CVaR");
  await lab.type("α", 0.31);
  await page.reload();
  await expect(lab.panel("model")).toContainText("large.csv");
  await expect(lab.field("α")).toHaveValue("0.31");
});

test("with storage full the lab says so and works on", async ({ lab, page }) => {
  await page.addInitScript(() => {
    Storage.prototype.setItem = IDBObjectStore.prototype.put = () => {
      throw new DOMException("", "QuotaExceededError");
    };
  });
  await lab.open();
  await lab.type("α", 1);
  await expect(page.locator(".notice")).toContainText("storage is full");
  await expect(lab.figure("Optimum")).toHaveText("0.18");
});
