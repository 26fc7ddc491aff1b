// Keeps the numbers that a lesson's part names in step with its lab.

import { computed, effect, type ReadonlySignal, signal } from "@preact/signals";
import { group } from "d3-array";
import type { Axis, Progress } from "../api/bindings.js";
import type { Solver } from "../engine/engine.js";
import { MEASURED } from "../engine/measured.js";
import { type About, Task } from "../engine/task.js";
import { fieldOf } from "../experiment/catalogue.js";
import { type Run, specOf } from "../experiment/document.js";
import { type Shape, shapeOf, shareOf } from "../experiment/policy.js";
import { fromPreset, overlay } from "../experiment/presets.js";
import type { Session } from "../experiment/session.js";
import { type Part, splitFact } from "./lesson.js";

export type Values = Record<string, number | undefined>;

interface Scene {
  shape: Shape;
  run: Run;
  /** Absent if the run has not moved. An algorithm that cannot start still has a policy to measure. */
  progress: Progress | undefined;
  axis: Axis | undefined;
}

async function read(
  solver: Solver,
  { shape, run, progress, axis }: Scene,
  wanted: string[],
): Promise<Values> {
  const { objective } = run;
  const start = run.policy ?? shape.uniform;
  const policy = progress?.iteration ? progress.policy : start;
  const names = MEASURED.filter((name) => wanted.includes(name));
  const optimal = wanted.includes("optimalTheta")
    ? (await solver.run("solve", objective)).policy
    : undefined;
  return {
    ...Object.fromEntries(
      ["alpha", "weight", "radius", "tau"].map((name) => [
        name,
        fieldOf(objective, name) as number | undefined,
      ]),
    ),
    iteration: progress?.iteration ?? 0,
    nashGap: progress?.nashGap,
    theta: axis && shareOf(shape, policy, axis),
    startTheta: axis && shareOf(shape, start, axis),
    optimalTheta: axis && optimal && shareOf(shape, optimal, axis),
    ...(await solver.run("measure", { objective, policy, names })),
  };
}

export class Facts {
  readonly values: ReadonlySignal<Values>;
  /** Whether every value is for the lab as it is now. */
  readonly isSettled: ReadonlySignal<boolean>;
  readonly error = signal<string>();
  readonly #fixed = signal<Values>({});
  readonly #pending = signal(0);
  readonly #closing = new AbortController();

  constructor(session: Session, part: Part) {
    const wanted = group(part.facts.map(splitFact), ([name]) => name);
    const quantities = (name: string): string[] =>
      wanted.get(name)?.map(([, quantity]) => quantity) ?? [];
    const live = new Task<Scene & About, Values>(session.engine, (solver, scene) =>
      read(solver, scene, quantities("")),
    );
    const stop = effect(() => {
      const [experiment, progress] = [
        session.store.valid.value,
        session.results.trained.value?.progress,
      ];
      if (!experiment || !wanted.has("")) return;
      const {
        model,
        runs: [run],
      } = experiment;
      live.request({ model, shape: model, run, progress, axis: session.view.value.axes?.[0] });
    });
    this.#closing.signal.addEventListener("abort", () => {
      stop();
      live.request(undefined);
    });
    this.values = computed(() => ({ ...this.#fixed.value, ...live.answer.value?.output }));
    this.isSettled = computed(
      () => !live.busy.value && !session.results.training.busy.value && this.#pending.value === 0,
    );
    for (const name of wanted.keys()) {
      if (name) void this.#replay(session, part, name, quantities(name));
    }
  }

  async #replay(
    { engine }: Session,
    { preset = {}, cases }: Part,
    name: string,
    quantities: string[],
  ): Promise<void> {
    this.#pending.value++;
    try {
      const {
        model,
        runs: [run],
        view,
      } = fromPreset(overlay(preset, cases[name] ?? {}));
      const solver = engine.solver(JSON.stringify(model), this.#closing.signal);
      const { iterations } = run;
      const { progress } =
        iterations > 0 ? await solver.run("replay", { run: specOf(run), iterations }) : {};
      const values = await read(
        solver,
        { shape: shapeOf(model), run, progress, axis: view.axes?.[0] },
        quantities,
      );
      this.#fixed.value = {
        ...this.#fixed.value,
        ...Object.fromEntries(
          quantities.map((quantity) => [`${name}.${quantity}`, values[quantity]]),
        ),
      };
    } catch (error) {
      if (!this.#closing.signal.aborted)
        this.error.value = `The case "${name}" cannot be computed: ${(error as Error).message}`;
    }
    this.#pending.value--;
  }

  close(): void {
    this.#closing.abort();
  }
}
