// Policies by the names of states and actions. Formulas may gain or lose states at any edit, so their
// runs keep policies in this form, which also leaves out all that is still uniform.

import { mode, sum } from "d3-array";
import type { PolicyRows } from "../engine/trace.js";
import { own } from "./draft.js";
import type { PolicyLayout } from "./policy.js";

/** Probabilities by state and action. A state's other actions share the rest evenly. */
export type NamedPolicy = Record<string, Record<string, number>>;

/** A policy with more numbers than this was not set by hand. It is rounded, to keep links short. */
const MOST_EXACT = 24;
const DECIMALS = 3;
const NEGLIGIBLE = 1e-12;

const toDecimals = (share: number, decimals: number): number => Number(share.toFixed(decimals));
const isTyped = (share = 0): boolean => share === toDecimals(share, 2 * DECIMALS);

/** Numbers that were typed stay. Each of the others passes on what its rounding leaves over. */
function rounded(row: number[]): number[] {
  let owed = 0;
  const near = row.map((share) => {
    if (isTyped(share)) return share;
    const kept = Math.max(toDecimals(share + owed, DECIMALS), 0);
    owed += share - kept;
    return kept;
  });
  const last = row.findLastIndex((share, at) => !isTyped(share) && (near[at] ?? 0) > 0);
  return last < 0 ? near : near.with(last, toDecimals((near[last] ?? 0) + owed, 2 * DECIMALS));
}

export function nameRows(
  rows: PolicyRows,
  { states, actions, uniform }: PolicyLayout,
): NamedPolicy {
  /** The columns to list. The commonest share is left to be implied. */
  const listed = (row: number[], state: number): number[] => {
    const offered = row.flatMap((_, at) => (uniform[state]?.[at] ? at : []));
    const implied =
      offered.length > 0 && mode(offered.map((at) => row[at]).sort((a = 0, b = 0) => a - b));
    return offered.filter((at) => row[at] !== implied);
  };
  const exact = rows.map(listed);
  const isLong = sum(exact, ({ length }) => length) > MOST_EXACT;
  return Object.fromEntries(
    rows.flatMap((given, state) => {
      if (!exact[state]?.length) return [];
      const isKept = !isLong || exact[state].every((at) => isTyped(given[at]));
      const row = isKept ? given : rounded(given);
      return [
        [states[state], Object.fromEntries(listed(row, state).map((at) => [actions[at], row[at]]))],
      ];
    }),
  );
}

/** States and actions that the model lacks are passed over, and their shares go to the others. */
export function rowsOf(named: NamedPolicy, { states, actions, uniform }: PolicyLayout): PolicyRows {
  return uniform.map((even, state) => {
    const shares = own(named, states[state] as string);
    if (!shares) return even;
    const given = even.map((offered, at) => (offered ? own(shares, actions[at] as string) : 0));
    const [left, others] = [1 - sum(given), given.filter((share) => share === undefined).length];
    const row = given.map((share) => share ?? (left > NEGLIGIBLE ? left / others : 0));
    const total = sum(row);
    if (Math.abs(total - 1) <= NEGLIGIBLE) return row;
    return total > 0 ? row.map((share) => share / total) : even;
  });
}
