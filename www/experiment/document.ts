// The experiment: the one document that everything on screen is a function of.

import * as v from "valibot";
import manifest from "../../package.json" with { type: "json" };
import type { Axis, ModelDocument, Objective } from "../api/bindings.js";
import type { Outline } from "../engine/outline.js";
import type { ModelFile } from "../engine/source.js";
import type { PolicyRows, RunSpec } from "../engine/trace.js";
import { type Answers, answersShape } from "./answers.js";
import { entry } from "./catalogue.js";
import { fieldsOf, MOST_NAMES, type System } from "./formulas.js";
import type { NamedPolicy } from "./named-policy.js";

export const RELEASE: string = manifest.version;
const FORMAT = "riskgrad-experiment";
/** Of experiments and of models. Each version only adds optional fields to the one before. */
export const VERSION = 3;
const VERSIONS = [1, 2, VERSION];
export const MOST_ITERATIONS = 1_000_000;
export const MOST_RUNS = 9;
export const MOST_POLICIES = 7;
export const LOCKS = ["model", "objective", "algorithm", "seed", "policy"] as const;

export type Lock = (typeof LOCKS)[number];

/** A model that has the right shape, but may break the rules. */
export type Draft = ModelDocument;

/** A model as formulas, which may have mistakes. */
export interface FormulaDraft
  extends Pick<Draft, "format" | "version" | "name" | "discount" | "horizon" | "layout"> {
  system: System;
}

/** A model too large to edit. It stays in its file. */
export interface LargeModel {
  name: string;
  source: ModelFile;
  outline: Outline;
  /** Whether `source.options` can set the discount and the start. */
  isTable: boolean;
  /** Whether the file gives a start. */
  hasStart: boolean;
}

export interface RunRecord<Policy = PolicyRows> extends RunSpec<Policy> {
  iterations: number;
  /** What the run gave when it was saved. */
  result?: { value: number } | undefined;
  /** A pinned run's letter, counted from A. It is absent while that is the run's place in the list. */
  letter?: number | undefined;
}

/** How the view of the optimum draws it. What is absent is chosen to suit the model. */
export interface Picture {
  kind?: "curves" | "map" | "table" | undefined;
  /** Which of the action's variables is drawn, counted from 0, or the value. */
  quantity?: number | "value" | undefined;
  /** Whether it draws the run's policy instead. */
  ofRun?: boolean | undefined;
}

/** With formulas, a run's policy goes by names. */
export type SavedRun = RunRecord<PolicyRows | NamedPolicy>;

/**
 * A policy to compare: given by names, the optimum of an objective, or the behaviour that the model's
 * counts record. The last two follow the model through its edits.
 */
export type KeptPolicy = { name: string } & (
  | { policy: NamedPolicy }
  | { optimum: Objective }
  | { logged: true }
);

export interface View {
  panels: string[];
  /** The panel that is enlarged. */
  large?: string | undefined;
  /** The name of the example whose story is told above the lab. */
  story?: string | undefined;
  editor?: "graph" | "grid" | "matrix" | "table" | "formulas" | undefined;
  /** Whether the editor's tools are out. */
  editing?: boolean | undefined;
  /** The selected state. */
  state?: string | undefined;
  axes?: Axis[] | undefined;
  /** Whether the slice passes through the optimum, and not the current policy. */
  throughOptimum?: boolean | undefined;
  lock?: Lock[] | undefined;
  /** Whether numbers are shown and typed as rewards. */
  rewards?: boolean | undefined;
  /** Whether the graph and the grid draw the optimum, and not the run's policy. */
  optimal?: boolean | undefined;
  /** With a horizon, the time at which the optimum is drawn. */
  time?: number | undefined;
  picture?: Picture | undefined;
  /** The range that was typed for the sweep, by the name of the parameter. */
  sweep?: Record<string, [number, number]> | undefined;
  /** The parameter of the formulas that is swept. Absent for the objective's. */
  swept?: string | undefined;
  /** What was pasted into the gradient checker, and whether the gradient is in logits. */
  checker?: { policy: string; gradient: string; softmax: boolean } | undefined;
}

export interface Experiment<Model = Draft | FormulaDraft, Run = SavedRun> {
  model: Model;
  /** The active run, then the pinned ones. */
  runs: [Run, ...Run[]];
  /** The first is the baseline. While it is absent, the lab chooses some. */
  policies?: KeptPolicy[] | undefined;
  view: View;
  answers?: Answers | undefined;
}

