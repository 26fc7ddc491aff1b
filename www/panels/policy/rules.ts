// One row of a policy in words: its stretches of one action, or the (s, S) rule that it follows.

import { range } from "d3-array";
import { describePlayed } from "../../experiment/schedule.js";
import { shorten } from "../../widgets/format.js";
import { type Dimension, levelName } from "./dimensions.js";
import type { Sheet } from "./sheet.js";

/** At `s` or below, the action tops the state's variable up to `S`. Above `s`, it is 0. */
export interface Threshold {
  s: number;
  S: number;
}

/** A row's rule, "never" if its action is always 0, and nothing if it follows no such rule. */
function thresholdOf(
  { across, spotAt, schedule }: Sheet,
  action: Dimension,
  row: number,
): Threshold | "never" | undefined {
  let rule: Threshold | undefined;
  let hasStopped = false;
  for (let column = 0; column < across.count; column++) {
    const spot = spotAt(column, row);
    const [choice, other] = spot ? schedule.played(spot.state, spot.time) : [];
    if (other) return undefined;
    if (!choice) continue;
    const [s, amount] = [across.first + column, action.first + (action.levels[choice[0]] ?? 0)];
    if (amount === 0) hasStopped = true;
    else if (hasStopped || amount < 0 || (rule && s + amount !== rule.S)) return undefined;
    else rule = { s, S: s + amount };
  }
  return hasStopped ? (rule ?? "never") : undefined;
}

const MOST_CELLS = 100_000;

/** Each row's (s, S) rule, if every row has one or never acts. A single point is no evidence of a rule. */
export function thresholdsOf(
  sheet: Sheet,
  action: Dimension,
): (Threshold | undefined)[] | undefined {
  const { across, up } = sheet;
  const rows = up?.count ?? 1;
  if (across.names || action.names || across.count * rows > MOST_CELLS) return undefined;
  const found = range(rows).map((row) => thresholdOf(sheet, action, row));
  const rules = found.map((each) => (each === "never" ? undefined : each));
  const isEvident = rules.some((rule) => rule && rule.s > across.first);
  return isEvident && !found.includes(undefined) ? rules : undefined;
}

export function describeThreshold(
  { across }: Sheet,
  action: Dimension,
  rule: Threshold | undefined,
): string {
  return rule
    ? `at ${across.name} ${rule.s} or less, ${action.name} up to ${rule.S}`
    : `${action.name} is always 0`;
}

const MOST_LISTED = 3;

/** Such as "slow at waiting 0 to 2; fast at waiting 3 to 20". Nothing if it has more than `most` stretches. */
export function describeStretches(
  { across, spotAt, schedule }: Sheet,
  row: number,
  most: number,
): string | undefined {
  const stretches: { from: number; to: number; text: string }[] = [];
  for (let column = 0; column < across.count; column++) {
    const spot = spotAt(column, row);
    const played = spot ? schedule.played(spot.state, spot.time) : [];
    if (played.length === 0) continue;
    const [text, last] = [describePlayed(schedule.model.actions, played), stretches.at(-1)];
    if (last?.text === text) last.to = column;
    else if (stretches.push({ from: column, to: column, text }) > most) return undefined;
  }
  const where = (from: number, to: number): string => {
    const names = (levels: number[]): string[] =>
      levels.map((level) => shorten(levelName(across, level), 24));
    if (across.isOrdered)
      return `at ${across.name} ${names([...new Set([from, to])]).join(" to ")}`;
    const listed = range(from, Math.min(to + 1, from + MOST_LISTED));
    return `in ${names(listed).join(", ")}${to - from >= MOST_LISTED ? ", …" : ""}`;
  };
  return (
    stretches.map(({ from, to, text }) => `${text} ${where(from, to)}`).join("; ") || "no choice"
  );
}
