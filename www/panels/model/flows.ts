// The Markov chain that a policy makes of a model.

import { groups, max, rollups, sum } from "d3-array";
import type { Draft } from "../../experiment/document.js";
import type { Reading } from "./reading.js";

/** The chance of a step from one state to another, over all the actions that are played. */
export interface Flow {
  from: string;
  to: string;
  probability: number;
  /** The factor that the adversary puts on it. */
  reweighting: number;
}

export function flowsOf({ transitions }: Draft, reading: Reading): Flow[] {
  return groups(
    transitions,
    ({ from }) => from,
    ({ to }) => to,
  ).flatMap(([from, successors]) =>
    successors.flatMap(([to, outcomes]) => {
      const chances = outcomes.map((each) => reading.share(each) * each.probability);
      const probability = sum(chances);
      const weight = sum(
        outcomes,
        (each, at) => (chances[at] as number) * reading.reweighting(each),
      );
      return probability > 0 ? { from, to, probability, reweighting: weight / probability } : [];
    }),
  );
}

/** For each state that has actions, the one that is played, or nothing if the policy mixes several. */
export function actionsPlayed(
  { transitions }: Draft,
  reading: Reading,
): Map<string, string | undefined> {
  return new Map(
    rollups(
      transitions,
      (outcomes) => {
        const most = max(outcomes, reading.share) ?? 0;
        return most >= 0.9
          ? outcomes.find((each) => reading.share(each) === most)?.action
          : undefined;
      },
      ({ from }) => from,
    ),
  );
}
