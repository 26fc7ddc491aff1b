// A guarantee in words and numbers, as every view gives it.

import type { Objective, Score, Support } from "../../api/bindings.js";
import { fieldOf } from "../../experiment/catalogue.js";
import type { Sense } from "../../experiment/sense.js";
import { count, show } from "../../widgets/format.js";

const DIGITS = 4;

/** A guarantee with its error added, and rounded toward the worse side, so that it stays one. */
export function showBound({ value, errorBound }: Score, sense: Sense): string {
  const bound = value + (errorBound > 1e-9 * Math.abs(value) ? errorBound : 0);
  if (!Number.isFinite(bound) || bound === 0) return sense.show(bound);
  const unit = Math.min(10 ** (Math.floor(Math.log10(Math.abs(bound))) + 1 - DIGITS), 1);
  return sense.show(Math.ceil(bound / unit - 1e-6) * unit, 12);
}

/** A level keeps all its digits, since 99.95% is not 100%. */
export function showLevel(objective: Objective): string {
  return `${show(100 * Number(fieldOf(objective, "level")), 10)}%`;
}

/** The ceiling on a step's cost, for a guarantee that lets an action lead anywhere. */
export function describeCeiling(
  { worstCost, largestCost }: Pick<Support, "worstCost" | "largestCost">,
  { show, words }: Sense,
): string {
  const ceiling = `No unlisted step is taken to have a worse ${words.cost} than ${show(worstCost)}`;
  if (largestCost === worstCost) return `${ceiling}, the worst that is listed.`;
  return largestCost > worstCost
    ? `${ceiling}. That is better than the model's own worst ${words.cost}, ${show(largestCost)}, so the promise rests on that choice.`
    : `${ceiling}.`;
}

/** The least share of the largest gain that is worth naming. */
export const NOTABLE_GAIN = 0.01;

/** Says so if the doubt about an estimated start loosens the guarantee. */
export function describeStartGain({ startGain, episodes, rows }: Support): string {
  return episodes > 0 && startGain > NOTABLE_GAIN * (rows[0]?.gain ?? 0) + 1e-9
    ? `The start rests on ${count(episodes, "episode")}. If it were known to be as estimated, the bound would tighten by ${show(startGain, 2)}.`
    : "";
}
