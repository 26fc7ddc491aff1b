// The wasm build, the native build and QuantEcon on the same models. Times are in milliseconds.

import { cpus } from "node:os";
import { max } from "d3-array";
import { beside, measure, rounded, writeModel } from "./common.js";

const ball = (/** @type {string} */ distance, /** @type {string} */ rectangular) => ({
  kind: "robust",
  distance,
  rectangular,
  radius: 0.2,
});
const MAIN = [{ kind: "mean" }, { kind: "cvar", alpha: 0.5 }, ball("l1", "sa"), ball("l1", "s")];
const OTHERS = [
  { kind: "worst-case" },
  { kind: "mean-cvar", alpha: 0.5, weight: 0.5 },
  { kind: "spectral", levels: [0.1, 0.6].map((alpha) => ({ alpha, weight: 0.5 })) },
  ...[1, 2].map((order) => ({ kind: "semideviation", order, weight: 0.5 })),
  { kind: "evar", alpha: 0.5 },
  ...["l2", "linf", "kl"].flatMap((distance) => [ball(distance, "sa"), ball(distance, "s")]),
];
const CASES = [
  {
    shape: "garnet",
    states: 10_000,
    branching: 10,
    discount: 0.95,
    objectives: [...MAIN, ...OTHERS],
  },
  { shape: "ring", states: 10_000, branching: 10, discount: 0.99, objectives: MAIN },
  { shape: "garnet", states: 10_000, branching: 10, discount: 0.999, objectives: MAIN },
  { shape: "dense", states: 300, branching: 300, discount: 0.95, objectives: MAIN },
];

/**
 * Two answers that are each within 1e-6 of the truth must be within twice that of each other.
 * @param {{ values: number[] }} ours
 * @param {{ values: number[] }} theirs
 */
function assertAgreement(ours, theirs) {
  const apart = max(ours.values, (value, state) => Math.abs(value - theirs.values[state]));
  if (!(apart <= 2e-6)) throw new Error(`the answers differ by ${apart}`);
}

console.log(`${cpus()[0]?.model}, Node ${process.version}`);
for (const { discount, objectives, ...size } of CASES) {
  const file = writeModel(size);
  const native = measure("cargo", [
    "bench",
    "--quiet",
    "--bench",
    "native",
    "--",
    file,
    discount,
    objectives,
  ]);
  const peer = measure(process.env.PYTHON ?? "python3", [beside("peer.py"), file, discount]);
  const rows = objectives.map((objective, at) => {
    const wasm = measure("node", [beside("wasm.js"), file, discount, objective]);
    if (!(wasm.errorBound <= 1e-6)) throw new Error(`the error bound is ${wasm.errorBound}`);
    assertAgreement(wasm, native[at]);
    if (objective.kind === "mean") assertAgreement(wasm, peer);
    const figures = {
      wasm: wasm.time,
      cold: wasm.cold,
      native: native[at].time,
      "wasm ÷ QuantEcon": wasm.time / peer.time,
      "peak MB": wasm.memory,
    };
    const name = Object.values(objective)
      .filter((field) => !Array.isArray(field))
      .join(" ");
    return [
      name,
      Object.fromEntries(
        Object.entries(figures).map(([column, value]) => [column, rounded(value)]),
      ),
    ];
  });
  console.log(
    `\n${size.shape}, ${size.states} × 5 × ${size.branching}, γ ${discount}. QuantEcon takes ${rounded(peer.time)} ms.`,
  );
  console.table(Object.fromEntries(rows));
}
