// Policies on their way to the core. A flat array is copied at once, where nested arrays would be
// written out as text and parsed.

import { reserve } from "../../pkg/riskgrad.js";
import { type FlatPlan, type FlatPolicy, json } from "./bindings.js";
import { admitPlan, flatPlanOf } from "./plan.js";

/** A table with more entries than this is no model's policy, so it is not worth flattening. */
const MOST_ENTRIES = 2 ** 27;

/** The rows one after another, or undefined unless `table` is a rectangle of finite numbers. */
export function flatten(table: unknown): FlatPolicy | undefined {
  if (!Array.isArray(table)) return undefined;
  const isRow = (row: unknown): row is ArrayLike<unknown> =>
    Array.isArray(row) || row instanceof Float64Array;
  const [rows, width] = [table.length, isRow(table[0]) ? table[0].length : 0];
  if (width === 0 || rows * width > MOST_ENTRIES) return undefined;
  const entries = new Float64Array(rows * width);
  let at = 0;
  for (const row of table) {
    if (!isRow(row) || row.length !== width) return undefined;
    for (let column = 0; column < width; column++) {
      const share = row[column];
      if (!Number.isFinite(share)) return undefined;
      // Adding 0 turns −0 into 0, as JSON does.
      entries[at++] = (share as number) + 0;
    }
  }
  return { entries, rows };
}

function admitFlat(policy: FlatPolicy | undefined): FlatPolicy | undefined {
  if (policy) reserve(1e6 + policy.entries.byteLength);
  return policy;
}

/** A caller's policy as the core takes it. A malformed one goes as JSON, for the core to explain. */
export function policyArgument(policy: unknown): FlatPolicy | string {
  return admitFlat(flatten(policy)) ?? json(policy);
}

/** As `policyArgument`, for the methods that also take a plan. */
export function policyOrPlan(given: unknown): FlatPolicy | FlatPlan | string {
  const plan = flatPlanOf(given);
  return plan ? admitPlan(plan) : policyArgument(given);
}

/** A caller's options as the core takes them: as JSON, with any well-formed policy apart. */
export function optionsAndPolicy(options: unknown): [string, FlatPolicy | undefined] {
  if (!options || Object.getPrototypeOf(options) !== Object.prototype)
    return [json(options), undefined];
  const { policy, ...others } = options as { policy?: unknown };
  const flat = admitFlat(flatten(policy));
  return [json(flat ? others : options), flat];
}
