// The results that every panel shares, kept in step with the experiment.

import { computed, effect, type ReadonlySignal } from "@preact/signals";
import type { Evaluation, Objective, RawSolution } from "../api/bindings.js";
import type { Engine } from "../engine/engine.js";
import { type About, isSame, Task } from "../engine/task.js";
import type { PolicyRows, RunSpec, Trained } from "../engine/trace.js";
import { missedTolerances, solvingProgress } from "./accuracy.js";
import { specOf } from "./document.js";
import { type Schedule, scheduleOf, usesTime } from "./schedule.js";
import type { Checked, Store } from "./store.js";

export interface Problem {
  model: Checked;
  objective: Objective;
}

/** A problem, and the policy that the active run is at. */
export interface Position extends Problem {
  policy: PolicyRows;
}

/** A computed object that keeps its identity while its fields do. */
function stable<Value extends object>(
  compute: () => Value | undefined,
): ReadonlySignal<Value | undefined> {
  let last: Value | undefined;
  return computed(() => {
    const next = compute();
    if (!isSame(next, last)) last = next;
    return last;
  });
}

export class Results {
  readonly run: ReadonlySignal<RunSpec | undefined>;
  readonly problem: ReadonlySignal<Problem | undefined>;
  readonly position: ReadonlySignal<Position | undefined>;
  /** The active run as far as it has got, and never an earlier run. */
  readonly trained: ReadonlySignal<Trained | undefined>;
  /** Whether the algorithm works in logits, and so has moved the start off its zeros. */
  readonly isStartMixed: ReadonlySignal<boolean>;
  readonly training: Task<{ model: Checked; run: RunSpec; iterations: number }, Trained>;
  readonly evaluation: Task<Position, Evaluation>;
  readonly optimum: Task<Problem, RawSolution>;
  /** Whether the model has a discount below 1 and no horizon, as the papers' theorems assume. */
  readonly isDiscounted: ReadonlySignal<boolean>;
  /** The latest optimum, which may be stale. */
  readonly best: ReadonlySignal<Schedule | undefined>;
  /** Whether the optimum changes its actions with the time, which no run's policy can. */
  readonly usesTime: ReadonlySignal<boolean>;
  /** Says which of the optimum and the evaluation missed the tolerance, and why. Empty if neither did. */
  readonly inaccuracy: ReadonlySignal<string>;
  readonly #stops: (() => void)[] = [];

  constructor({ valid }: Store, engine: Engine) {
    this.run = stable(() => valid.value && specOf(valid.value.runs[0]));
    this.problem = stable(
      () => valid.value && { model: valid.value.model, objective: valid.value.runs[0].objective },
    );
    this.training = new Task(engine, (solver, { run, iterations }, partial) =>
      solver.run("train", { run, iterations }, { partial }),
    );
    this.evaluation = new Task(engine, (solver, { objective, policy }) =>
      solver.run("evaluate", { objective, policy }),
    );
    this.optimum = new Task(engine, (solver, { objective }, _, tell) => {
      const describe = solvingProgress();
      return solver.run("solve", objective, { report: (error) => tell(describe(error)) });
    });

    this.isDiscounted = computed(() => {
      const { discount = 0, horizon } = valid.value?.model ?? {};
      return discount < 1 && horizon === undefined;
    });
    this.best = computed(() => {
      const answer = this.optimum.answer.value;
      return answer && scheduleOf(answer.input.model, answer.output);
    });
    this.usesTime = computed(() => this.best.value !== undefined && usesTime(this.best.value));
    this.inaccuracy = computed(() =>
      missedTolerances(
        this.optimum.answer.value?.output,
        this.evaluation.answer.value?.output,
      ).join(" "),
    );
    this.trained = computed(() => {
      const { input, output } = this.training.answer.value ?? {};
      const isActive = input?.run === this.run.value && input?.model === valid.value?.model;
      const isAhead = (output?.progress.iteration ?? 0) > (valid.value?.runs[0].iterations ?? 0);
      return isActive && !isAhead ? output : undefined;
    });
    this.isStartMixed = computed(() => {
      const [given, progress] = [this.run.value?.policy, this.trained.value?.progress];
      const isLifted = (row: number[], state: number): boolean =>
        row.some((share, action) => share > 0 && given?.[state]?.[action] === 0);
      return progress?.iteration === 0 && progress.policy.some(isLifted);
    });
    this.position = stable(() => {
      const [problem, progress] = [this.problem.value, this.trained.value?.progress];
      const policy = progress?.iteration ? progress.policy : this.run.value?.policy;
      return problem && { ...problem, policy: policy ?? problem.model.uniform };
    });

    this.#follow(this.evaluation, () => this.position.value);
    this.#follow(this.optimum, () => this.problem.value);
    this.#follow(this.training, () => {
      const [experiment, run] = [valid.value, this.run.value];
      return (
        experiment &&
        run && { model: experiment.model, run, iterations: experiment.runs[0].iterations }
      );
    });
  }

  #follow<Input extends About, Output>(
    task: Task<Input, Output>,
    input: () => Input | undefined,
  ): void {
    this.#stops.push(
      effect(() => task.request(input())),
      () => task.request(undefined),
    );
  }

  close(): void {
    for (const stop of this.#stops) stop();
  }
}
