// Replays one experiment.

import { json, type Objective, type Progress, RawModel, type RawRun } from "../api/bindings.js";
import { can } from "../api/capabilities.js";
import { optionsAndPolicy, policyArgument } from "../api/policy.js";
import { measure } from "../engine/jobs/measure.js";
import { solve } from "../engine/jobs/optimum.js";
import { LoadedModel } from "../engine/loaded-model.js";
import { type Measured, reachedBy, type Values } from "../engine/measured.js";
import { trainOptions } from "../engine/trace.js";
import { missedTolerances } from "../experiment/accuracy.js";
import { agrees, type Experiment, type RunRecord } from "../experiment/document.js";
import { activeRun } from "../experiment/fitting.js";

export interface Replay {
  objective: Objective;
  algorithm: string;
  seed: number;
  iteration: number;
  value: number;
  /** Both are absent for a measure of the total that cannot be solved. */
  optimum: number | undefined;
  gap: number | undefined;
  policy: number[][];
  /** The value that the experiment was saved with, and whether the replay gives it again. */
  saved?: number | undefined;
  agrees?: boolean | undefined;
  /** A sentence for each of the optimum and the value that missed its tolerance, if any did. */
  warnings?: string[] | undefined;
}

export interface Pace {
  /** How long one run may take. */
  seconds: number;
  report?(iteration: number): void;
}

/** Throws if the algorithm cannot start. */
export function train(model: RawModel, run: RunRecord, { seconds, report }: Pace): Progress {
  const deadline = performance.now() + 1000 * seconds;
  const raw: RawRun = model.train(json(run.objective), ...optionsAndPolicy(trainOptions(run)));
  try {
    let progress = raw.progress();
    while (progress.iteration < run.iterations) {
      if (performance.now() > deadline) {
        throw new Error(
          `stopped at iteration ${progress.iteration} of ${run.iterations} after ${seconds} s; raise --timeout to finish`,
        );
      }
      raw.advance(json(run.iterations - progress.iteration), 200);
      progress = raw.progress();
      report?.(progress.iteration);
    }
    return progress;
  } finally {
    raw.free();
  }
}

/** A run of no iterations needs no algorithm, so it has a result even if its own cannot start. */
function progressOf(model: RawModel, run: RunRecord, pace: Pace): Progress | undefined {
  try {
    return train(model, run, pace);
  } catch (error) {
    if (run.iterations > 0) throw error;
    return undefined;
  }
}

export function withModel<Output>({ model }: Experiment, use: (raw: RawModel) => Output): Output {
  const raw = RawModel.read(json(model), "model", "{}");
  try {
    return use(raw);
  } finally {
    raw.free();
  }
}

/** `names` are the quantities to measure where the run ends. */
export function replay(
  experiment: Experiment,
  pace: Pace,
  names: Measured[] = [],
): Replay & { facts: Values } {
  const [run, axis] = [activeRun(experiment), experiment.view.axes?.[0]];
  const { objective, algorithm, seed, iterations: iteration, result } = run;
  return withModel(experiment, (model) => {
    const progress = progressOf(model, run, pace);
    const start = run.policy ?? model.uniformPolicy();
    const policy = progress?.iteration ? progress.policy : start;
    const evaluation = model.evaluate(json(objective), policyArgument(policy));
    const { value } = progress?.iteration ? progress : evaluation;
    const loaded = new LoadedModel(model);
    const solution = can(objective, "optimum") ? solve(loaded, objective) : undefined;
    const [optimum, warnings] = [solution?.value, missedTolerances(solution, evaluation)];
    // An algorithm in logits moves its start off the zeros, and that value may be the one saved.
    const replayed = [value, progress?.value ?? value];
    return {
      objective,
      algorithm,
      seed,
      iteration,
      value,
      optimum,
      gap: optimum === undefined ? undefined : value - optimum,
      policy,
      saved: result?.value,
      agrees: result && replayed.some((each) => agrees(result.value, each)),
      warnings: warnings.length > 0 ? warnings : undefined,
      facts: measure(loaded, {
        run,
        progress: progress && reachedBy(progress),
        axis,
        names,
      }),
    };
  });
}
