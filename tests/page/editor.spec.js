import { expect, test, using } from "./lab.js";

const modelOf = async (lab) => JSON.parse(await lab.exported("Experiment")).model;

test("a model is drawn by pointer, reloaded, shared and undone", async ({ lab, page, browser }) => {
  await lab.open();
  await lab.pick("Open", "Blank graph");
  await lab.show("Progress");
  const blank = await modelOf(lab);
  const history = [];
  const edit = async (act) => {
    history.push(await modelOf(lab));
    await act();
  };
  const [x, y] = await lab.spot("model", 0.3, 0.2);
  await edit(() => page.mouse.dblclick(x, y));
  const name = await lab.field("Name of the state").inputValue();
  // The + sits on the state's upper right corner.
  await edit(async () => lab.drag([x + 26, y - 18], await lab.spot("model", 0.8, 0.15)));
  await edit(() => lab.type("Cost 1 of a1", 4));
  await edit(() => lab.click("Add an outcome to a1"));
  await edit(() => lab.type("Probability 1 of a1", "1/4"));
  await expect(lab.panel("progress")).toContainText("Stale");
  await edit(() => lab.type("Probability 2 of a1", "75%"));
  await edit(() => lab.choose("Start", name));
  await lab.idle();
  await expect(lab.panel("progress")).not.toContainText("Stale");
  const built = await modelOf(lab);
  expect(built.states).toHaveLength(blank.states.length + 2);
  const value = await lab.figure("Value").textContent();
  expect(Number(value)).toBeGreaterThanOrEqual(1);

  const recipient = await browser.newPage();
  await recipient.goto(await lab.link());
  await expect(using(recipient).figure("Value")).toHaveText(value);
  await recipient.close();

  for (const earlier of history.toReversed()) {
    await lab.click("Undo");
    expect(await modelOf(lab)).toEqual(earlier);
  }
  for (const _ of history) await lab.click("Redo");
  await page.reload();
  await expect(lab.figure("Value")).toHaveText(value);
  expect(await modelOf(lab)).toEqual(built);
});

test("a model is typed by keyboard alone", async ({ lab, page }) => {
  const reach = async (target) => {
    await expect(target).toBeVisible();
    for (let tabs = 0; !(await target.evaluate((it) => it.matches(":focus"))); tabs++) {
      expect(tabs).toBeLessThan(200);
      await page.keyboard.press("Tab");
    }
  };
  const activate = async (target) => {
    await reach(target);
    await page.keyboard.press("Enter");
  };
  await lab.open();
  await activate(lab.button("Table"));
  await activate(lab.button("Outcome"));
  await expect(lab.field("From, row 4")).toBeFocused();
  for (const cell of ["choose", "stay home", "bed", "1", "0.125"]) {
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.type(cell);
    await page.keyboard.press("Tab");
  }
  await expect(lab.figure("Optimum")).toHaveText("0.125");
  await page.keyboard.press("ControlOrMeta+z");
  await expect(lab.figure("Optimum")).toHaveText("0");
});

test("a fault is marked, results go stale, and Normalise mends it", async ({ lab, page }) => {
  await lab.open();
  await lab.click("Table");
  await lab.type("Probability, row 1", 0.2);
  await expect(page.getByRole("alert")).toContainText(/"choose".*"risky".*0\.4/);
  await expect(lab.field("Probability, row 1")).toHaveAttribute("aria-invalid", "true");
  await expect(lab.panel("progress")).toContainText("Stale");
  await expect(lab.figure("Optimum")).toHaveText("0.36");
  await lab.click("Normalise");
  await expect(lab.figure("Optimum")).toHaveText("0.45");
});

test("cells paste from a spreadsheet", async ({ lab }) => {
  await lab.open();
  await lab.click("Table");
  await lab.field("Probability, row 1").evaluate((field) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", "90%\t0\r\n10%\t0\r\n");
    field.dispatchEvent(
      new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }),
    );
  });
  await expect(lab.figure("Optimum")).toHaveText("0.18");
});

test("painting the grid changes the optimum", async ({ lab, page }) => {
  await lab.open("example=cliffwalk-dry&panels=model,progress");
  await expect(lab.figure("Optimum")).toHaveText("12.2479");
  await lab.click("Edit");
  await lab.click("Goal");
  await page.getByRole("application", { name: "Grid" }).focus();
  for (const key of ["ArrowUp", "ArrowUp", "Space"]) await page.keyboard.press(key);
  await expect(lab.figure("Optimum")).toHaveText("1.99");
});

test("a value explains itself with its Bellman equation", async ({ lab, page }) => {
  await lab.open();
  await page.mouse.move(...(await lab.spot("model", 0.12, 0.5)));
  await expect(page.locator(".tip")).toContainText(/V\(choose\).*0\.549/);
});
