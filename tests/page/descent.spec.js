import { init, Model } from "../../dist/riskgrad.js";
import { riskgrad } from "../api/common.js";
import { expect, LAB, test } from "./lab.js";

test("dragging θ chooses the minimum that Play falls into", async ({ lab }) => {
  await lab.open();
  for (const [across, theta, value] of [
    [0.3, "0", "0.45"],
    [0.75, "1", "0.36"],
  ]) {
    await lab.drag(await lab.spot("landscape", 0.5, 0.5), await lab.spot("landscape", across, 0.5));
    await lab.click("Play");
    await expect(lab.field("θ")).toHaveValue(theta);
    await expect(lab.figure("Value")).toHaveText(value);
    await expect(lab.figure("Optimum")).toHaveText("0.36");
    await expect(lab.button("Play")).toBeVisible();
  }
});

test("on the plateau nothing moves, and the keys move θ", async ({ lab, page }) => {
  await lab.open();
  await lab.type("α", "10%");
  await lab.type("θ", "4/5");
  await lab.click("Step");
  await expect(lab.panel("progress")).toContainText("short of the optimum");
  await expect(lab.field("θ")).toHaveValue("0.8");
  await page.getByRole("slider", { name: /Landscape/ }).press("Shift+ArrowLeft");
  await expect(lab.field("θ")).toHaveValue("0.7");
});

test("a sampled run gives the library's number, and so does its snippet", async ({ lab }) => {
  await lab.open("example=cliffwalk-small");
  await lab.type("Iteration", 30);
  await lab.idle();
  const { model, runs } = JSON.parse(await lab.exported("Experiment"));
  const [{ objective, algorithm, settings, seed, result }] = runs;
  await init();
  const { value } = Model.fromJSON(model)
    .train(objective, { algorithm, seed, ...settings })
    .step(30);
  expect(result.value).toBe(value);
  expect(Number(await lab.figure("Value").textContent())).toBeCloseTo(value, 3);
});

test("the robust game reaches its equilibrium", async ({ lab }) => {
  await lab.open("example=machine");
  await lab.choose("Objective", "Robust");
  await lab.type("Radius", 0.3);
  await lab.type("τ", 0.1);
  await lab.choose("Algorithm", "Robust natural gradient");
  await lab.type("Iteration", 300);
  await expect
    .poll(async () => Number(await lab.figure("Nash gap").textContent()))
    .toBeLessThan(1e-4);
  await lab.type("τ", 0);
  await expect(lab.panel("landscape").locator(".stage")).toBeVisible();
});

test("the trap finder loads a trap", async ({ lab }) => {
  await lab.open("example=traps");
  await lab.panel("traps").getByRole("button", { name: /Load/ }).last().click();
  await lab.click("Play");
  await expect(lab.field("θ")).toHaveValue("0");
});

for (const example of ["bandit", "inventory", "cliffwalk-small", "two-roads", "robust-large"]) {
  test(`every view of ${example} draws`, async ({ lab, page }) => {
    test.slow();
    await page.goto(`${LAB}#example=${example}&panels=${await lab.viewIds()}`);
    await lab.click("Step");
    await expect(page.locator('[aria-busy="true"]')).toHaveCount(0, { timeout: 100_000 });
    await expect(page.locator(".error")).toHaveText([]);
    await expect(page.locator(".lab")).not.toContainText(/NaN|undefined|Nothing to show/);
  });
}

test("every objective is saved as it is shown", async ({ lab }) => {
  await lab.open("example=machine&panels=policy");
  for (const label of await lab.field("Objective").locator("option").allTextContents()) {
    await lab.choose("Objective", label);
    await lab.idle();
    const link = await lab.link();
    const [{ optimum }] = JSON.parse(riskgrad("run", link, "--json").stdout);
    const figure = lab
      .figure("Optimal value")
      .or(lab.figure("Best for the whole episode: whole episode"));
    expect(Number((await figure.textContent()).replace("≈", "")) / optimum).toBeCloseTo(
      1,
      label === "VaR" || label === "Entropic" ? 2 : 5,
    );
  }
});

test("a start with zeros is said to be mixed, where it is", async ({ lab, page }) => {
  await lab.open();
  await lab.type("θ", 0);
  await lab.idle();
  await expect(page.getByText("uniform mixed in")).toHaveCount(0);
  await lab.choose("Algorithm", "Softmax gradient");
  await expect(page.getByText("uniform mixed in")).toBeVisible();
});

test("the sweep finds where the risky arm becomes the better one", async ({ lab }) => {
  await lab.open("example=bandit&panels=sweep");
  // The risky arm scores 0.2 / α, and the safe one 0.5.
  await expect(lab.panel("sweep").locator("tr[data-row]")).toHaveText(["0.4choosesaferisky"]);
});

test("the sweep tells close switches apart, over the range asked for", async ({ lab }) => {
  await lab.open();
  // A gamble on a loss of 1 with chance p scores p / α, so it beats a sure 0.5 past α = 2p.
  const chances = [0.001, 0.201, 0.203, 0.207];
  const rows = chances.map(
    (p, at) => `s${at},safe,end,1,0.5\ns${at},risky,end,${p},1\ns${at},risky,end,${1 - p},0`,
  );
  await lab.importTable("gambles.csv", `from,action,to,probability,cost\n${rows.join("\n")}`);
  await expect(lab.panel("model")).toContainText("gambles");
  await lab.choose("Objective", "CVaR");
  await lab.show("Sweep");
  await lab.type("Sweep from", 0.001);
  await expect(lab.panel("sweep").locator("tr[data-row]")).toHaveText(
    chances.map((p, at) => `${2 * p}s${at}saferisky`),
  );
  await lab.click("Actions");
  expect(await lab.exported("Data as CSV", "Export Best actions")).toMatch(/s2,0.406\d*,1,risky/);
  expect(await lab.exported("Data as CSV", "Export Switches")).toMatch(/^0.406\d*,s2,\w+,risky/m);
});

test("views that retrace a run, and pins of it, do not hold it back", async ({ lab }) => {
  await lab.open("example=cliffwalk-slip");
  for (const iteration of [30, 90]) {
    await lab.type("Iteration", iteration);
    await lab.idle();
    await lab.click("Pin this run");
  }
  await lab.type("Iteration", 600);
  await lab.idle();
  await expect(lab.field("Iteration")).toHaveValue("600");
  expect(Number(await lab.figure("Gap").textContent())).toBeLessThan(0.2);
  await expect(lab.panel("episodes")).toContainText("now 15");
  const walks = await lab.exported("Data as CSV", "Export Episodes");
  for (const name of ["A", "this run"]) expect(walks).toContain(`\n${name},5,13,`);
});
