import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { inflateRawSync } from "node:zlib";
import { test as base, expect } from "@playwright/test";
import sirv from "sirv";
import { root } from "../api/common.js";

export { expect };
export const LAB = pathToFileURL(join(root, "dist", "riskgrad.html")).href;
const PREAMBLE = '<!doctype html><html lang="en"><meta charset="utf-8"><title>Notes</title>';

/** What a reader does with a lab, which is in a page, a frame or an element. */
export function using(scope, page = scope) {
  const lab = {
    field: (name) =>
      scope.getByLabel(name, { exact: true }).and(scope.locator("input, select, textarea")),
    button: (name) => scope.getByRole("button", { name, exact: true }),
    panel: (id) => scope.locator(`[data-panel="${id}"]`),
    figure: (name) => scope.locator(`output[aria-label="${name}"]`).first(),
    click: (name) => lab.button(name).click(),
    choose: (name, label) => lab.field(name).selectOption({ label }),
    async pick(menu, item) {
      await lab.click(menu);
      await scope.locator(".item", { hasText: item }).first().click();
    },
    /** Opens an example from the gallery. */
    async example(label) {
      await scope.getByRole("link", { name: "Examples", exact: true }).click();
      await scope.locator(".gallery a", { has: scope.getByText(label, { exact: true }) }).click();
      await lab.idle();
    },
    /** Turns to the run. */
    run: () => lab.choose("Showing", "This run"),
    /** Opens the views with these titles, from the menu or by a tab. */
    async show(...titles) {
      for (const title of titles) {
        await lab.idle();
        const tab = scope.locator(".button.tab", { hasText: new RegExp(`^${title}$`) }).last();
        if ((await tab.count()) === 0) {
          await lab.click("Add a view");
          await scope
            .locator(".add .item", { hasText: new RegExp(`^${title}|Also:.* ${title}[,.]`) })
            .click();
        }
        if ((await tab.count()) > 0) await tab.click();
      }
    },
    /** The id of every view, from the error that lists them. */
    async viewIds() {
      await lab.open("panels=none");
      return /choose from (.*)/.exec(await scope.getByRole("alert").textContent())[1].split(", ");
    },
    /** Opens an example with every view at once. */
    openAll: async (example) => lab.open(`example=${example}&panels=${await lab.viewIds()}`),
    async type(name, text) {
      await lab.field(name).fill(String(text));
      await lab.field(name).press("Enter");
    },
    async idle() {
      await expect(scope.locator("[data-panel]").first()).toBeVisible();
      await expect(scope.locator('[aria-busy="true"]')).toHaveCount(0);
    },
    async open(fragment = "") {
      await page.goto(`${LAB}#${fragment}`);
      await lab.idle();
    },
    /** The point at these shares of a panel's drawing. */
    async spot(id, across, down) {
      const stage = lab.panel(id).locator(".stage").first();
      await stage.scrollIntoViewIfNeeded();
      const { x, y, width, height } = await stage.boundingBox();
      return [x + across * width, y + down * height];
    },
    async drag(from, to) {
      await page.mouse.move(...from);
      await page.mouse.down();
      await page.mouse.move(...to, { steps: 5 });
      await page.mouse.up();
    },
    /** Moves a finger from a point, by this much for each of ten steps. */
    async touch([x, y], right, down) {
      const session = await page.context().newCDPSession(page);
      const send = (type, ...touchPoints) =>
        session.send("Input.dispatchTouchEvent", { type, touchPoints });
      await send("touchStart", { x, y });
      for (let step = 1; step <= 10; step++)
        await send("touchMove", { x: x + right * step, y: y + down * step });
      await send("touchEnd");
      await lab.idle();
    },
    async experiment() {
      const packed = (await lab.link()).split("#experiment=")[1];
      return JSON.parse(inflateRawSync(Buffer.from(packed, "base64url")));
    },
    import: (name, contents) =>
      lab
        .field("File to import")
        .setInputFiles({ name, mimeType: "", buffer: Buffer.from(contents) }),
    /** Leaves the step of choosing columns, with this discount. */
    async confirm(discount = 0.9) {
      await scope.getByRole("dialog").getByLabel("Discount").fill(String(discount));
      await scope.getByRole("dialog").locator('[type="submit"]').click();
    },
    /** Imports a file that has no discount, with its columns as they are recognised. */
    async importTable(name, contents) {
      await lab.import(name, contents);
      await lab.confirm();
    },
    async download(act) {
      const [download] = await Promise.all([page.waitForEvent("download"), act()]);
      return readFileSync(await download.path());
    },
    exported: async (item, menu = "Export") =>
      String(await lab.download(() => lab.pick(menu, item))),
    async link() {
      await lab.click("Share");
      const link = await lab.field("Link").inputValue();
      await lab.click("Close");
      return link;
    },
  };
  return lab;
}

export const test = base.extend({
  // Every test fails on an exception in the page, and on a request that leaves the machine.
  context: async ({ context }, use) => {
    const faults = [];
    context.on("weberror", (error) => faults.push(error.error().stack));
    context.on("console", (message) => {
      if (/^\w*Error/.test(message.text())) faults.push(message.text());
    });
    context.on("request", (request) => {
      if (!/^(file:|blob:|data:|http:\/\/127\.0\.0\.1:)/.test(request.url()))
        faults.push(request.url());
    });
    await use(context);
    expect(faults).toEqual([]);
  },
  lab: ({ page }, use) => use(using(page)),
  /** Serves a page of `html`, or else just `body`, at the address that it returns, with the project's files under /course/. */
  host: async ({ context: _ }, use) => {
    const servers = [];
    const files = sirv(root, { dev: true });
    await use(async (html = "", headers = {}, body = PREAMBLE + html) => {
      const server = createServer((request, response) => {
        if (request.url.startsWith("/course/"))
          return files(Object.assign(request, { url: request.url.slice(7) }), response);
        response.writeHead(200, { "content-type": "text/html", ...headers });
        response.end(body);
      });
      servers.push(server);
      await once(server.listen(0, "127.0.0.1"), "listening");
      return `http://127.0.0.1:${server.address().port}`;
    });
    for (const server of servers) server.close().closeAllConnections();
  },
});
