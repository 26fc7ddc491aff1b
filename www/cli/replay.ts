// Replays one experiment, and compares it with its assignment.

import { isDeepStrictEqual } from "node:util";
import { json, type Objective, RawModel } from "../api/bindings.js";
import { trainOptions } from "../engine/trace.js";
import { defaults, entry } from "../experiment/catalogue.js";
import { agrees, type Experiment, type Lock } from "../experiment/document.js";
import { shapeOf } from "../experiment/policy.js";

export interface Replay {
  objective: Objective;
  algorithm: string;
  seed: number;
  iteration: number;
  value: number;
  optimum: number;
  gap: number;
  policy: number[][];
  /** The value that the experiment was saved with, and whether the replay gives it again. */
  saved?: number | undefined;
  agrees?: boolean | undefined;
}

export function replay(
  { model: draft, runs: [run] }: Experiment,
  seconds: number,
  report: (iteration: number) => void,
): Replay {
  const { objective, algorithm, seed, iterations, result } = run;
  const deadline = performance.now() + 1000 * seconds;
  const model = RawModel.fromJson(json(draft));
  let raw: ReturnType<RawModel["train"]> | undefined;
  try {
    raw = model.train(json(objective), json(trainOptions(run)));
    let progress = raw.progress();
    while (progress.iteration < iterations) {
      if (performance.now() > deadline) {
        throw new Error(
          `stopped at iteration ${progress.iteration} of ${iterations} after ${seconds} s; raise --timeout to finish`,
        );
      }
      raw.advance(json(iterations - progress.iteration), 200);
      progress = raw.progress();
      report(progress.iteration);
    }
    const { iteration, value, policy } = progress;
    const optimum = model.solve(json(objective), "{}").value;
    return {
      objective,
      algorithm,
      seed,
      iteration,
      value,
      optimum,
      gap: value - optimum,
      policy,
      saved: result?.value,
      agrees: result && agrees(result.value, value),
    };
  } finally {
    raw?.free();
    model.free();
  }
}

/** What a lock protects, in a form where layout, order and defaults make no difference. */
function essence({ model, runs: [run] }: Experiment, lock: Lock): unknown {
  const nonZero = (table: object = {}): object =>
    Object.fromEntries(Object.entries(table).filter(([, value]) => value !== 0));
  switch (lock) {
    case "model": {
      const outcomes = model.transitions.map(({ from, action, to, probability, cost = 0 }) =>
        JSON.stringify([from, action, to, probability, cost]),
      );
      return [
        model.discount,
        model.states.toSorted(),
        nonZero(model.start),
        nonZero(model.stateCosts),
        outcomes.sort(),
      ];
    }
    case "objective":
      return { ...(run.objective.kind === "robust" && { tau: 0 }), ...run.objective };
    case "algorithm":
      return [
        run.algorithm,
        { ...defaults(entry("algorithms", run.algorithm)), ...run.settings, turns: undefined },
      ];
    case "seed":
      return run.seed;
    case "policy":
      return run.policy ?? shapeOf(model).uniform;
  }
}

/** The assignment's own locks count, whatever the submission says of them. */
export function changedFields(assignment: Experiment, submission: Experiment): Lock[] {
  return (assignment.view.lock ?? []).filter(
    (lock) => !isDeepStrictEqual(essence(assignment, lock), essence(submission, lock)),
  );
}
