// The current experiment, its undo history, and the last version of it that was valid.

import { batch, computed, type ReadonlySignal, signal } from "@preact/signals";
import { admit, type Fault, RawModel } from "../api/bindings.js";
import { type Outline, outlineOf } from "../engine/outline.js";
import type { Source } from "../engine/source.js";
import {
  type Draft,
  type Experiment,
  isLarge,
  type LargeModel,
  type RunRecord,
} from "./document.js";

export interface Work extends Experiment<Draft | LargeModel> {
  /** Tells one piece of work from another. Edits keep it, and whatever is opened gets a new one. */
  id: string;
  /** The release that saved it. */
  release?: string | undefined;
}

export function randomId(): string {
  return crypto.getRandomValues(new Uint32Array(2)).join("-");
}

/** A model that the core has accepted. */
export interface Checked extends Outline {
  source: Source;
}

const MOST_UNDOS = 500;

/** What the solvers need of a draft. Moving a node changes it only if a learner reads positions. */
function textOf({ name: _, layout, ...draft }: Draft, withPositions: boolean): string {
  return JSON.stringify({ ...draft, layout: withPositions ? layout : { grid: layout?.grid } });
}

function check(source: string): Checked | Fault[] {
  let raw: RawModel | undefined;
  try {
    raw = RawModel.read(admit(source), "model", "{}");
    return { ...outlineOf(raw), source };
  } catch (error) {
    const { message, faults } = error as Error & { faults?: Fault[] };
    return faults ?? [{ message, state: undefined, action: undefined, normalisable: false }];
  } finally {
    raw?.free();
  }
}

export class Store {
  readonly work;
  readonly past = signal<Work[]>([]);
  readonly future = signal<Work[]>([]);
  readonly faults: ReadonlySignal<Fault[]>;
  /** What results are computed from. While the draft has faults, it lags behind `work`. */
  readonly valid: ReadonlySignal<Experiment<Checked> | undefined>;
  /** The id of the work. */
  readonly opened: ReadonlySignal<string>;
  readonly #accepted = new WeakMap<Draft | LargeModel, Outline>();
  #gesture: unknown;

  constructor(first: Work) {
    this.work = signal(first);
    this.opened = computed(() => this.work.value.id);
    const model = computed(() => this.work.value.model);
    const readsPositions = computed(() =>
      this.work.value.runs.some(({ settings }) => settings.features === "coordinates"),
    );
    const source = computed(() =>
      isLarge(model.value) ? model.value : textOf(model.value, readsPositions.value),
    );
    const checked = computed(() => {
      const { value } = source;
      if (typeof value !== "string") return { ...value.outline, source: value.source };
      const outline = this.#accepted.get(model.peek());
      return outline ? { ...outline, source: value } : check(value);
    });
    const none: Fault[] = [];
    this.faults = computed(() => (Array.isArray(checked.value) ? checked.value : none));
    let last: { opened: string; experiment: Experiment<Checked> } | undefined;
    this.valid = computed(() => {
      const opened = this.opened.value;
      if (!Array.isArray(checked.value))
        last = { opened, experiment: { ...this.work.value, model: checked.value } };
      return last?.opened === opened ? last.experiment : undefined;
    });
  }

  /** Notes that a worker has built `draft`, so that the page need not build it to check it. */
  accept(draft: Draft, outline: Outline): void {
    this.#accepted.set(draft, outline);
  }

  /** A change that can be undone. Consecutive changes with one `gesture` are undone together. */
  edit(next: Work, gesture?: unknown): void {
    const current = this.work.peek();
    const continues = gesture !== undefined && gesture === this.#gesture;
    this.#gesture = gesture;
    batch(() => {
      if (!continues && !isLarge(current.model))
        this.past.value = [...this.past.value, current].slice(-MOST_UNDOS);
      this.future.value = [];
      this.work.value = next;
    });
  }

  /** Replaces the active run. */
  editRun(run: RunRecord, gesture?: unknown): void {
    const work = this.work.peek();
    this.edit({ ...work, runs: [run, ...work.runs.slice(1)] }, gesture);
  }

  /** The gesture of the latest change. */
  get gesture(): unknown {
    return this.#gesture;
  }

  /** A change that is not added to the undo history, such as a selection. */
  adjust(next: Work): void {
    this.work.value = next;
  }

  forgetPast(): void {
    this.past.value = [];
  }

  undo(): void {
    this.#travel(this.past, this.future);
  }

  redo(): void {
    this.#travel(this.future, this.past);
  }

  #travel(from: Store["past"], to: Store["past"]): void {
    const [current, next] = [this.work.peek(), from.peek().at(-1)];
    if (!next) return;
    this.#gesture = undefined;
    batch(() => {
      from.value = from.value.slice(0, -1);
      if (!isLarge(current.model)) to.value = [...to.value, current];
      // Answers, the sweep's range, the checker's text and the way that results are shown are not
      // part of the undo history.
      const { sweep, checker, rewards, optimal, time, picture } = current.view;
      const typed = {
        view: { ...next.view, sweep, checker, rewards, optimal, time, picture },
        answers: current.answers,
      };
      this.work.value = next.id === current.id ? { ...next, ...typed } : next;
    });
  }
}
