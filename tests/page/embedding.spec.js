import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { fixture, fixturePath, riskgrad, root, scratch } from "../api/common.js";
import { expect, test, using } from "./lab.js";

const SCRIPT = '<script src="/course/dist/riskgrad-embed.js"></script>';
const ELEMENT = '<riskgrad-lab example="bandit"></riskgrad-lab>';

async function expectDescent(lab) {
  await lab.click("Play");
  await expect(lab.field("θ")).toHaveValue("0");
}

function expectAssignment(file) {
  expect(riskgrad("run", fixturePath("experiment-1.json"), "--against", file).status).toBe(0);
}

test("the dialog's file works offline and keeps its locks", async ({ lab, page, context }) => {
  await lab.open();
  await lab.pick("Export", "Embed");
  await page.getByLabel("the objective").check();
  await lab.click("One HTML file");
  const file = scratch().write(
    "view.html",
    await lab.download(() => lab.click("Download the file")),
  );
  await context.setOffline(true);
  await page.goto(pathToFileURL(file).href);
  await expectDescent(lab);
  await expect(lab.field("α")).toBeDisabled();
  await expect(page.getByText("objective locked")).toBeVisible();
  expectAssignment(file);
  for (const fragment of ["present", "theme=dark"]) {
    const tab = await context.newPage();
    await tab.goto(`${pathToFileURL(file).href}#${fragment}`);
    await expect(using(tab).field("α")).toBeDisabled();
  }
});

for (const way of ["iframe", "Element"]) {
  test(`the dialog's ${way} snippet works on another origin`, async ({ lab, page, host }) => {
    await page.goto(`${await host()}/course/dist/index.html`);
    await lab.pick("Export", "Embed");
    await lab.click(way);
    const snippet = await lab.field("Snippet").inputValue();
    expectAssignment(scratch().write("assignment.txt", snippet));
    await page.goto(await host(snippet));
    await expectDescent(way === "iframe" ? using(page.frameLocator("iframe"), page) : lab);
  });
}

test("a sandbox gets what still works", async ({ page, host }) => {
  const source = `${await host()}/course/dist/riskgrad.html`;
  await page.goto(
    await host(
      `<iframe sandbox="allow-scripts" src="${source}" width="1300" height="850"></iframe>`,
    ),
  );
  const frame = page.frameLocator("iframe");
  const lab = using(frame, page);
  await expectDescent(lab);
  await expect(frame.locator(".notice")).toContainText("storage is blocked");
  await lab.pick("Export", "Model as CSV");
  await expect(lab.field("Contents")).toHaveValue(/from,action,to/);
});

test("a file that a sandbox drops is shown, whatever else the sandbox allows", async ({
  lab,
  page,
  host,
}) => {
  const source = `${await host()}/course/dist/riskgrad.html`;
  await page.goto(
    await host(
      `<iframe sandbox="allow-scripts allow-same-origin" src="${source}" width="1300" height="850"></iframe>`,
    ),
  );
  const framed = using(page.frameLocator("iframe"), page);
  await framed.pick("Export", "Experiment");
  await expect(framed.field("Contents")).toHaveValue(/riskgrad-experiment/);

  const policy = { "content-security-policy": "sandbox allow-scripts" };
  await page.goto(await host('<body><script src="/course/dist/riskgrad-lab.js"></script>', policy));
  await lab.pick("Export", "Experiment");
  await expect(lab.field("Contents")).toHaveValue(/riskgrad-experiment/);
});

test("the dialog hands out what its preview shows, and never a faulty model", async ({
  lab,
  page,
}) => {
  await lab.open();
  await lab.pick("Export", "Embed");
  const preview = using(page.getByRole("region", { name: "Preview" }), page);
  await preview.type("α", 0.7);
  const file = scratch().write("snippet.txt", await lab.field("Snippet").inputValue());
  expect(JSON.parse(riskgrad("run", file, "--json").stdout)[0].objective.alpha).toBe(0.7);
  await preview.click("Table");
  await preview.type("Probability, row 1", 0.5);
  await expect(lab.field("Snippet")).toHaveCount(0);
  await lab.click("Close");
  await lab.click("Table");
  await lab.type("Probability, row 1", 0.5);
  await lab.click("Export");
  await expect(page.locator(".item", { hasText: "Embed" })).toBeDisabled();
});

test("where workers are forbidden the lab says so and runs", async ({ lab, page, host }) => {
  const policy = "script-src 'self' 'wasm-unsafe-eval'; worker-src 'none'; style-src 'self'";
  await page.goto(await host(SCRIPT + ELEMENT, { "content-security-policy": policy }));
  await expectDescent(lab);
  await expect(page.locator(".notice")).toContainText(/worker/i);
});

test("in a reveal.js deck the lab keeps its keys and its scale", async ({ lab, page, host }) => {
  const reveal = "/course/node_modules/reveal.js/dist/reveal";
  await page.goto(
    await host(`<link rel="stylesheet" href="${reveal}.css"><script src="${reveal}.js"></script>${SCRIPT}
      <div class="reveal"><div class="slides"><section>Title</section><section>${ELEMENT}</section><section>End</section></div></div>
      <script>Reveal.initialize({ transition: "none" })</script>`),
  );
  await page.waitForFunction(() => Reveal.isReady());
  await page.keyboard.press("ArrowRight");
  await page.getByRole("slider", { name: /Landscape/ }).press("ArrowRight");
  await expect(lab.field("θ")).toHaveValue("0.56");
  expect(await page.evaluate(() => Reveal.getIndices().h)).toBe(1);
  await page.mouse.click(...(await lab.spot("landscape", 0.5, 0.5)));
  expect(Number(await lab.field("θ").inputValue())).toBeCloseTo(0.5, 1);
  await expectDescent(lab);
});

