import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parse } from "acorn";
import { riskgrad, root, scratch } from "../api/common.js";
import { expect, LAB, test } from "./lab.js";

const read = (...path) => readFileSync(join(root, ...path), "utf8");
/** The README states the versions, and every sentence must give the same ones. */
const [VERSIONS] = /Chrome or Edge \d+, Firefox \d+, Safari \d+ or later/.exec(read("README.md"));
const ELEMENTS = `<script src="/course/dist/riskgrad-embed.js"></script>
<riskgrad-lab example="bandit"></riskgrad-lab><riskgrad-lab example="machine"></riskgrad-lab>`;
const STRICT = { "content-security-policy": "script-src 'self'; style-src 'self'" };

for (const [feature, removal] of Object.entries({
  "URL.canParse": "delete URL.canParse",
  popover: "delete HTMLElement.prototype.popover",
  adoptedStyleSheets: "delete Document.prototype.adoptedStyleSheets",
  toSorted: "delete Array.prototype.toSorted",
  "color-mix": "CSS.supports = (_, value) => !/color-mix/.test(value)",
  "container queries": "CSS.supports = (name) => name !== 'container-type'",
  SIMD: "WebAssembly.validate = () => false",
  WebAssembly: "delete window.WebAssembly",
})) {
  test(`without ${feature}, a sentence takes the lab's place`, async ({ page, host }) => {
    await page.addInitScript(removal);
    const server = await host(ELEMENTS, STRICT);
    for (const [address, count] of [
      [LAB, 1],
      [`${server}/course/dist/index.html`, 1],
      [server, 2],
    ]) {
      await page.goto(address);
      await expect(page.getByRole("alert")).toHaveText(Array(count).fill(new RegExp(VERSIONS)));
      await expect(page.getByRole("alert").last()).toBeVisible();
      await expect(page.locator("[data-panel]")).toHaveCount(0);
    }
  });
}

test("a built lesson gives the sentence too", async ({ page }) => {
  const { write } = scratch();
  const source = write("notes.md", "# Notes\n\nSome words.\n");
  expect(riskgrad("lesson", source).status).toBe(0);
  await page.addInitScript("delete URL.canParse");
  await page.goto(pathToFileURL(source.replace(/md$/, "html")).href);
  await expect(page.getByRole("alert")).toContainText(VERSIONS);
});

test("a policy that forbids WebAssembly is not blamed on the browser", async ({ page, host }) => {
  await page.goto(await host(ELEMENTS, STRICT));
  await expect(page.getByRole("alert").first()).toContainText("This lab cannot start");
});

test("the scripts parse in the browsers of 2018, which have no lookbehind", () => {
  for (const name of ["riskgrad-lab.js", "riskgrad-embed.js"]) {
    const [code, onToken] = [read("dist", name), []];
    parse(code, { ecmaVersion: 2018, onToken });
    const patterns = onToken.filter(({ type }) => type.label === "regexp");
    expect(patterns.length).toBeGreaterThan(0);
    for (const { start, end } of patterns) parse(code.slice(start, end), { ecmaVersion: 2017 });
  }
});

test("the styles are written as Safari 17 reads them", () => {
  for (const name of ["riskgrad-lab.js", "riskgrad-embed.js"]) {
    const code = read("dist", name);
    const count = (pattern) => code.match(pattern)?.length ?? 0;
    expect(count(/-webkit-user-select:/g)).toBeGreaterThan(0);
    expect(count(/-webkit-user-select:/g)).toBe(count(/[^-]user-select:/g));
    // It drops the shorthand if that gives more than the line, and esbuild does not expand it.
    expect(code.match(/text-decoration: ?[\w-]+ [^;}]*/g)).toBeNull();
  }
});

test("a browser from before modules gets the sentence from the page itself", async ({ page }) => {
  const [, code] = /<script nomodule>(.*?)<\/script>/s.exec(read("dist", "riskgrad.html"));
  parse(code, { ecmaVersion: 5 });
  await page.setContent(`<body><script>${code}</script>`);
  await expect(page.getByText(VERSIONS)).toBeVisible();
});
