// The pinned runs' letters, which never shift, and labels that tell the runs apart.

import { greatest, range } from "d3-array";
import { describeObjective, entry, ownSettings } from "./catalogue.js";
import type { RunRecord, SavedRun } from "./document.js";
import { MOST_RUNS } from "./fields.js";
import type { PolicyLayout } from "./policy.js";

export const MOST_PINS = MOST_RUNS - 1;

/** Each run's letter, counted from A. */
export function lettersOf(pinned: SavedRun[]): number[] {
  return pinned.map((run, at) => run.letter ?? at);
}

/** The list with a run added under the first free letter, or with one removed. */
export function repin(
  pinned: SavedRun[],
  change: { add?: SavedRun; remove?: SavedRun },
): SavedRun[] {
  const letters = lettersOf(pinned);
  const all = pinned.map((run, at) => ({ run, letter: letters[at] }));
  if (change.add)
    all.push({ run: change.add, letter: range(MOST_PINS).find((free) => !letters.includes(free)) });
  return all
    .filter(({ run }) => run !== change.remove)
    .map(({ run, letter }, at) => ({ ...run, letter: letter === at ? undefined : letter }));
}

type Entry = [state: number, action: number];

const rounded = (share = 0): number => Number(share.toPrecision(4));

/**
 * A few policy entries that are enough to tell the runs' starts apart. There is at least one,
 * unless every start is uniform.
 */
function tellingEntries(pinned: RunRecord[], { uniform }: PolicyLayout): Entry[] {
  const starts = pinned.map((run) => run.policy ?? uniform);
  const all = uniform.flatMap((row, state) => row.map((_, action): Entry => [state, action]));
  const chosen: Entry[] = [];
  for (const [at, start] of starts.entries()) {
    for (const other of at === 0 ? [uniform] : starts.slice(0, at)) {
      const gap = ([state, action]: Entry): number =>
        Math.abs(rounded(start[state]?.[action]) - rounded(other[state]?.[action]));
      if (start === other || chosen.some(gap)) continue;
      // The first of two equal gaps is taken, in spite of rounding.
      const widest = greatest(all, (each) => gap(each).toFixed(9));
      if (widest && gap(widest) > 0) chosen.push(widest);
    }
  }
  return chosen;
}

export interface PinLabel {
  /** Such as "40 steps from π(risky | choose) = 0.55". */
  course: string;
  /** Such as "Projected gradient, step 0.1; CVaR, α 0.5; seed 1". */
  method: string;
}

export function labelPins(pinned: RunRecord[], layout: PolicyLayout): PinLabel[] {
  const entries = tellingEntries(pinned, layout);
  return pinned.map((run) => {
    const start = entries.map(
      ([state, action]) =>
        `π(${layout.actions[action]} | ${layout.states[state]}) = ${rounded(run.policy?.[state]?.[action])}`,
    );
    const settings = ownSettings(run).map(({ text }) => text);
    const algorithm = [entry("algorithms", run.algorithm).label, ...settings].join(", ");
    const from = (run.policy && start.join(", ")) || "uniform";
    return {
      course: `${run.iterations} step${run.iterations === 1 ? "" : "s"} from ${from}`,
      method: `${algorithm}; ${describeObjective(run.objective)}; seed ${run.seed}`,
    };
  });
}
