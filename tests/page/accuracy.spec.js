// What the page says about the error of a solve, while it runs and when it ends.

import { expect, test } from "./lab.js";

/** Runs in a worker: each look at the clock takes a third of a second, and so each round of a solve does. */
function slowDown() {
  const now = performance.now.bind(performance);
  performance.now = () => {
    for (const until = now() + 330; now() < until; );
    return now();
  };
}

test("a long solve shows its progress, and can be stopped and resumed", async ({ page, lab }) => {
  await lab.open("example=garnet&panels=policy");
  const panel = lab.panel("policy");
  const before = await lab.figure("Optimal value").textContent();
  await Promise.all(page.workers().map((worker) => worker.evaluate(slowDown)));
  await lab.type("α", 0.2);
  await expect(panel).toContainText(/Solving for \d+\.\d s: the error is at most \d/);
  await panel.getByRole("button", { name: "Stop" }).click();
  await expect(panel).not.toContainText("Solving");
  await lab.click("Resume");
  await lab.idle();
  await expect(panel).not.toContainText("Solving");
  await expect(lab.figure("Optimal value")).not.toHaveText(before);
});
