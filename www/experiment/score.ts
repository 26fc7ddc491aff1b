// A score that may be known only roughly, in words.

import type { Score } from "../api/bindings.js";
import { roundUp, show } from "../widgets/format.js";
import type { Sense } from "./sense.js";

/** Whether a score's error could reach its third digit. */
export function isRough({ value, errorBound }: Score): boolean {
  return Number.isFinite(value) && errorBound > 1e-3 * Math.abs(value) + 1e-9;
}

/** A rough score is marked as such, and comes with its error if that could reach its second digit. */
export function showScore(score: Score, sense: Sense): string {
  const { value, errorBound } = score;
  if (!isRough(score)) return sense.show(value);
  const isWide = Number.isFinite(errorBound) && errorBound > 1e-2 * Math.abs(value);
  return isWide
    ? `${sense.show(value, 3)} ± ${show(roundUp(errorBound), 2)}`
    : `≈ ${sense.show(value, 3)}`;
}

/** Whether two scores are the same, as far as their bounds and their digits can tell. */
export function scoresAgree(one: Score, other: Score, { show }: Sense): boolean {
  const slack = one.errorBound + other.errorBound;
  if (!Number.isFinite(slack)) return show(one.value, 3) === show(other.value, 3);
  return show(one.value) === show(other.value) || Math.abs(one.value - other.value) <= slack;
}
