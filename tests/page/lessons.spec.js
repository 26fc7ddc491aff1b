import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { riskgrad, root, scratch } from "../api/common.js";
import { expect, test, using } from "./lab.js";

const play = (iterations) => (lab) => lab.type("Iteration", iterations);
const type = (name, text) => (lab) => lab.type(name, text);
const keys = (presses) => async (lab) => {
  for (const [key, times] of Object.entries(presses)) {
    for (let done = 0; done < times; done++) {
      await lab.panel("distribution").getByRole("application").press(key);
      await lab.idle();
    }
  }
};
const settings = (lab) => lab.click("Step size and settings");
const choose = (name, label) => (lab) => lab.choose(name, label);

/** What each lesson's prose says of its live numbers, and a way to solve each of its exercises. */
const LESSONS = {
  risk: {
    holds: () => true,
    solutions: [[keys({ ArrowLeft: 2, Space: 3, ArrowRight: 12 })]],
  },
  nested: {
    holds: (fact) => fact["given.totalRisk"] > fact["given.value"],
    solutions: [[type("Cost, row 3", 0), type("Cost, row 5", 40)]],
  },
  landscape: {
    holds: (fact) => fact["stuck.theta"] === 0 && fact["risky.value"] < fact["safe.value"],
    solutions: [[type("θ", 0.51), play(200)]],
  },
  certificate: {
    holds: (fact) => fact["flat.firstOrder"] === 0 && fact["edge.gap"] === fact["edge.bound"],
    solutions: [[type("α", 0.2), type("θ", 0.14)]],
  },
  samples: {
    holds: (fact) => fact["harsh.secondMoment"] > 1000 * fact["mild.secondMoment"],
    solutions: [[type("α", 0.39)]],
  },
  cliffwalk: {
    holds: (fact) => Math.abs(fact["stalled.value"] - 100) < 1,
    solutions: [[choose("Algorithm", "Mirror descent"), play(100)]],
  },
  robust: {
    holds: (fact) => fact["shared.optimalTheta"] > 0.05 && fact["shared.optimalTheta"] < 0.95,
    solutions: [
      [type("τ", 0.01), play(500)],
      [settings, type("Features", 150), settings, play(10)],
    ],
  },
  bridge: {
    holds: (fact) =>
      fact["kl.optimum"] === fact["evar.optimum"] && fact["kl.value"] < fact["evar.value"],
    solutions: [
      [
        choose("Objective", "Robust"),
        choose("Distance", "KL"),
        choose("Budget", "per action (s,a)"),
        type("Radius", Math.log(1 / 0.8)),
        type("τ", 0),
      ],
    ],
  },
};

for (const [name, { holds, solutions }] of Object.entries(LESSONS)) {
  test(`the lesson "${name}" is true and can be finished on a phone`, async ({ lab, page }) => {
    await page.setViewportSize({ width: 360, height: 700 });
    await lab.open(`lesson=${name}`);
    await page.locator(".predict input").first().check();
    await lab.click("Show the answer");
    await expect(page.locator(".stretch:first-of-type [data-fact]", { hasText: "…" })).toHaveCount(
      0,
    );
    const facts = await page
      .locator("[data-fact]")
      .evaluateAll((spans) =>
        spans.map((span) => [span.dataset.fact, Number(span.textContent.replaceAll(",", ""))]),
      );
    expect(holds(Object.fromEntries(facts)), JSON.stringify(facts)).toBe(true);
    for (const [at, steps] of solutions.entries()) {
      const exercise = page.locator(".exercise").nth(at);
      await using(exercise).click("Check");
      await expect(exercise).toContainText("Not yet.");
      for (const step of steps) await step(using(page.locator(".exhibit").nth(at), page));
      await using(exercise).click("Check");
      await expect(exercise).toContainText("Solved.");
    }
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  });
}

test("a lecturer's own lesson runs from its file", async ({ lab, page }) => {
  const source = readFileSync(join(root, "www/lessons/texts/3-landscape.md"), "utf8");
  const file = scratch().write("mine.md", source.replace('"alpha": 0.6', '"alpha": 0.8'));
  riskgrad("lesson", file);
  await page.goto(pathToFileURL(file.replace(".md", ".html")).href);
  await expect(page.locator('[data-fact="risky.value"]')).toHaveText("0.225");
  await expect(lab.field("α")).toHaveValue("0.8");
});

test("an unsteady sideways drag changes a cost and no probability", async ({ lab, page }) => {
  await lab.open("lesson=risk");
  const [x, y] = await lab.spot("distribution", 0.9, 0.7);
  await lab.drag([x, y], [x - 60, y - 4]);
  await expect(lab.figure("Worst")).not.toHaveText("90");
  const [mean, worst] = await Promise.all(
    ["Mean", "Worst"].map(async (name) => Number(await lab.figure(name).textContent())),
  );
  expect(mean).toBeCloseTo(26.5 + 0.05 * worst, 2);
  await expect(page.locator('[data-fact="given.mean"]')).toHaveText("31");
});
