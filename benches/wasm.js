// Times the wasm build on a CSV file, a discount or "average", an objective and perhaps a horizon. Each solve is a
// model's first.

import { readFileSync } from "node:fs";
import { median, min, sum } from "d3-array";
import { init, Model } from "../dist/riskgrad.js";
import { watchMemory } from "./memory.js";

const [file = "", discount, objective = "", horizon] = process.argv.slice(2);
const megabytes = watchMemory();
await init();
const text = readFileSync(file, "utf8");
/** @type {number[]} */
const [reads, times] = [[], []];
let solution;
let memory;
while (times.length < 8 && (times.length < 4 || sum(times) + sum(reads) < 6000)) {
  const began = performance.now();
  const model = Model.fromCSV(text, {
    ...(discount === "average" ? { average: true } : { discount: Number(discount) }),
    ...(horizon && { horizon: Number(horizon) }),
  });
  const read = performance.now();
  solution = model.solve(JSON.parse(objective), { tolerance: 1e-6 });
  times.push(performance.now() - read);
  reads.push(read - began);
  memory ??= megabytes();
  model.dispose();
}
// The first solve also waits for the engine to optimise the module.
const [cold, ...warm] = times;
console.log(
  JSON.stringify({
    cold,
    time: median(warm),
    least: { read: min(reads), solve: min(warm) },
    memory,
    errorBound: solution.errorBound,
    values: [...solution.values],
  }),
);