export type AnyModel = Draft | FormulaDraft | LargeModel;

export function isDraft(model: AnyModel): model is Draft {
  return "transitions" in model;
}

export function hasFormulas(model: AnyModel): model is FormulaDraft {
  return "system" in model;
}

export function isLarge(model: AnyModel): model is LargeModel {
  return "outline" in model;
}

export function specOf({ objective, algorithm, settings, seed, policy }: RunSpec): RunSpec {
  return { objective, algorithm, settings, seed, policy };
}

/** Whether a replay gives what was saved, but for rounding. */
export function agrees(saved: number, value: number): boolean {
  return Math.abs(saved - value) <= 1e-9 * Math.max(Math.abs(saved), Math.abs(value));
}

export function writeExperiment({ model, runs, policies, view, answers }: Experiment): string {
  const header = { format: FORMAT, version: VERSION, release: RELEASE };
  return JSON.stringify({ ...header, model, runs, policies, view, answers });
}

const finite = v.pipe(v.number(), v.finite());
const whole = (most: number): v.GenericSchema<number> =>
  v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(most));
/** Valibot's own records skip keys such as `__proto__`, which are names like any other here. */
const byName = (value: v.GenericSchema): v.GenericSchema =>
  v.pipe(
    v.custom<object>(
      (input) => input instanceof Object && !Array.isArray(input),
      "expected an object",
    ),
    v.transform(Object.values),
    v.array(value),
  );

const grid = v.strictObject({
  columns: v.pipe(whole(250_000), v.minValue(1)),
  cells: v.array(
    v.strictObject({
      terrain: v.picklist(["open", "wall", "cliff", "slippery", "goal", "hole"]),
      cost: finite,
    }),
  ),
  start: whole(250_000),
  slip: finite,
  sideways: v.optional(finite),
});

const draft = v.strictObject({
  format: v.literal("riskgrad-model"),
  version: v.picklist(VERSIONS),
  name: v.optional(v.string()),
  discount: finite,
  horizon: v.optional(finite),
  states: v.pipe(v.array(v.string()), v.maxLength(200_000)),
  actions: v.pipe(v.array(v.string()), v.maxLength(100_000)),
  start: byName(finite),
  startCounts: v.optional(byName(finite)),
  stateCosts: v.optional(byName(finite)),
  finalCosts: v.optional(byName(finite)),
  unexplored: v.optional(v.array(v.string())),
  transitions: v.pipe(
    v.array(v.unknown()),
    v.maxLength(100_000),
    v.array(
      v.strictObject({
        from: v.string(),
        action: v.string(),
        to: v.string(),
        probability: finite,
        cost: v.optional(finite),
        count: v.optional(finite),
        lower: v.optional(finite),
        upper: v.optional(finite),
        twin: v.optional(finite),
      }),
    ),
  ),
  layout: v.optional(
    v.strictObject({
      positions: v.optional(byName(v.strictTuple([finite, finite]))),
      grid: v.optional(grid),
    }),
  ),
});

const byKind = (list: v.GenericSchema, other: v.GenericSchema): v.GenericSchema =>
  v.lazy((input) => (Array.isArray(input) ? list : other));
const [formula, number] = [v.optional(v.string()), v.optional(finite)];

const formulaDraft = v.strictObject({
  ...v.pick(draft, ["format", "version", "name", "discount", "horizon", "layout"]).entries,
  system: v.strictObject({
    parameters: v.optional(
      byName(v.strictObject({ value: finite, min: number, max: number, step: number })),
    ),
    start: byName(v.string()),
    actions: byName(byKind(v.strictTuple([v.string(), v.string()]), byName(v.string()))),
    noise: v.optional(byName(v.string())),
    next: byName(v.string()),
    cost: formula,
    end: formula,
    endCost: formula,
    finalCost: formula,
  }),
});

const objective = v.looseObject({ kind: v.string() });

const keptPolicy = v.lazy((input) => {
  const [has, name] = [
    (field: string): boolean => input instanceof Object && field in input,
    v.string(),
  ];
  if (has("optimum")) return v.strictObject({ name, optimum: objective });
  if (has("logged")) return v.strictObject({ name, logged: v.literal(true) });
  return v.strictObject({ name, policy: byName(byName(v.pipe(finite, v.minValue(0)))) });
});

