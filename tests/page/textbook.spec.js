import { init, Model } from "../../dist/riskgrad.js";
import { expect, test } from "./lab.js";

const MEAN = { kind: "mean" };
const rowsOf = (csv) =>
  csv
    .replace("\ufeff", "")
    .trim()
    .split("\n")
    .map((line) => line.split(","));
const rounded = (value, digits) => String(Number(value.toPrecision(digits)));

test.beforeAll(() => init());

test("the inventory's map gives each period's (s, S) rule, and exports its plan", async ({
  lab,
  page,
}) => {
  const model = Model.example("seasonal-inventory");
  const { plan } = model.solve(MEAN);
  const order = (stock, time) => plan.policy(stock, time).indexOf(1);
  await lab.open("example=seasonal-inventory");
  for (let time = 0; time < 12; time++) {
    const s = model.states.findLastIndex((_, stock) => order(stock, time) > 0);
    await expect(lab.panel("policy")).toContainText(
      `time ${time}: at stock ${s} or less, order up to ${order(0, time)}.`,
    );
  }
  await page.mouse.click(...(await lab.spot("policy", 0.11, 0.86)));
  await expect(page.getByRole("tooltip")).toContainText(/stock=\d at time 11: order=\d/);
  await expect(lab.panel("policy").getByLabel("Time", { exact: true })).toHaveValue("11");

  const [head, ...rows] = rowsOf(
    String(await lab.download(() => lab.click("Export the optimal policy as CSV"))),
  );
  expect(head.slice(0, 3)).toEqual(["time", "state", "order=0"]);
  expect(rows).toHaveLength(12 * 31);
  expect(rows[11 * 31].slice(2).map(Number)).toEqual([...plan.policy(0, 11), plan.values(11)[0]]);
});

test("a table takes a horizon and final costs, and the time drives its graph", async ({
  lab,
  page,
}) => {
  await lab.open();
  await lab.choose("Objective", "Mean");
  await lab.importTable(
    "toll.csv",
    "from,action,to,probability,cost\nroad,wait,road,1,1\nroad,pay,home,1,2.5",
  );
  await lab.choose("Start", "road");
  await lab.type("Discount", 1);
  await lab.type("Horizon", 4);
  await lab.show("Progress");
  await expect(lab.figure("Optimum")).toHaveText("2.5");
  await expect(lab.panel("progress")).toContainText("changes its actions with the time");
  await lab.choose("Showing", "Best");
  // With two steps left, waiting them out costs 2.
  await lab.panel("model").getByLabel("Time slider").fill("2");
  await lab.idle();
  const drawn = await lab.exported("Figure as SVG", "Export Model graph");
  for (const text of [">wait 100%<", ">V 2<"]) expect(drawn).toContain(text);

  await lab.click("Table");
  await lab.click("States");
  await lab.type("Final cost of road", -3);
  await expect(lab.figure("Optimal value")).toHaveText("1");
  await page.reload();
  await expect(lab.figure("Optimal value")).toHaveText("1");
  await lab.type("Horizon", "");
  await expect(lab.figure("Optimal value")).toHaveText("2.5");
});

test("the landscape says how far the best θ stays from a plan", async ({ lab }) => {
  const { value } = Model.example("machine", { discount: 1, horizon: 8 }).solve({
    kind: "cvar",
    alpha: 0.5,
  });
  await lab.open("example=machine");
  await lab.click("Edit");
  await lab.type("Horizon", 8);
  await lab.type("Discount", 1);
  await expect(lab.panel("landscape")).toContainText(
    `the optimum, which does, is ${rounded(value, 4)}`,
  );
});

test("the books' examples open on the books' answers, in rewards", async ({ lab }) => {
  await lab.open("example=gambler");
  await expect(lab.figure("Optimal value")).toHaveText("0.4");
  const values = rowsOf(await lab.exported("Data as CSV", "Export Value against state"));
  for (const [capital, chance] of [
    [25, 0.16],
    [75, 0.64],
  ])
    expect(Number(values[capital + 1][2])).toBeCloseTo(chance, 8);

  await lab.open("example=secretary");
  await expect(lab.figure("Optimal value")).toContainText("0.3842");
  await expect(lab.panel("policy")).toContainText(
    "For best 1: continue at seen 1 to 7; stop at seen 8 to 20",
  );

  await lab.open("example=four-by-three");
  const drawn = await lab.exported("Figure as SVG", "Export Grid");
  for (const utility of ["0.705", "0.918", "0.388", "+1", "−1"])
    expect(drawn).toContain(`>${utility}<`);
});

