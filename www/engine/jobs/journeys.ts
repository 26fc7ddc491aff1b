// Exact quantities at the policies that a run has passed through.

import { json, type Progress } from "../../api/bindings.js";
import type { Bench } from "../bench.js";
import type { Trace } from "../trace.js";
import { type RunTo, train } from "./runs.js";

const MOST_STOPS = 100;

/** Measures evenly spaced points of the run, and its last. */
function* along<Stop>(
  bench: Bench,
  input: RunTo,
  what: string,
  measure: (progress: Progress) => Stop,
): Generator<Stop[], Stop[]> {
  // While a run plays it is usually ahead by now, and its snapshots are enough.
  const { run, iterations } = input;
  if (!bench.passed(run, iterations)) for (const _ of train(bench, input)) yield [];
  const { snapshots, latest, measured } = bench.passed(run, iterations) as Trace;
  const every = Math.ceil(snapshots.length / MOST_STOPS);
  const passed = snapshots.filter(
    ({ iteration }, at) => at % every === 0 && iteration < Math.max(iterations, 1),
  );
  return (
    latest.iteration === iterations ? [...passed.filter((each) => each !== latest), latest] : passed
  ).map((progress) => {
    const known = measured.get(progress) ?? {};
    known[what] ??= measure(progress);
    measured.set(progress, known);
    return known[what] as Stop;
  });
}

export interface Fate {
  iteration: number;
  meanCost: number;
  success: number;
}

export function fates(bench: Bench, input: RunTo): Generator<Fate[], Fate[]> {
  return along(bench, input, "fate", ({ iteration, policy }) => {
    const { meanCost, success } = bench.model.episodes(json(policy), 0, 0);
    return { iteration, meanCost, success };
  });
}

type Weights = Pick<Progress, "correction" | "reweighting">;

export interface Belief {
  iteration: number;
  exact: Required<Weights> & { occupancy: Float64Array };
  estimated: Weights;
}

export function beliefs(bench: Bench, input: RunTo): Generator<Belief[], Belief[]> {
  return along(bench, input, "belief", (progress) => {
    const { correction, reweighting, occupancy } = bench.model.evaluate(
      json(input.run.objective),
      json(progress.policy),
    );
    const estimated = { correction: progress.correction, reweighting: progress.reweighting };
    return {
      iteration: progress.iteration,
      exact: { correction, reweighting, occupancy },
      estimated,
    };
  });
}
