// One lab's state, and the changes that its controls can make. Two labs share none of it.

import { batch, computed, effect, signal } from "@preact/signals";
import type { Axis } from "../api/bindings.js";
import { Engine } from "../engine/engine.js";
import type { RunSpec, Table } from "../engine/trace.js";
import type { Answers } from "./answers.js";
import {
  agrees,
  type Draft,
  type Experiment,
  isLarge,
  type Lock,
  MOST_RUNS,
  RELEASE,
  type Run,
  type View,
} from "./document.js";
import { freshName, replaceState } from "./draft.js";
import { Player } from "./player.js";
import { moveTo, refit, shapeOf } from "./policy.js";
import { Results } from "./results.js";
import { Store, type Work } from "./store.js";
import { commitTyping } from "./typing.js";

export interface Notice {
  /** A notice replaces an earlier one on the same topic. */
  topic: string;
  text: string;
  isError?: boolean;
  action?: { label: string; act(): void };
}

export class Session {
  readonly engine = new Engine();
  readonly store: Store;
  readonly results: Results;
  readonly player: Player;
  readonly notices = signal<Notice[]>([]);
  readonly model = computed(() => this.store.work.value.model);
  readonly view = computed(() => this.store.work.value.view);
  readonly isRobust = computed(() => this.store.work.value.runs[0].objective.kind === "robust");
  /** The policy that the active run is at, in the shape of the current draft. Absent if uniform. */
  readonly policy = computed((): Table | undefined => {
    const [run] = this.store.work.value.runs;
    const progress = this.results.trained.value?.progress;
    return run.iterations > 0 && progress?.iteration ? progress.policy : run.policy;
  });
  /** The experiment as it is saved, with the active run's result. A large model cannot be saved. */
  readonly document = computed((): Experiment | undefined => {
    const {
      model,
      runs: [run, ...pinned],
      view,
      answers,
    } = this.store.work.value;
    if (isLarge(model)) return undefined;
    return { model, runs: [this.#withResult(run), ...pinned], view, answers };
  });
  #release = RELEASE;
  readonly #stops: (() => void)[];

  constructor(first: Work & { release?: string }) {
    const { release = RELEASE, ...work } = first;
    this.#release = release;
    this.store = new Store(work);
    this.results = new Results(this.store, this.engine);
    this.player = new Player(this.store, this.results, this.engine);
    this.#stops = [
      effect(() => this.#compareWithSaved()),
      effect(() => {
        const text = "This page may not start workers, so long computations will make it pause.";
        if (this.engine.unthreaded.value) this.tell({ topic: "workers", text });
      }),
    ];
  }

  #finalValue(run: Run): number | undefined {
    const progress = this.results.trained.value?.progress;
    const isFinal = progress?.iteration === run.iterations && this.store.faults.value.length === 0;
    return isFinal ? progress.value : undefined;
  }

  #withResult(run: Run): Run {
    const value = this.#finalValue(run);
    return value === undefined ? run : { ...run, result: { value } };
  }

  #compareWithSaved(): void {
    const [run] = this.store.work.value.runs;
    const [saved, value] = [run.result?.value, this.#finalValue(run)];
    if (saved === undefined || value === undefined || agrees(saved, value)) return;
    const text = `This run was saved with the value ${saved} by release ${this.#release}. Replayed here, it gives ${value}.`;
    this.tell({ topic: "replay", text });
  }

  tell(notice: Notice): void {
    this.notices.value = [
      ...this.notices.peek().filter(({ topic }) => topic !== notice.topic),
      notice,
    ];
  }

  dismiss(topic: string): void {
    this.notices.value = this.notices.peek().filter((notice) => notice.topic !== topic);
  }

  isLocked(field: Lock): boolean {
    return this.view.value.lock?.includes(field) ?? false;
  }

  open({ release = RELEASE, ...work }: Work & { release?: string }): void {
    commitTyping();
    this.#release = release;
    batch(() => {
      this.player.pause();
      for (const topic of ["file", "replay"]) this.dismiss(topic);
      this.store.open(work);
    });
  }

