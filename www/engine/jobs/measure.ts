// The numbers that a lesson quotes, by name.

import { json } from "../../api/bindings.js";
import type { Bench } from "../bench.js";
import type { Measured } from "../measured.js";
import type { AtPolicy } from "./live.js";
import { histogram } from "./surveys.js";

const MOMENT_HORIZON = 20;

export function measure(
  bench: Bench,
  { names, ...input }: AtPolicy & { names: Measured[] },
): Record<string, number | undefined> {
  const { model } = bench;
  const [objective, policy] = [json(input.objective), json(input.policy)];
  const quantity = (name: Measured): number | undefined => {
    switch (name) {
      case "value":
        return model.evaluate(objective, policy).value;
      case "optimum":
        return model.solve(objective, json({ tolerance: 1e-11 })).value;
      case "mean":
        return model.evaluate(json({ kind: "mean" }), policy).value;
      case "totalRisk":
        return histogram(bench, { ...input, seed: 1 }).risk;
      case "success":
      case "meanCost":
        return model.episodes(policy, 0, 0)[name];
      case "secondMoment":
        return model.weightMoments(objective, policy, MOMENT_HORIZON).at(-1);
      default:
        return model.certify(objective, policy, "{}")[name];
    }
  };
  return Object.fromEntries(names.map((name) => [name, quantity(name)]));
}
