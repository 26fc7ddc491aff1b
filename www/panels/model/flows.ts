// The Markov chain that a policy makes of a model.

import { max, rollup, rollups, sum } from "d3-array";
import { inducedChain, type Transition } from "../../api/bindings.js";
import type { Draft } from "../../experiment/document.js";
import { dependsOnTime } from "../../experiment/draft.js";
import { indexOf } from "../../experiment/policy.js";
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
  const place = indexOf([...new Set(transitions.flatMap(({ from, to }) => [from, to]))]);
  // The actions that a period offers divide the shares of those that it lacks.
  const offered = dependsOnTime({ transitions })
    ? rollup(
        transitions,
        (outcomes) => sum(outcomes, (each) => reading.share(each) * each.probability),
        ({ from }) => from,
      )
    : undefined;
  const outcomes = transitions.flatMap((each) => [
    place.get(each.from) ?? 0,
    place.get(each.to) ?? 0,
    reading.share(each) / (offered?.get(each.from) || 1),
    each.probability,
    reading.reweighting(each),
  ]);
  return inducedChain(Float64Array.from(outcomes)).map(({ outcome, ...step }) => {
    const { from, to } = transitions[outcome] as Transition;
    return { from, to, ...step };
  });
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
