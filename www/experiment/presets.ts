// A short way to write an experiment, and the one that each example opens with.

import * as v from "valibot";
import { json, type Objective, RawModel } from "../api/bindings.js";
import { defaults, entry } from "./catalogue.js";
import { assertShape, type Draft, type Experiment, readExperiment, type View, writeExperiment } from "./document.js";
import { own, type Point } from "./draft.js";
import { draftOf } from "./grid.js";
import { moveTo, shapeOf, shareOf } from "./policy.js";

export interface Preset {
  /** A built-in example, whose own preset fills in whatever is not given here. */
  example?: string;
  options?: object;
  model?: Draft;
  objective?: Objective;
  algorithm?: string;
  settings?: Record<string, unknown>;
  seed?: number;
  /** Probabilities by state and action. The other actions share the rest. */
  policy?: Record<string, Record<string, number>>;
  iterations?: number;
  view?: Partial<View>;
}

export const FIRST_PANELS = ["model", "landscape", "state", "progress", "cost"];

const cvar = (alpha: number): Objective => ({ kind: "cvar", alpha });
const slice = (...axes: [string, string][]): Partial<View> => ({
  axes: axes.map(([state, action]) => ({ state, action })),
  state: axes[0]?.[0],
});

const EXAMPLES: Record<string, Preset & { positions?: Record<string, Point> }> = {
  bandit: {
    policy: { choose: { risky: 0.55 } },
    view: slice(["choose", "risky"]),
    positions: { choose: [0.05, 0.5], free: [0.92, 0.04], full: [0.92, 0.5], half: [0.92, 0.96] },
  },
  "tight-bound": {
    policy: { s0: { a1: 4 / 9 } },
    view: slice(["s0", "a1"]),
  },
  portfolio: {
    objective: cvar(0.6),
    view: slice(["invest", "stocks"], ["invest", "bonds"]),
  },
  machine: {
    view: slice(["worn", "service"], ["failing", "service"]),
    positions: { new: [0.06, 0.3], worn: [0.52, 0.12], failing: [0.94, 0.5], broken: [0.4, 0.95] },
  },
  inventory: { objective: cvar(0.3), view: slice(["stock 0", "order 3"], ["stock 1", "order 0"]) },
  cliffwalk: { objective: cvar(0.25) },
};

const fields = ["example", "options", "model", "objective", "algorithm", "settings", "seed", "policy", "iterations", "view"];
const shape = v.strictObject(Object.fromEntries(fields.map((name) => [name, v.optional(v.unknown())])));

export function fromPreset(given: Preset): Experiment {
  assertShape("preset", shape, given);
  const name = given.example ?? "bandit";
  const { positions, ...base } = (given.model ? undefined : own(EXAMPLES, name)) ?? {};
  const { options = {}, objective = cvar(0.5), algorithm = "projected-gradient", ...rest } = { ...base, ...given };
  const made = given.model ?? draftOf(RawModel.example(name, json(options)));
  const settings = { ...defaults(entry("algorithms", algorithm)), ...rest.settings };
  const { model, runs, view } = readExperiment(
    writeExperiment({
      model: positions ? { ...made, layout: { positions } } : made,
      runs: [{ objective, algorithm, settings, seed: rest.seed ?? 1, iterations: rest.iterations ?? 0 }],
      view: { panels: FIRST_PANELS, ...base.view, ...given.view },
    }),
  );
  const outline = shapeOf(model);
  for (const [state, shares] of Object.entries(rest.policy ?? {})) {
    const axes = Object.keys(shares).map((action) => ({ state, action }));
    const missing = axes.find((axis) => !shareOf(outline, outline.uniform, axis));
    if (missing) throw new Error(`preset.policy: state "${state}" has no action "${missing.action}"`);
    runs[0].policy = moveTo(outline, runs[0].policy ?? outline.uniform, axes, Object.values(shares));
  }
  return { model, runs, view };
}
