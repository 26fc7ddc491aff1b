// Between a run as it is saved, whose policy may go by names, and the run that the core is given.

import { json, RawModel } from "../api/bindings.js";
import { outlineOf } from "../engine/outline.js";
import type { PolicyRows } from "../engine/trace.js";
import { type Experiment, hasFormulas, type RunRecord, type SavedRun } from "./document.js";
import { type NamedPolicy, nameRows, rowsOf } from "./named-policy.js";
import { type PolicyLayout, policyLayoutOf } from "./policy.js";

// A task starts again when an input is another object, so the same run must give the same one.
const policies = new WeakMap<NamedPolicy, { layout: PolicyLayout; rows: PolicyRows }>();
const fitted = new WeakMap<SavedRun, RunRecord>();
const origins = new WeakMap<RunRecord, SavedRun>();

/** The run with its policy in the rows of `layout`. */
export function fitRun(run: SavedRun, layout: PolicyLayout): RunRecord {
  const { policy } = run;
  if (!policy || Array.isArray(policy)) return run as RunRecord;
  let known = policies.get(policy);
  if (known?.layout !== layout) known = { layout, rows: rowsOf(policy, layout) };
  policies.set(policy, known);
  const earlier = fitted.get(run);
  const result = earlier?.policy === known.rows ? earlier : { ...run, policy: known.rows };
  fitted.set(run, result);
  origins.set(result, run);
  return result;
}

/** Formulas are expanded on this thread, so it is for presets and the command, and not for edits. */
export function layoutNow(model: Experiment["model"]): PolicyLayout {
  if (!hasFormulas(model)) return policyLayoutOf(model);
  const raw = RawModel.fromJson(json(model), "{}");
  try {
    return outlineOf(raw);
  } finally {
    raw.free();
  }
}

/** The active run, with its policy in rows. */
export function activeRun({ model, runs: [run] }: Experiment): RunRecord {
  return run.policy && !Array.isArray(run.policy)
    ? fitRun(run, layoutNow(model))
    : (run as RunRecord);
}

/** The run that `fitRun` made this one from. */
export function asSaved(run: RunRecord): SavedRun {
  return origins.get(run) ?? run;
}

/** The run with its policy, which is in the rows of `layout`, by names. */
export function nameRun(run: SavedRun, layout: PolicyLayout): SavedRun {
  return Array.isArray(run.policy) ? { ...run, policy: nameRows(run.policy, layout) } : run;
}
