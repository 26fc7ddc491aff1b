// Whether a replay gives what was saved. Within a release it does so to the last bits. Between
// releases a solver may round differently, and a link may have rounded the policy.

import type { Progress } from "../api/bindings.js";
import type { PolicyRows } from "./policy.js";

/** The significant digits of a policy in a link that has no room for all of them. */
export const LINK_DIGITS = 6;

export const TOLERANCE = {
  withinRelease: 1e-9,
  betweenReleases: 1e-6,
  /** Of a rounded policy's probabilities, and of its value. */
  rounded: 10 ** (2 - LINK_DIGITS),
};

export function agrees(saved: number, value: number, tolerance: number): boolean {
  // A value that should be 0 is all rounding, so the scale has a floor.
  const scale = Math.max(Math.abs(saved), Math.abs(value), tolerance);
  return Number.isFinite(value) && Math.abs(saved - value) <= tolerance * scale;
}

/** What another release reached, as far as its file says. */
export interface Saved {
  value: number | undefined;
  rows: PolicyRows | undefined;
}

export function reproduces(progress: Progress, { value, rows = [] }: Saved): boolean {
  const isNear = (row: number[], state: number): boolean =>
    row.every(
      (share, at) => Math.abs(share - (progress.policy[state]?.[at] ?? 0)) <= TOLERANCE.rounded,
    );
  return (
    (value === undefined || agrees(value, progress.value, TOLERANCE.betweenReleases)) &&
    rows.every(isNear)
  );
}
