// Firefox and WebKit, driven through WebDriver, since Playwright drives only its own builds of them.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Builder, By, Key } from "selenium-webdriver";
import firefox from "selenium-webdriver/firefox.js";
import remote from "selenium-webdriver/remote/index.js";
import { findFirefox } from "../../scripts/setup.js";
import { which } from "../../scripts/shell.js";

const PATIENCE = 30_000;

/** Each gives its driver's program, and what to ask that driver for. */
const BROWSERS = {
  Firefox: () => [
    new firefox.ServiceBuilder(which("geckodriver")).build(),
    new firefox.Options().setBinary(findFirefox()).addArguments("-headless"),
  ],
  WebKit: () => {
    const port = import("selenium-webdriver/net/portprober.js").then((it) => it.findFreePort());
    const args = port.then((number) => [`--port=${number}`]);
    return [
      new remote.DriverService(which("WebKitWebDriver"), { loopback: true, port, args }),
      { browserName: "MiniBrowser" },
    ];
  },
};

/** Runs `use` in a new browser with empty storage. */
export async function withBrowser(name, use) {
  const [service, capabilities] = BROWSERS[name]();
  // A driver whose browser has died never answers. Ending it turns that into a failure.
  const watchdog = setTimeout(() => service.kill(), 6 * PATIENCE);
  try {
    const address = await service.start();
    const driver = await new Builder()
      .disableEnvironmentOverrides()
      .usingServer(address)
      .withCapabilities(capabilities)
      .build();
    try {
      await driver.manage().window().setRect({ width: 1440, height: 1100 });
      await use(using(driver), driver);
    } finally {
      await driver.quit();
    }
  } finally {
    clearTimeout(watchdog);
    await service.kill();
  }
}

/** Tries until nothing is thrown, because the page answers in its own time. */
async function eventually(attempt) {
  for (const deadline = Date.now() + PATIENCE; ; await sleep(100)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** Runs in the page. Finds what is shown, by its label or its text, in the element if there is one. */
function findShown(selector, name) {
  const scope = document.querySelector("riskgrad-lab")?.shadowRoot ?? document;
  const names = (it) => [it.getAttribute("aria-label"), (it.labels?.[0] ?? it).textContent.trim()];
  return [...scope.querySelectorAll(selector)].find(
    (it) =>
      it.getClientRects().length > 0 &&
      (!name ||
        names(it).some((at) => at === name || (it.matches(".item") && at?.startsWith(name)))),
  );
}

/** What a reader does with a lab, with a real pointer and real keys. */
function using(driver) {
  const find = (selector, name) =>
    eventually(async () => {
      const found = await driver.executeScript(findShown, selector, name);
      return found ?? assert.fail(`there is no ${selector} ${name ?? ""}`);
    });
  const pointAt = ([x, y]) => driver.actions().move({ x, y, duration: 0 });
  // A menu is placed a moment after it opens, so this waits until the pointer would hit its target.
  const clickOn = async (target) => {
    const element = await target;
    const isAt = (it, spot) => it.contains(it.getRootNode().elementFromPoint(...spot));
    const reach = async () => {
      await driver.executeAsyncScript((done) => requestAnimationFrame(() => setTimeout(done)));
      const spot = await lab.spot(element);
      assert.ok(await driver.executeScript(isAt, element, spot), `it cannot be reached at ${spot}`);
      return spot;
    };
    await lab.clickAt(await eventually(reach));
  };
  const lab = {
    find,
    field: (name) => find("input, select, textarea", name),
    /** The point at these shares of an element. */
    spot: async (element, across = 0.5, down = 0.5) =>
      driver.executeScript(
        (it, across, down) => {
          it.scrollIntoView({ block: "nearest" });
          const { x, y, width, height } = it.getBoundingClientRect();
          return [x + across * width, y + down * height].map(Math.round);
        },
        await element,
        across,
        down,
      ),
    stage: (panel) => find(`[data-panel="${panel}"] .stage`),
    clickAt: (spot) => pointAt(spot).press().release().perform(),
    doubleClickAt: (spot) => pointAt(spot).press().release().press().release().perform(),
    drag: (from, [x, y]) => pointAt(from).press().move({ x, y, duration: 200 }).release().perform(),
    click: (name) => clickOn(find("button", name)),
    async pick(menu, item) {
      await lab.click(menu);
      await clickOn(find(".item", item));
    },
    /** Replaces a field's text, and leaves the cursor in it. */
    async fill(name, text) {
      const field = await lab.field(name);
      await clickOn(field);
      await driver.executeScript((it) => it.select(), field);
      await lab.press(text);
    },
    press: (keys) => driver.actions().sendKeys(keys).perform(),
    type: (name, text) => lab.fill(name, text + Key.ENTER),
    expectValue: (name, value) =>
      eventually(async () =>
        assert.equal(await (await lab.field(name)).getProperty("value"), value, name),
      ),
    expectFigure: (name, text) =>
      eventually(async () =>
        assert.equal(await (await find("output", name)).getProperty("textContent"), text, name),
      ),
    expectCount: (selector, count) =>
      eventually(async () =>
        assert.equal((await driver.findElements(By.css(selector))).length, count, selector),
      ),
    async open(address) {
      await driver.get(address);
      await find("[data-panel]");
      await lab.expectCount('[aria-busy="true"]', 0);
    },
  };
  return lab;
}
