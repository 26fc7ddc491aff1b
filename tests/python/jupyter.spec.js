// The wheel and the page together. PYTHON is the Python that has the wheel and JupyterLab.

import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { assertClose, fixture, scratch } from "../api/common.js";
import { test as base, expect, using } from "../page/lab.js";

const { PYTHON } = process.env;

const test = base.extend({
  /** Opens a notebook with these cells in JupyterLab, and gives the function that runs one. */
  notebook: async ({ page }, use) => {
    const [{ folder, write }, token] = [scratch(), randomUUID()];
    const own = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"];
    const flags = [
      "--no-browser",
      "--allow-root",
      "--ip=127.0.0.1",
      "--port=0",
      `--IdentityProvider.token=${token}`,
      "--LabApp.news_url=None",
      "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
      "--LabApp.extension_manager=readonly",
    ];
    const server = spawn(PYTHON, ["-m", "jupyterlab", ...flags], {
      cwd: folder,
      env: { ...process.env, ...Object.fromEntries(own.map((name) => [name, join(folder, name)])) },
    });
    const stopped = once(server, "exit");
    let log = "";
    server.stderr.on("data", (text) => (log += text));
    const address = /http:\/\/127\.0\.0\.1:[1-9]\d*/;
    await use(async (sources) => {
      const cell = { cell_type: "code", execution_count: null, metadata: {}, outputs: [] };
      const cells = sources.map((source, at) => ({ ...cell, id: `cell-${at}`, source }));
      const metadata = { kernelspec: { name: "python3", display_name: "Python 3" } };
      write("lab.ipynb", JSON.stringify({ cells, metadata, nbformat: 4, nbformat_minor: 5 }));
      await expect.poll(() => log, { timeout: 60_000 }).toMatch(address);
      await page.setViewportSize({ width: 1440, height: 2000 });
      await page.goto(`${address.exec(log)[0]}/lab/tree/lab.ipynb?token=${token}`);
      await expect(page.getByText("| Idle")).toBeVisible({ timeout: 60_000 });
      let count = 0;
      return async (at) => {
        const chosen = page.locator(".jp-Notebook .jp-Cell").nth(at);
        await chosen.locator(".cm-content").click();
        await page.keyboard.press("Control+Enter");
        await expect(chosen.locator(".jp-InputPrompt")).toHaveText(`[${++count}]:`);
        return chosen.locator(".jp-OutputArea");
      };
    });
    server.kill();
    await stopped;
  },
});

test("the widget and its kernel follow each other in JupyterLab", async ({ notebook, page }) => {
  const run = await notebook([
    'import riskgrad as rg\nlab = rg.Lab(rg.Model.example("bandit"), rg.CVaR(0.5))\nlab',
    'print(f"{lab.policy[0, 0]:.2f} {lab.value:.3f} {lab.objective} {lab.model.discount}")',
    "lab.policy = lab.model.solve(lab.objective).policy",
    'import gymnasium\nlab.model = rg.Model.from_gymnasium(gymnasium.make("FrozenLake-v1"), discount=0.99)',
    "print(len(lab.model.states), lab.policy.shape, lab.iteration > 0)",
  ]);
  const expectPrinted = (at, text) =>
    expect(async () => expect(await (await run(at)).innerText()).toContain(text)).toPass();
  const lab = using(await run(0), page);
  await lab.idle();
  await expect(lab.field("θ")).toHaveValue("0.5");
  await expect(lab.button("Share")).toHaveCount(0);

  await lab.drag(await lab.spot("landscape", 0.5, 0.5), await lab.spot("landscape", 0.3, 0.5));
  await lab.idle();
  const dragged = Number(await lab.field("θ").inputValue());
  expect(dragged).toBeLessThan(0.4);
  await expectPrinted(1, `${dragged.toFixed(2)} `);
  await lab.click("Play");
  await expectPrinted(1, "0.00 0.450 CVaR(alpha=0.5)");

  // Typed one by one, digits would be JupyterLab's commands for headings.
  await lab.field("α").click({ clickCount: 3 });
  await page.keyboard.type("0.25\n");
  await expectPrinted(1, "CVaR(alpha=0.25)");
  await lab.type("α", 0.5);
  await expectPrinted(1, "CVaR(alpha=0.5)");

  const workers = page.workers();
  await run(2);
  await expect(lab.field("θ")).toHaveValue("1");
  expect(page.workers()).toEqual(expect.arrayContaining(workers));

  await run(3);
  await expect(lab.panel("model")).toContainText("0 is left, 1 is down");
  await lab.idle();
  await lab.click("Step");
  await expectPrinted(4, "17 (17, 4) True");
});

test("a lab of 96,000 outcomes keeps its kernel, and sends its model only when it changes", async ({
  notebook,
  page,
}) => {
  const sent = [];
  page.on("websocket", (socket) => {
    for (const way of ["framesent", "framereceived"])
      socket.on(way, ({ payload }) => sent.push(payload.length));
  });
  const run = await notebook([
    'import riskgrad as rg\nlab = rg.Lab(rg.Model.example("garnet", states=2000, actions=4, branching=12), panels="model,progress")\nlab',
    "print(lab.iteration, lab.model.discount, (lab.policy != 0.25).any())",
  ]);
  const expectPrinted = (text) =>
    expect(async () => expect(await (await run(1)).innerText()).toContain(text)).toPass({
      timeout: 30_000,
    });
  const lab = using(await run(0), page);
  await lab.idle();
  const opened = sent.length;
  await lab.click("Step");
  await expectPrinted("1 0.95 True");
  expect(Math.max(...sent.slice(opened))).toBeLessThan(500_000);
  await lab.type("Discount", 0.5);
  await expectPrinted(" 0.5 ");
  expect(Math.max(...sent)).toBeLessThan(8 << 20);
});

for (const name of ["experiment-1", "experiment-2-formulas", "experiment-2-total"]) {
  test(`the Python that is exported from ${name} repeats its run`, async ({ lab }) => {
    const experiment = JSON.parse(fixture(`${name}.json`));
    experiment.model.name = '"""\\ \n\u2028 é 😀 {x}';
    await lab.open();
    await lab.import("saved.json", JSON.stringify(experiment));
    await expect.poll(async () => (await lab.experiment()).model.name).toBe(experiment.model.name);
    await lab.idle();
    const { write } = scratch();
    const printed = execFileSync(PYTHON, [write("run.py", await lab.exported("Python"))]);
    const { value } = (await lab.experiment()).runs[0].result;
    assertClose(Number(/value (.*)/.exec(printed)[1]), value, 1e-7);
  });
}
