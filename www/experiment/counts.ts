// Keeps a draft's probabilities in step with its counts.

import { group, sum } from "d3-array";
import { frequencies, type Transition } from "../api/bindings.js";

const isCounted = ({ count }: Transition): boolean => count !== undefined;
const keyOf = ({ from, action, time }: Transition): string => JSON.stringify([from, action, time]);
const countsOf = (row: Transition[]): string => String(row.map(({ count }) => count));

/** The new outcomes of one action, which had the `old` ones. */
function recountRow(row: Transition[], old: Transition[] | undefined): Transition[] {
  const isKept = old?.every(isCounted) ? row.some(isCounted) : row.every(isCounted);
  if (!isKept) return row;
  const isUnchanged = old
    ? countsOf(old) === countsOf(row)
    : Math.abs(sum(row, ({ probability }) => probability) - 1) < 1e-9;
  if (isUnchanged) return row;
  const shares = frequencies(Float64Array.from(row, ({ count = 0 }) => count));
  return row.map(({ count = 0, ...outcome }, at) => ({
    ...outcome,
    probability: shares[at] as number,
    count,
  }));
}

/**
 * An outcome that joins an action with counts was never seen, so its count is 0. Where an action's counts
 * have changed, its probabilities become their shares.
 */
export function recount(next: Transition[], old: Transition[]): Transition[] {
  if (!next.some(isCounted)) return next;
  const before = group(old, keyOf);
  const rows = new Map(
    [...group(next, keyOf)].map(([key, row]) => [key, recountRow(row, before.get(key)).values()]),
  );
  return next.map((outcome) => rows.get(keyOf(outcome))?.next().value ?? outcome);
}
