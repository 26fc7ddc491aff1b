import { init, Model } from "../../dist/riskgrad.js";
import { expect, test, using } from "./lab.js";

/** Runs in the page: seeded edits, drags, undos and imports, with the run playing. */
async function monkey([seed, count]) {
  const random = () => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return seed / 2 ** 32;
  };
  const any = (items) => items[Math.floor(random() * items.length)];
  const find = (selector) =>
    any([...document.querySelectorAll(selector)].filter((it) => !it.disabled));
  const press = (name) =>
    [...document.querySelectorAll("button")]
      .find((it) => (it.ariaLabel ?? it.textContent) === name)
      ?.click();
  const pause = () => new Promise((resolve) => setTimeout(resolve));
  // A made-up pointer cannot be captured.
  Element.prototype.setPointerCapture = () => {};
  const acts = [
    () =>
      press(
        any(["Undo", "Undo", "Redo", "Play", "Play", "Step", "Reset", "Normalise", "Pin this run"]),
      ),
    () =>
      press(
        any([
          "Edit",
          "Graph",
          "Table",
          "State",
          "Action",
          "Outcome",
          "Delete the state",
          "Delete row 2",
        ]),
      ),
    async () => {
      const field = find('input[type="text"]:not([aria-label="Iteration"])');
      if (!field) return;
      field.value = any(["0", "1", "0.5", "1/3", "0.95", "-1", "1e9", "x", "", "__proto__"]);
      field.dispatchEvent(new Event("input"));
      await pause();
      field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
    },
    () => {
      const select = find("select");
      select.selectedIndex = Math.floor(random() * select.length);
      select.dispatchEvent(new Event("change"));
    },
    async () => {
      const stage = find(".stage.handled");
      if (!stage) return;
      const { x, y, width, height } = stage.getBoundingClientRect();
      for (const type of ["pointerdown", "pointermove", "pointermove", "lostpointercapture"]) {
        if (!stage.isConnected) return;
        stage.dispatchEvent(
          new PointerEvent(type, { clientX: x + random() * width, clientY: y + random() * height }),
        );
        await pause();
      }
    },
  ];
  const drop = async () => {
    const dataTransfer = new DataTransfer();
    const rows = `a,x,b,0.5,${random()}\na,x,a,0.5,2\na,y,b,1,1\nb,x,a,${any([1, 1, 2])},0`;
    dataTransfer.items.add(new File([`from,action,to,probability,cost\n${rows}`], "model.csv"));
    dispatchEvent(new DragEvent("drop", { dataTransfer }));
    const inDialog = (selector) => document.querySelector(`dialog .import${selector}`);
    while (!inDialog('[aria-busy="false"] [aria-label="Discount"]')) await pause();
    if (inDialog(" .error")) press("Cancel");
    else {
      press("0.9");
      await pause();
      press("Open the model");
    }
    while (inDialog("")) await pause();
  };
  for (let done = 0; done < count; done++) {
    await (random() < 0.02 ? drop : any(acts))();
    await pause();
  }
  press("Pause");
}

/** Whatever is not marked as stale must be what the library gives for the saved experiment. */
async function expectCurrent(lab, page) {
  await lab.idle();
  const { model, runs, view } = JSON.parse(await lab.exported("Experiment"));
  const [{ objective }] = runs;
  let solution;
  try {
    solution = Model.fromJSON(model).solve(objective);
  } catch (error) {
    // Some measures of the total have no optimum, and some totals no bound. That is no fault.
    const said = page.getByText(/has no optimum|has none here|needs a horizon or a discount/);
    return expect(
      said.or(page.locator('[role="alert"], .empty.error')).first(),
      error.message,
    ).toBeVisible();
  }
  const figure = lab.figure("Optimum").or(lab.figure("Optimal value")).first();
  if ((await figure.count()) === 0) return;
  const text = (await figure.textContent()).replaceAll("−", "-").replace("∞", "Infinity");
  const [shown, optimum] = [Number(text) * (view.rewards ? -1 : 1), solution.value];
  if (!Number.isFinite(optimum)) return expect(shown).toBe(optimum);
  // The page may solve the total again more finely, so each answer is within its own bound.
  const slack = objective.of === "total" ? 2 * solution.errorBound : 0;
  expect(Math.abs(shown - optimum)).toBeLessThanOrEqual(1e-5 * Math.abs(optimum) + 1e-8 + slack);
}

test("two thousand random acts leave no error, stale result or leak", async ({ lab, page }) => {
  test.slow();
  await init();
  await lab.open("example=machine");
  await lab.show("State", "Total cost");
  const browser = await page.context().newCDPSession(page);
  const heaps = [];
  for (let seed = 1; seed <= 10; seed++) {
    await page.evaluate(monkey, [seed, 200]);
    await expectCurrent(lab, page);
    await browser.send("HeapProfiler.collectGarbage");
    heaps.push((await browser.send("Runtime.getHeapUsage")).usedSize);
  }
  expect(heaps.at(-1) - heaps[2]).toBeLessThan(5e6);
  expect(page.workers().length).toBeLessThanOrEqual(8);
});

test("if the workers die, the run carries on to the same number", async ({ lab, page }) => {
  await lab.open("example=cliffwalk-small&panels=progress");
  await lab.type("Iteration", 40);
  await lab.idle();
  const value = await lab.figure("Value").textContent();
  await lab.type("Iteration", 20);
  await expect(lab.figure("Value")).not.toHaveText(value);
  for (const worker of page.workers()) await worker.evaluate(() => void setTimeout(close));
  await expect.poll(() => page.workers().length).toBe(0);
  await lab.type("Iteration", 40);
  await expect(lab.figure("Value")).toHaveText(value);
});

test("a landscape is the same for any size of pool", async ({ context }) => {
  const exports = [];
  for (const cores of [1, 16]) {
    const page = await context.newPage();
    await page.addInitScript(
      (value) => Object.defineProperty(navigator, "hardwareConcurrency", { value }),
      cores,
    );
    await using(page).open("example=machine&panels=landscape");
    exports.push([
      await using(page).exported("Data as CSV", "Export Landscape"),
      page.workers().length,
    ]);
  }
  expect(exports[1][0]).toBe(exports[0][0]);
  expect(exports[1][1]).toBeGreaterThan(exports[0][1]);
});
