// What is most likely to differ between engines: pointers, focus, popovers, storage and shadow roots.

import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { Key } from "selenium-webdriver";
import sirv from "sirv";
import { root } from "../../scripts/shell.js";
import { withBrowser } from "./drivers.js";

const NOTES = `<!doctype html><meta charset="utf-8"><title>Notes</title>
<script src="riskgrad-embed.js"></script><riskgrad-lab example="bandit"></riskgrad-lab>`;
const STRICT = "script-src 'self' 'wasm-unsafe-eval'; worker-src blob:; style-src 'self'";

const files = sirv(join(root, "dist"), { dev: true });
const server = createServer((request, response) => {
  if (request.url !== "/notes") return files(request, response);
  response.writeHead(200, { "content-type": "text/html", "content-security-policy": STRICT });
  response.end(NOTES);
});
await once(server.listen(0, "127.0.0.1"), "listening");
server.unref();
after(() => server.close().closeAllConnections());
const SERVED = `http://127.0.0.1:${server.address().port}/`;
const FILE = pathToFileURL(join(root, "dist", "riskgrad.html")).href;

for (const browser of ["Firefox", "WebKit"]) {
  const skip = browser === "WebKit" && process.platform !== "linux" && "WebKitGTK needs Linux";
  const it = (name, act) => test(`${browser}: ${name}`, () => withBrowser(browser, act));

  describe(browser, { skip }, () => {
    it("dragging θ chooses the minimum that Play falls into", async (lab) => {
      await lab.open(FILE);
      const stage = lab.stage("landscape");
      await lab.drag(await lab.spot(stage), await lab.spot(stage, 0.75));
      await lab.click("Play");
      await lab.expectValue("θ", "1");
      await lab.expectFigure("Value", "0.36");
    });

    it("a menu opens, and Escape closes it", async (lab) => {
      await lab.open(FILE);
      await lab.click("Export");
      await lab.find(".item", "This run's policy as CSV");
      await lab.press(Key.ESCAPE);
      await lab.expectCount(":popover-open", 0);
    });

    it("a cost goes to the state that it was typed for", async (lab) => {
      await lab.open(FILE);
      await lab.pick("Open", "Blank graph");
      await lab.expectValue("Name of the state", "s1");
      const stage = lab.stage("model");
      // A blank graph has s1 near its left edge, half way down.
      const across = { s1: 0.15, s2: 0.7 };
      await lab.doubleClickAt(await lab.spot(stage, across.s2));
      await lab.expectValue("Name of the state", "s2");
      const select = async (name) => {
        await lab.clickAt(await lab.spot(stage, across[name]));
        await lab.expectValue("Name of the state", name);
      };
      await select("s1");
      await lab.fill("Cost of the state", "5");
      await select("s2");
      await lab.expectValue("Cost of the state", "0");
      await select("s1");
      await lab.expectValue("Cost of the state", "5");
    });

    for (const [place, address] of Object.entries({ "a file": FILE, "a server": SERVED })) {
      it(`an edit and text still being typed survive a reload from ${place}`, async (lab, driver) => {
        await lab.open(address);
        await lab.type("α", "0.3");
        await lab.expectFigure("Optimum", "0.45");
        await driver.navigate().refresh();
        await lab.expectValue("α", "0.3");
        await lab.fill("θ", "0.125");
        await driver.navigate().refresh();
        await lab.expectValue("θ", "0.125");
        await lab.expectValue("α", "0.3");
      });
    }

    it("the element runs under a strict content security policy", async (lab) => {
      await lab.open(`${SERVED}notes`);
      await lab.click("Play");
      await lab.expectValue("θ", "0");
    });
  });
}