  /** Starts a new run from the current policy, unless `change` gives another. */
  restart(change: Partial<RunSpec>, gesture?: unknown): void {
    const {
      runs: [run, ...pinned],
      ...rest
    } = this.store.work.peek();
    // The turns that were taken by hand belong to the old run.
    const { turns: _, ...settings } = change.settings ?? run.settings;
    const next = {
      ...run,
      policy: this.policy.peek(),
      ...change,
      settings,
      iterations: 0,
      result: undefined,
    };
    this.store.edit({ ...rest, runs: [next, ...pinned] }, gesture);
  }

  /** Sets one action's probability. The state's other actions share the rest. */
  setShare(axis: Axis, share: number, gesture?: unknown): void {
    const model = this.model.peek();
    const shape = isLarge(model) ? model.outline : shapeOf(model);
    if (!this.isLocked("policy"))
      this.restart(
        { policy: moveTo(shape, this.policy.peek() ?? shape.uniform, [axis], [share]) },
        gesture,
      );
  }

  /** While paused, a change of method goes back to the run's start, so that methods can be compared. */
  changeMethod(change: Partial<RunSpec>, gesture?: unknown): void {
    const { policy } = this.store.work.peek().runs[0];
    this.restart(this.player.playing.peek() ? change : { policy, ...change }, gesture);
  }

  editModel(change: (draft: Draft) => Draft, gesture?: unknown): void {
    const {
      model,
      runs: [run, ...pinned],
      ...rest
    } = this.store.work.peek();
    if (isLarge(model) || this.isLocked("model")) return;
    const next = change(model);
    const fields = ["discount", "states", "start", "stateCosts", "transitions"] as const;
    if (fields.every((field) => next[field] === model[field])) {
      if (next !== model)
        this.store.edit({ ...rest, model: next, runs: [run, ...pinned] }, gesture);
      return;
    }
    const carry = (each: Run): Run => ({
      ...each,
      policy: each.policy && refit(each.policy, shapeOf(model), shapeOf(next)),
      result: undefined,
    });
    const active = carry({ ...run, policy: this.policy.peek(), iterations: 0 });
    this.store.edit({ ...rest, model: next, runs: [active, ...pinned.map(carry)] }, gesture);
  }

  /** A name for a new state, which none of the results on screen can be mistaken for. */
  freshState(): string {
    const [model, shown] = [this.model.peek(), this.store.valid.peek()?.model.states ?? []];
    return freshName("s", isLarge(model) ? shown : [...model.states, ...shown]);
  }

  /** The selection and the slice follow the state to its new name. */
  renameState(old: string, name: string): void {
    const { state, axes } = this.view.peek();
    batch(() => {
      this.editModel((draft) => replaceState(draft, old, name));
      this.look({
        state: state === old ? name : state,
        axes: axes?.map((axis) => (axis.state === old ? { ...axis, state: name } : axis)),
      });
    });
  }

  look(change: Partial<View>): void {
    const work = this.store.work.peek();
    this.store.adjust({ ...work, view: { ...work.view, ...change } });
  }

  answer(answers: Answers): void {
    this.store.adjust({ ...this.store.work.peek(), answers });
  }

  /** Keeps a copy of the active run, or of the given ones. The oldest make room. */
  pin(...added: Run[]): void {
    const {
      runs: [run, ...pinned],
      ...rest
    } = this.store.work.peek();
    const kept = [...pinned, ...(added.length > 0 ? added : [this.#withResult(run)])].slice(
      1 - MOST_RUNS,
    );
    this.store.edit({ ...rest, runs: [run, ...kept] });
  }

  unpin(run: Run): void {
    const {
      runs: [active, ...pinned],
      ...rest
    } = this.store.work.peek();
    this.store.edit({ ...rest, runs: [active, ...pinned.filter((each) => each !== run)] });
  }

  close(): void {
    for (const stop of this.#stops) stop();
    this.player.close();
    this.results.close();
    this.engine.close();
  }
}
