// Horizons beside QuantEcon's backward induction, and a discount of 1 beside one of 0.999. Times are in
// milliseconds.

import { assertAgreement, beside, measure, rounded, writeModel } from "./common.js";

const OBJECTIVES = {
  mean: { kind: "mean" },
  CVaR: { kind: "cvar", alpha: 0.5 },
  "L1, (s,a)": { kind: "robust", distance: "l1", rectangular: "sa", radius: 0.2 },
};
const HORIZON = 100;

/** @param {unknown[]} args */
function solve(...args) {
  const found = measure("node", [beside("wasm.js"), ...args]);
  if (!(found.errorBound <= 1e-6)) throw new Error(`the error bound is ${found.errorBound}`);
  return found;
}

/** @param {(objective: { kind: string }) => Record<string, number>} figures */
function table(figures) {
  const row = (/** @type {{ kind: string }} */ objective) =>
    Object.fromEntries(Object.entries(figures(objective)).map(([name, x]) => [name, rounded(x)]));
  const rows = Object.entries(OBJECTIVES).map(([name, objective]) => [name, row(objective)]);
  console.table(Object.fromEntries(rows));
}

for (const size of /** @type {import("./models.js").Size[]} */ ([
  { shape: "garnet", states: 10_000 },
  { shape: "grid", states: 10_000 },
  { shape: "inventory", states: 2000 },
])) {
  const file = writeModel(size);
  const peer = measure(process.env.PYTHON ?? "python3", [beside("peer.py"), file, 0.95, HORIZON]);
  console.log(`\n${size.shape}, horizon ${HORIZON}. QuantEcon takes ${rounded(peer.time)} ms.`);
  table((objective) => {
    const ours = solve(file, 0.95, objective, HORIZON);
    if (objective.kind === "mean") assertAgreement(ours, peer);
    return { wasm: ours.time, "÷ QuantEcon": ours.time / peer.time, "peak MB": ours.memory };
  });
}

for (const shape of /** @type {const} */ (["grid", "slippery corridor"])) {
  const file = writeModel({ shape, states: 10_000 });
  console.log(`\n${shape}, 10,000 states, without a horizon.`);
  table((objective) => {
    const [near, limit] = [0.999, 1].map((discount) => solve(file, discount, objective).time);
    return { "γ 0.999": near, "γ 1": limit, ratio: limit / near };
  });
}
