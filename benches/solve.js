// The wasm build, the native build and QuantEcon on the same models. Times are in milliseconds.
// Given the names of shapes, it measures only those.

import { cpus } from "node:os";
import {
  assertAgreement,
  beside,
  measure,
  measureNatively,
  rounded,
  writeModel,
} from "./common.js";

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

/**
 * `plain` also gives the peer plain policy iteration, whose sparse LU takes minutes on a random model.
 * `garnet` compares with the peer's time on the first model, because it does not finish this one.
 * @type {{ size: import("./models.js").Size, discount: number, peer?: "plain" | "garnet", others?: object[] }[]}
 */
const CASES = [
  { size: { shape: "garnet", states: 10_000 }, discount: 0.95, others: OTHERS },
  { size: { shape: "garnet", states: 10_000 }, discount: 0.999 },
  { size: { shape: "garnet", states: 300, branching: 300 }, discount: 0.95, peer: "plain" },
  { size: { shape: "nearly absorbing", states: 2000 }, discount: 0.999, peer: "plain" },
  { size: { shape: "queue", states: 10_000 }, discount: 0.9999, peer: "plain" },
  { size: { shape: "grid", states: 10_000 }, discount: 0.999, peer: "plain" },
  { size: { shape: "riverswim", states: 3000 }, discount: 0.999, peer: "plain" },
  { size: { shape: "inventory", states: 2000 }, discount: 0.999, peer: "plain" },
  { size: { shape: "ring", states: 10_000 }, discount: 0.99, peer: "plain" },
  { size: { shape: "taxi", states: 500 }, discount: 0.99, peer: "plain" },
  { size: { shape: "corridor", states: 10_000 }, discount: 0.9999, peer: "garnet" },
  { size: { shape: "slippery corridor", states: 10_000 }, discount: 0.9999, peer: "garnet" },
];

console.log(`${cpus()[0]?.model}, Node ${process.version}`);
const shapes = process.argv.slice(2);
let garnetTime = Number.NaN;
for (const { size, discount, peer: method = "modified", others = [] } of CASES) {
  if (shapes.length > 0 && !shapes.includes(size.shape)) continue;
  const [file, objectives] = [writeModel(size), [...MAIN, ...others]];
  const native = measureNatively(file, { discount }, objectives);
  const peer =
    method === "garnet"
      ? { method: "the Garnet", time: garnetTime }
      : measure(process.env.PYTHON ?? "python3", [beside("peer.py"), file, discount, method]);
  garnetTime ||= peer.time;
  const rows = objectives.map((objective, at) => {
    const wasm = measure("node", [beside("wasm.js"), file, discount, objective]);
    if (!(wasm.errorBound <= 1e-6)) throw new Error(`the error bound is ${wasm.errorBound}`);
    assertAgreement(wasm, native[at]);
    if (objective.kind === "mean" && peer.values) assertAgreement(wasm, peer);
    const figures = {
      wasm: wasm.time,
      cold: wasm.cold,
      native: native[at].time,
      "wasm ÷ QuantEcon": wasm.time / peer.time,
      "read ÷ QuantEcon": wasm.least.read / peer.time,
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
    `\n${size.shape}, ${size.states} states, γ ${discount}. QuantEcon takes ${rounded(peer.time)} ms (${peer.method}).`,
  );
  console.table(Object.fromEntries(rows));
}
