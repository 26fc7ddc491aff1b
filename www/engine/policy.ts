// Policies in the inputs of jobs. The page keeps rows, and a worker is sent one flat array.

import { type FlatPolicy, json } from "../api/bindings.js";
import { flatten, optionsAndPolicy, policyArgument } from "../api/policy.js";

export type PolicyRows = number[][];

/** A policy as a job gets it. It is still in rows if it is malformed, or never left its thread. */
export type JobPolicy = FlatPolicy | PolicyRows;

/** Several jobs are asked about each policy, and the page never changes one in place. */
const flattened = new WeakMap<PolicyRows, FlatPolicy>();

/** A job's input with every field named `policy` flattened, at any depth of plain objects. */
export function withFlatPolicies(input: unknown): unknown {
  if (!input || Object.getPrototypeOf(input) !== Object.prototype) return input;
  return Object.fromEntries(
    Object.entries(input).map(([name, value]) => {
      if (name !== "policy") return [name, withFlatPolicies(value)];
      const flat = flattened.get(value) ?? flatten(value);
      if (flat) flattened.set(value, flat);
      return [name, flat ?? value];
    }),
  );
}

/** The policy as the core's methods take it. */
export function flat(policy: JobPolicy): FlatPolicy | string {
  return Array.isArray(policy) ? policyArgument(policy) : policy;
}

/** Options as the core's methods take them: as JSON, with any well-formed policy apart. */
export function policyApart(options: {
  policy?: JobPolicy | undefined;
}): [string, FlatPolicy | undefined] {
  const { policy, ...others } = options;
  return !policy || Array.isArray(policy) ? optionsAndPolicy(options) : [json(others), policy];
}

/** The probability of the action in this column, in the state in this row. */
export function shareAt(policy: JobPolicy, row: number, column: number): number | undefined {
  if (Array.isArray(policy)) return policy[row]?.[column];
  const width = policy.entries.length / policy.rows;
  return column >= 0 && column < width ? policy.entries[row * width + column] : undefined;
}

export function areEqual(left: JobPolicy | undefined, right: JobPolicy | undefined): boolean {
  if (left === right) return true;
  if (!left || !right) return false;
  const [ours, theirs] = [flat(left), flat(right)];
  if (typeof ours === "string" || typeof theirs === "string") return ours === theirs;
  return (
    ours.rows === theirs.rows &&
    ours.entries.length === theirs.entries.length &&
    ours.entries.every((share, at) => share === theirs.entries[at])
  );
}