const run = v.strictObject({
  objective,
  algorithm: v.string(),
  settings: byName(v.unknown()),
  seed: whole(2 ** 32 - 1),
  policy: v.optional(byKind(v.array(v.array(finite)), byName(byName(finite)))),
  iterations: whole(MOST_ITERATIONS),
  result: v.optional(v.strictObject({ value: finite })),
  letter: v.optional(whole(MOST_RUNS - 2)),
});

const schema = v.strictObject({
  format: v.literal(FORMAT),
  version: v.picklist(VERSIONS),
  release: v.string(),
  model: v.lazy((model) => (model instanceof Object && "system" in model ? formulaDraft : draft)),
  runs: v.pipe(v.array(run), v.minLength(1), v.maxLength(MOST_RUNS)),
  policies: v.optional(v.pipe(v.array(keptPolicy), v.maxLength(MOST_POLICIES))),
  view: v.strictObject({
    panels: v.pipe(v.array(v.string()), v.maxLength(100)),
    large: v.optional(v.string()),
    story: v.optional(v.string()),
    editor: v.optional(v.picklist(["graph", "grid", "matrix", "table", "formulas"])),
    editing: v.optional(v.boolean()),
    state: v.optional(v.string()),
    axes: v.optional(
      v.pipe(v.array(v.strictObject({ state: v.string(), action: v.string() })), v.maxLength(2)),
    ),
    throughOptimum: v.optional(v.boolean()),
    lock: v.optional(v.array(v.picklist(LOCKS))),
    rewards: v.optional(v.boolean()),
    optimal: v.optional(v.boolean()),
    time: v.optional(whole(2 ** 32 - 1)),
    picture: v.optional(
      v.strictObject({
        kind: v.optional(v.picklist(["curves", "map", "table"])),
        quantity: v.optional(v.union([whole(100), v.literal("value")])),
        ofRun: v.optional(v.boolean()),
      }),
    ),
    sweep: v.optional(byName(v.strictTuple([finite, finite]))),
    swept: v.optional(v.string()),
    checker: v.optional(
      v.strictObject({ policy: v.string(), gradient: v.string(), softmax: v.boolean() }),
    ),
  }),
  answers: v.optional(answersShape),
});

/** Throws an error that gives the path to the first part of `input` that does not fit. */
export function assertShape(name: string, shape: v.GenericSchema, input: unknown): void {
  const [issue] = v.safeParse(shape, input, { abortEarly: true }).issues ?? [];
  if (!issue) return;
  const path = [name, v.getDotPath(issue)].filter(Boolean).join(".");
  const unknown = issue.expected === "never";
  throw new Error(`${path}: ${unknown ? "there is no such field" : issue.message.slice(0, 200)}`);
}

export function parseJson(name: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new Error(`${name} is not valid JSON: ${(cause as Error).message}`, { cause });
  }
}

/** Checks the document's shape. The core checks its numbers when they are used. */
export function readExperiment(text: string): Experiment & { release: string } {
  const input = parseJson("the experiment", text) as { version?: unknown } | null;
  if (typeof input?.version === "number" && input.version > VERSION) {
    throw new Error(
      `this experiment has format version ${input.version}, which is newer than this release ` +
        `reads (version ${VERSION}); update riskgrad to open it`,
    );
  }
  assertShape("experiment", schema, input);
  const { model, runs, policies, view, answers, release } = input as Experiment & {
    release: string;
  };
  // The page draws a row for each field, and no name has more than three.
  if (hasFormulas(model) && fieldsOf(model.system).length > 4 * MOST_NAMES)
    throw new Error(`experiment.model.system has too many names, and the limit is ${MOST_NAMES}`);
  for (const { objective, algorithm, policy } of runs) {
    if (policy && !Array.isArray(policy) && !hasFormulas(model))
      throw new Error("experiment.runs: a policy goes by names only if the model has formulas");
    entry("objectives", objective.kind);
    entry("algorithms", algorithm);
  }
  for (const kept of policies ?? []) if ("optimum" in kept) entry("objectives", kept.optimum.kind);
  const current = { ...model, version: VERSION } as const;
  return { model: current, runs, ...(policies && { policies }), view, answers, release };
}
