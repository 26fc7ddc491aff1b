// The Python package beside QuantEcon, from arrays to the answer in one process. Times are in milliseconds.

import { cpus } from "node:os";
import { beside, measure, rounded, writeModel } from "./common.js";

/** @type {[import("./models.js").Size, number, ...string[]][]} */
const CASES = [
  [{ shape: "garnet", states: 10_000 }, 0.95],
  [{ shape: "garnet", states: 10_000 }, 0.999],
  [{ shape: "grid", states: 10_000 }, 0.999, "policy_iteration"],
];

console.log(cpus()[0]?.model);
const rows = CASES.map(([size, discount, ...methods]) => {
  const program = [beside("from_arrays.py"), writeModel(size), discount, ...methods];
  const times = measure(process.env.PYTHON ?? "python3", program);
  const figures = Object.entries({ ...times, ratio: times.riskgrad / times.QuantEcon });
  return [
    `${size.shape}, ${size.states} states, γ ${discount}`,
    Object.fromEntries(figures.map(([column, value]) => [column, rounded(value)])),
  ];
});
console.table(Object.fromEntries(rows));