test("a grid takes exits with their own payoffs, and moves that go sideways", async ({
  lab,
  page,
}) => {
  await lab.open("example=four-by-three");
  await lab.click("Edit");
  await lab.type("Sideways", 0);
  await expect(lab.figure("Optimal value")).toHaveText("0.8");
  await lab.type("Reward of a step", -0.1);
  await expect(lab.figure("Optimal value")).toHaveText("0.5");
  await lab.click("Goal");
  await lab.type("Reward to paint", 0.75);
  await lab.idle();
  // This is the cell to the right of the start.
  await page.mouse.click(...(await lab.spot("model", 0.47, 0.85)));
  await expect(lab.figure("Optimal value")).toHaveText("0.65");
  await lab.type("Horizon", 1);
  await lab.type("Sideways", 0.5);
  await expect(lab.figure("Optimal value")).toHaveText("0.275");
  expect((await lab.experiment()).model).toMatchObject({
    horizon: 1,
    layout: { grid: { sideways: 0.5 } },
  });
});

test("infinite values are drawn, explained, shared and cured", async ({ lab, page }) => {
  await lab.open("example=cliffwalk");
  await lab.show("Landscape", "Progress");
  await lab.type("Discount", 1);
  await expect(lab.figure("Value")).toHaveText("∞");
  await expect(lab.figure("Gap")).toHaveText("∞");
  await expect(page.locator(".notice")).toContainText(/run's policy.*"0,0".*adversary/);
  await expect(lab.panel("landscape")).toContainText("∞ all over this slice");
  await lab.idle();
  for (const name of ["Landscape", "Progress", "Total cost"]) {
    const drawn = await lab.exported("Figure as SVG", `Export ${name}`);
    expect(drawn).toContain("∞<");
    expect(drawn).not.toMatch(/NaN|Infinity|100000,/);
  }
  await page.goto(await lab.link());
  await page.reload();
  await expect(lab.figure("Value")).toHaveText("∞");
  await lab.click("Use γ = 0.99");
  await expect(lab.figure("Value")).toHaveText(/^\d/);
  await expect(page.locator(".notice")).toHaveCount(0);

  await lab.open("example=machine");
  await lab.click("Edit");
  await lab.show("Convergence");
  await lab.type("Discount", 1);
  await expect(lab.figure("Optimum")).toHaveText("∞");
  await expect(lab.figure("Gap")).toHaveText("0");
  await lab.click("Stop after 100 steps");
  await expect(lab.figure("Optimum")).toHaveText(/^\d/);
  await expect(lab.panel("guarantee")).toContainText("needs a discount below 1");
  await lab.click("Use γ = 0.99 and no horizon");
  await expect(lab.field("Horizon")).toHaveValue("");
  await expect(lab.panel("guarantee")).not.toContainText("needs a discount");
});

test("an infinity that the adversary causes is blamed on it, and cured by a larger α", async ({
  lab,
  page,
}) => {
  await lab.open();
  const csv = "from,action,to,probability,cost\ns,wait,s,1,1\ns,walk,s,0.7,1\ns,walk,end,0.3,1\n";
  await lab.import("walk.csv", csv);
  await lab.confirm(1);
  await lab.choose("Objective", "CVaR");
  const notice = page.locator(".notice.offering");
  await expect(notice).toContainText(/best policy is kept from ending.* the adversary can/);
  await expect(page.getByText("no best action").first()).toBeVisible();
  await lab.click("Use α = 0.75");
  await expect(lab.figure("Optimal value")).toHaveText("7.5");
  await expect(page.getByText("no best action")).toHaveCount(0);
});

test("a hole is no success", async ({ lab }) => {
  await lab.open("example=cliffwalk");
  await lab.show("Episodes");
  await expect(lab.button("Export Success rate")).toBeVisible();
  await lab.example("FrozenLake");
  await lab.show("Episodes");
  await expect(lab.button("Export Share that ends")).toBeVisible();
});

test("an infinite total offers the average, which survives a reload and a link", async ({
  lab,
  page,
}) => {
  // Howard's toymaker gains 2 a week.
  const csv = `from,action,to,probability,reward
good,coast,good,0.5,9\ngood,coast,bad,0.5,3\ngood,advertise,good,0.8,4\ngood,advertise,bad,0.2,4
bad,coast,good,0.4,3\nbad,coast,bad,0.6,-7\nbad,research,good,0.7,1\nbad,research,bad,0.3,-19`;
  const shows = async (value) =>
    expect(lab.panel("policy").locator("output").first()).toHaveText(value);
  await lab.open();
  await lab.import("toymaker.csv", csv);
  await lab.confirm("average");
  await lab.choose("Objective", "Mean");
  await shows("2");
  await lab.choose("Criterion", "Total");
  await shows("∞");
  await lab.click("Use the average per step");
  await shows("2");
  await expect(lab.field("Discount")).toHaveCount(0);
  await expect(lab.panel("policy").getByRole("row", { name: /good/ })).toContainText(
    /advertise.*25$/,
  );
  await lab.show("Compare", "Total reward");
  await expect(lab.panel("compare")).toContainText("Mean");
  await expect(lab.panel("compare")).not.toContainText("of episodes");
  await expect(lab.panel("cost")).toContainText("needs a discount");
  await page.reload();
  await shows("2");
  expect((await lab.experiment()).model.average).toBe(true);
  await lab.choose("Criterion", "To a horizon");
  await lab.type("Horizon", 1);
  await shows("1.5");
});
