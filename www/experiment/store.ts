// The current experiment, its undo history, and the last version of it that was valid.

import { batch, computed, effect, type ReadonlySignal, signal } from "@preact/signals";
import { admit, type Fault, RawModel } from "../api/bindings.js";
import type { Engine } from "../engine/engine.js";
import { type Outline, outlineOf } from "../engine/outline.js";
import { faultsOf, type Source } from "../engine/source.js";
import {
  type AnyModel,
  type Draft,
  type Experiment,
  type FormulaDraft,
  hasFormulas,
  isLarge,
  type RunRecord,
  type SavedRun,
} from "./document.js";
import { expansionTask } from "./expansion.js";
import { fitRun, nameRun } from "./fitting.js";

export interface Work extends Experiment<AnyModel> {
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
  /** What it was expanded from. */
  formulas?: FormulaDraft | undefined;
  /** What its formulas expand to, if that is small enough to draw. */
  table?: Draft | undefined;
}

const MOST_UNDOS = 500;

/** What the solvers need of a draft. Moving a node changes it only if a learner reads positions. */
function textOf(
  { name: _, layout, ...draft }: Draft | FormulaDraft,
  withPositions: boolean,
): string {
  return JSON.stringify({ ...draft, layout: withPositions ? layout : { grid: layout?.grid } });
}

function check(source: string): Checked | Fault[] {
  let raw: RawModel | undefined;
  try {
    raw = RawModel.read(admit(source), "model", "{}");
    return { ...outlineOf(raw), source };
  } catch (error) {
    return faultsOf(error);
  } finally {
    raw?.free();
  }
}

function mapRuns<Run>(
  [run, ...pinned]: Work["runs"],
  change: (run: SavedRun) => Run,
): [Run, ...Run[]] {
  return [change(run), ...pinned.map(change)];
}

export class Store {
  readonly work;
  readonly past = signal<Work[]>([]);
  readonly future = signal<Work[]>([]);
  readonly faults: ReadonlySignal<Fault[]>;
  /** What results are computed from. It lags behind `work` while the model has faults or is being expanded. */
  readonly valid: ReadonlySignal<Experiment<Checked, RunRecord> | undefined>;
  /** Whether `valid` lags. */
  readonly isBehind: ReadonlySignal<boolean>;
  readonly expansion;
  readonly close: () => void;
  /** The id of the work. */
  readonly opened: ReadonlySignal<string>;
  readonly #accepted = new WeakMap<AnyModel, Outline>();
  #gesture: unknown;

  constructor(first: Work, engine: Engine) {
    this.work = signal(first);
    this.opened = computed(() => this.work.value.id);
    const model = computed(() => this.work.value.model);
    const readsPositions = computed(() =>
      this.work.value.runs.some(({ settings }) => settings.features === "coordinates"),
    );
    const source = computed(() =>
      isLarge(model.value) ? model.value : textOf(model.value, readsPositions.value),
    );
    const needsExpansion = computed(() => hasFormulas(model.value));
    const expansion = expansionTask(engine);
    this.expansion = expansion;
    const stop = effect(() => {
      const id = this.opened.value;
      expansion.request(
        needsExpansion.value ? { model: { source: source.value as string }, id } : undefined,
      );
    });
    this.close = () => {
      stop();
      expansion.request(undefined);
    };
    // During a drag this is the expansion of a slightly earlier value, so that the views keep up.
    const expanded = computed(() => {
      const [answer, error] = [expansion.answer.value, expansion.error.value];
      if (error) return faultsOf(new Error(error));
      return answer?.input.id === this.opened.value ? answer.output : undefined;
    });
    const checked = computed((): Checked | Fault[] | undefined => {
      if (needsExpansion.value) return expanded.value;
      const { value } = source;
      if (typeof value !== "string") return { ...value.outline, source: value.source };
      const outline = this.#accepted.get(model.peek());
      return outline ? { ...outline, source: value } : check(value);
    });
    const none: Fault[] = [];
    this.faults = computed(() => (Array.isArray(checked.value) ? checked.value : none));
    this.isBehind = computed(
      () => this.faults.value.length > 0 || expansion.busy.value || expansion.stopped.value,
    );
    let last: { opened: string; experiment: Experiment<Checked, RunRecord> } | undefined;
    this.valid = computed(() => {
      const [opened, model] = [this.opened.value, checked.value];
      // Starting the new runs on the old states would only delay the results that are wanted.
      const isAwaited = expansion.isStale.value && model === last?.experiment.model;
      if (model && !Array.isArray(model) && !isAwaited) {
        const { runs, ...rest } = this.work.value;
        last = {
          opened,
          experiment: { ...rest, model, runs: mapRuns(runs, (run) => fitRun(run, model)) },
        };
      }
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
      this.work.value = this.#withNamedPolicies(next);
    });
  }

  /** Policies come from the views in the rows of the latest expansion, which the next may not have. */
  #withNamedPolicies(work: Work): Work {
    const layout = work.id === this.opened.peek() && this.valid.peek()?.model;
    if (!layout || !hasFormulas(work.model)) return work;
    return { ...work, runs: mapRuns(work.runs, (run) => nameRun(run, layout)) };
  }

  /** Replaces the active run. */
  editRun(run: SavedRun, gesture?: unknown): void {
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
      const { sweep, swept, checker, rewards, optimal, time, picture } = current.view;
      const typed = {
        view: { ...next.view, sweep, swept, checker, rewards, optimal, time, picture },
        answers: current.answers,
      };
      this.work.value = next.id === current.id ? { ...next, ...typed } : next;
    });
  }
}
