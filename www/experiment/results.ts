// The results that every panel shares, kept in step with the experiment.

import { computed, effect, type ReadonlySignal } from "@preact/signals";
import type { Evaluation, Objective, RawSolution } from "../api/bindings.js";
import { can } from "../api/capabilities.js";
import type { Engine } from "../engine/engine.js";
import { type About, isSame, Task } from "../engine/task.js";
import type { PolicyRows, RunSpec, Trained } from "../engine/trace.js";
import { missedTolerances, solvingProgress } from "./accuracy.js";
import { specOf } from "./document.js";
import { type Optima, scoreOptima } from "./optima.js";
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
  /** For the risk of the total, while a view shows them: the optima by both criteria. */
  readonly optima: Task<Problem & { solution: RawSolution | undefined }, Optima>;
  /** Whether the model has a discount below 1 and no horizon, as the papers' theorems assume. */
  readonly isDiscounted: ReadonlySignal<boolean>;
  /** Whether the objective is of the total, which the core refuses for want of a horizon or a discount. */
  readonly isUnbounded: ReadonlySignal<boolean>;
  /** The latest optimum, which may be stale. */
  readonly best: ReadonlySignal<Schedule | undefined>;
  /** What the optimum acts on and no run's policy can, in words. Empty if it needs only the state. */
  readonly memory: ReadonlySignal<string>;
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

    this.optima = new Task(engine, (solver, { objective, solution }) =>
      scoreOptima(solver, objective, solution),
    );

    this.isDiscounted = computed(() => {
      const { discount = 0, horizon } = valid.value?.model ?? {};
      return discount < 1 && horizon === undefined;
    });
    this.isUnbounded = computed(() => {
      const { model, objective } = this.problem.value ?? {};
      const isEndless = model?.discount === 1 && model.horizon === undefined;
      return (
        isEndless &&
        can(objective, "total") &&
        /needs a horizon/.test(this.evaluation.error.value ?? "")
      );
    });
    this.best = computed(() => {
      const answer = this.optimum.answer.value;
      return answer && scheduleOf(answer.input.model, answer.output);
    });
    const isReward = computed(() => valid.value?.view.rewards);
    this.memory = computed(() => {
      const best = this.best.value;
      if (best?.remembers) return `the time and the ${isReward.value ? "reward" : "cost"} so far`;
      return best && usesTime(best) ? "the time" : "";
    });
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
    this.#follow(this.optimum, () =>
      can(this.problem.value?.objective, "optimum") ? this.problem.value : undefined,
    );
    const showsOptima = computed(() =>
      valid.value?.view.panels.some((id) => id === "policy" || id === "cost"),
    );
    this.#stops.push(
      effect(() => this.#requestOptima(showsOptima.value ? this.problem.value : undefined)),
      () => this.optima.request(undefined),
    );
    this.#follow(this.training, () => {
      const [experiment, run] = [valid.value, this.run.value];
      return (
        experiment &&
        run && { model: experiment.model, run, iterations: experiment.runs[0].iterations }
      );
    });
  }

  /** They wait for the optimum, and until it comes the earlier ones are kept as stale. */
  #requestOptima(problem: Problem | undefined): void {
    const isWanted = can(problem?.objective, "total") && !this.optimum.error.value;
    const { input, output: solution } = this.optimum.answer.value ?? {};
    const isReady = isSame(input, can(problem?.objective, "optimum") ? problem : undefined);
    const wanted = problem && isWanted && isReady ? { ...problem, solution } : undefined;
    this.optima.request(wanted, isWanted);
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
