// A score that may be known only roughly, in words.

import type { Score } from "../api/bindings.js";
import type { Sense } from "./sense.js";

/** A score whose error could reach its third digit is marked as approximate. */
export function showScore({ value, errorBound }: Score, { show }: Sense): string {
  const isRough = Number.isFinite(value) && errorBound > 1e-3 * Math.abs(value) + 1e-9;
  return isRough ? `≈ ${show(value, 3)}` : show(value);
}

/** Whether two scores are the same, as far as their bounds and their digits can tell. */
export function scoresAgree(one: Score, other: Score, { show }: Sense): boolean {
  const slack = one.errorBound + other.errorBound;
  if (!Number.isFinite(slack)) return show(one.value, 3) === show(other.value, 3);
  return show(one.value) === show(other.value) || Math.abs(one.value - other.value) <= slack;
}
