// How long models written as formulas take to expand and to solve, in milliseconds.

import { median, range } from "d3-array";
import { init, Model } from "../dist/riskgrad.js";
import { rounded } from "./common.js";

/** Stock that lasts four periods: 14,641 states and 5 million outcomes. */
const PERISHABLE = {
  format: "riskgrad-model",
  version: 3,
  discount: 0.9,
  system: {
    start: { w: "0", x: "0", y: "0", z: "0" },
    actions: { n: ["0", "10"] },
    noise: { d: "uniform(0, 30)" },
    next: { w: "n", x: "w", y: "max(x - d, 0)", z: "max(y - max(d - x, 0), 0)" },
    cost: "2 * n + 6 * max(d - x - y - z, 0) + 4 * max(z - max(d - x - y, 0), 0)",
  },
};
const EXAMPLES = ["car-rental", "taxicab", "american-put", "seasons", "retirement"];

/** @param {() => Model} make */
function measure(make) {
  const runs = range(5).map(() => {
    const began = performance.now();
    const model = make();
    const expanded = performance.now();
    const { value } = model.solve({ kind: "mean" });
    const times = { expand: expanded - began, solve: performance.now() - expanded };
    const states = model.states.length;
    model.dispose();
    return { states, value, ...times };
  });
  const [first = { states: 0, value: 0, expand: 0, solve: 0 }] = runs;
  return {
    states: first.states,
    value: first.value,
    "first time": rounded(first.expand + first.solve),
    expand: rounded(median(runs, (run) => run.expand) ?? 0),
    solve: rounded(median(runs, (run) => run.solve) ?? 0),
  };
}

await init();
console.table({
  ...Object.fromEntries(EXAMPLES.map((name) => [name, measure(() => Model.example(name))])),
  perishable: measure(() => Model.fromJSON(PERISHABLE)),
});