test("the element keeps to itself, follows the theme and reports changes", async ({
  lab,
  page,
  host,
}) => {
  await page.goto(
    await host(`<style>body { color: red; font: italic 40px serif } button { display: none }</style>${SCRIPT}
      <div style="width: 400px">${ELEMENT}</div><p class="button panel">Host</p>
      <script>addEventListener("change", (event) => (window.heard = event.detail))</script>`),
  );
  await expectDescent(lab);
  await expect(lab.panel("landscape")).toHaveCSS("font-style", "normal");
  await expect(page.getByText("Host")).toHaveCSS("border-top-width", "0px");
  expect((await lab.panel("landscape").boundingBox()).width).toBeLessThanOrEqual(400);
  await expect.poll(() => page.evaluate(() => window.heard?.value)).toBeCloseTo(0.45, 9);
  await expect(lab.panel("landscape")).toHaveCSS("background-color", "rgb(255, 255, 255)");
  await page.evaluate(() => (document.body.style.cssText = "color: #eee; background: #111"));
  await expect(lab.panel("landscape")).not.toHaveCSS("background-color", "rgb(255, 255, 255)");
});

test("the element's experiment can be set, before its script and while it runs", async ({
  lab,
  page,
  host,
}) => {
  const early = `<script>document.querySelector("riskgrad-lab").experiment = ${fixture("experiment-1.json")}</script>`;
  await page.goto(
    await host(`<riskgrad-lab panels="landscape"></riskgrad-lab>${early}${SCRIPT}
      <script>window.heard = []; addEventListener("change", ({ detail }) => heard.push(detail.policy[0]))</script>`),
  );
  await lab.idle();
  const [element, workers] = [page.locator("riskgrad-lab"), page.workers()];
  const opened = JSON.parse(await element.evaluate((lab) => lab.experiment));
  expect(opened.model).toEqual({ ...JSON.parse(fixture("experiment-1.json")).model, version: 3 });

  const set = (given) =>
    element.evaluate((lab, given) => Reflect.set(lab, "experiment", given), given);
  await set(null);
  await expect(lab.field("θ")).toHaveValue("0.55");
  const bandit = JSON.parse(await element.evaluate((lab) => lab.experiment));
  bandit.runs = [
    { ...bandit.runs[0], result: undefined, policy: bandit.runs[0].policy.with(0, [0.25, 0.75]) },
  ];
  await set(bandit);
  await expect(lab.field("θ")).toHaveValue("0.25");
  await set("{");
  await expect(page.getByText("The experiment was not opened")).toBeVisible();
  await expect(lab.field("θ")).toHaveValue("0.25");
  expect(page.workers()).toEqual(expect.arrayContaining(workers));

  await lab.type("θ", 0.5);
  await expect.poll(() => page.evaluate(() => window.heard)).toEqual([[0.5, 0.5]]);
  await element.evaluate((lab) => document.body.append(lab));
  await expect(lab.field("θ")).toHaveValue("0.5");
});

test("ten elements start when seen, share nothing and free their workers", async ({
  page,
  host,
}) => {
  await page.goto(await host(SCRIPT + ELEMENT.repeat(10)));
  const labs = (await page.locator("riskgrad-lab").all()).map((element) => using(element, page));
  await expectDescent(labs[0]);
  await expect(labs[9].panel("landscape")).toHaveCount(0);
  for (const [at, lab] of labs.entries()) {
    await page.locator("riskgrad-lab").nth(at).scrollIntoViewIfNeeded();
    await expect(lab.field("θ")).toHaveValue(at ? "0.55" : "0");
  }
  await page.evaluate(() => document.body.replaceChildren());
  await expect.poll(() => page.workers().length).toBe(0);
});

test("a wrong attribute is named", async ({ page, host }) => {
  await page.goto(await host(`${SCRIPT}<riskgrad-lab panels="landscap"></riskgrad-lab>`));
  await expect(page.getByRole("alert")).toContainText("landscap");
});

test("the element works on a page that declares no charset", async ({ lab, page, host }) => {
  // A browser reads such a page, and so its scripts, as Windows-1252.
  const code = readFileSync(join(root, "dist", "riskgrad-embed.js"));
  const script = await host("", { "content-type": "text/javascript" }, code);
  await page.goto(await host("", {}, `<script src="${script}"></script>${ELEMENT}`));
  expect(await page.evaluate(() => document.characterSet)).not.toBe("UTF-8");
  await expectDescent(lab);
});

test("in a frame taller than the window, Share opens where the reader is", async ({
  page,
  host,
}) => {
  const source = `${await host()}/course/dist/riskgrad.html`;
  await page.goto(await host(`<iframe src="${source}" width="1300" height="3000"></iframe>`));
  const frame = page.frameLocator("iframe");
  await using(frame, page).click("Share");
  await expect(frame.getByRole("dialog")).toBeInViewport({ ratio: 1 });
  expect(await page.evaluate("scrollY")).toBe(0);
});
