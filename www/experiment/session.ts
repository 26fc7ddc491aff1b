// One lab's state, and the changes that its controls can make. Two labs share none of it.

import { batch, computed, effect, signal } from "@preact/signals";
import type { Axis, Objective } from "../api/bindings.js";
import { Engine } from "../engine/engine.js";
import type { PolicyRows, RunSpec } from "../engine/trace.js";
import type { Answers } from "./answers.js";
import { PLAIN_ROBUST, withKind, withObjective, withValue } from "./catalogue.js";
import {
  agrees,
  type Draft,
  type Experiment,
  type FormulaDraft,
  hasFormulas,
  isDraft,
  isLarge,
  type KeptPolicy,
  type Lock,
  MOST_POLICIES,
  RELEASE,
  type RunRecord,
  type SavedRun,
  type View,
} from "./document.js";
import { type Choice, freshName, replaceAction, replaceState } from "./draft.js";
import { asSaved, fitRun } from "./fitting.js";
import type { System } from "./formulas.js";
import { nameExactly, rowsOf } from "./named-policy.js";
import { MOST_PINS, repin } from "./pins.js";
import { Player } from "./player.js";
import { moveTo, type PolicyLayout, policyLayoutOf, refit } from "./policy.js";
import { Results } from "./results.js";
import { type Scope, scopeOf, withScope } from "./scope.js";
import { COSTS, REWARDS } from "./sense.js";
import { randomId, Store, type Work } from "./store.js";
import { OWN_STORY } from "./stories.js";
import { commitTyping } from "./typing.js";

type Change = Partial<RunSpec<SavedRun["policy"]>>;

export interface Notice {
  /** A notice replaces an earlier one on the same topic. */
  topic: string;
  text: string;
  isError?: boolean;
  action?: { label: string; act(): void };
  /** The answers to a question that the notice asks. */
  answers?: { label: string; act(): void }[];
  /** Whether it stays until its cause has gone, and so cannot be dismissed. */
  lasts?: boolean;
}

/** What a lab opens. It is a new piece of work, unless it has the id of an earlier one. */
export type Opening = Omit<Work, "id"> & { id?: string };

/** JSON has no infinity, so a run of infinite value is saved without its result. */
function recorded(value: number): RunRecord["result"] {
  return Number.isFinite(value) ? { value } : undefined;
}

const NO_LAYOUT: PolicyLayout = { states: [], actions: [], uniform: [] };

export class Session {
  readonly engine = new Engine();
  readonly store: Store;
  readonly results: Results;
  readonly player: Player;
  readonly notices = signal<Notice[]>([]);
  readonly model = computed(() => this.store.work.value.model);
  readonly view = computed(() => this.store.work.value.view);
  readonly sense = computed(() => (this.view.value.rewards ? REWARDS : COSTS));
  /** The kind of the active objective. It changes less often than the objective does. */
  readonly kind = computed(() => this.store.work.value.runs[0].objective.kind);
  /** Whether its measure is applied to each step or to the total. */
  readonly scope = computed(() => scopeOf(this.store.work.value.runs[0].objective));
  /** The states and actions of the draft, or of the latest expansion of the formulas. */
  readonly layout = computed((): PolicyLayout => {
    const model = this.model.value;
    if (hasFormulas(model)) return this.store.valid.value?.model ?? NO_LAYOUT;
    return isLarge(model) ? model.outline : policyLayoutOf(model);
  });
  /** The model with its outcomes listed, unless it is too large for that. */
  readonly listed = computed((): Draft | undefined => {
    const model = this.model.value;
    if (!hasFormulas(model)) return isDraft(model) ? model : undefined;
    const table = this.store.valid.value?.model.table;
    return table && { ...table, layout: model.layout };
  });
  /** The policy that the active run has moved to, if it has moved. */
  readonly #reached = computed((): PolicyRows | undefined => {
    const [run] = this.store.work.value.runs;
    const progress = this.results.trained.value?.progress;
    const hasMoved = run.iterations > 0 && !this.store.isBehind.value;
    return hasMoved && progress?.iteration ? progress.policy : undefined;
  });
  /** The policy that the active run is at, in the shape of `layout`. Absent if uniform. */
  readonly policy = computed(
    (): PolicyRows | undefined =>
      this.#reached.value ?? fitRun(this.store.work.value.runs[0], this.layout.value).policy,
  );
  /** The experiment as it is saved, with the active run's result. A large model cannot be saved. */
  readonly document = computed((): Experiment | undefined => {
    const {
      model,
      runs: [run, ...pinned],
      policies,
      view,
      answers,
    } = this.store.work.value;
    if (isLarge(model)) return undefined;
    return {
      model,
      runs: [this.#withResult(run), ...pinned],
      ...(policies && { policies }),
      view,
      answers,
    };
  });
  readonly #stops: (() => void)[];

  constructor(first: Opening) {
    this.store = new Store({ id: randomId(), ...first }, this.engine);
    this.results = new Results(this.store, this.engine);
    this.player = new Player(this.store, this.results, this.engine);
    this.#stops = [
      this.store.opened.subscribe(() => {
        for (const topic of ["file", "replay", "grid", "policies"]) this.dismiss(topic);
      }),
      effect(() => this.#compareWithSaved()),
      effect(() => {
        const text = "This page may not start workers, so long computations will make it pause.";
        if (this.engine.unthreaded.value) this.tell({ topic: "workers", text });
      }),
    ];
  }

  #finalValue(run: SavedRun): number | undefined {
    const progress = this.results.trained.value?.progress;
    const isFinal = progress?.iteration === run.iterations && !this.store.isBehind.value;
    return isFinal ? progress.value : undefined;
  }

  #withResult(run: SavedRun): SavedRun {
    const value = this.#finalValue(run);
    return value === undefined ? run : { ...run, result: recorded(value) };
  }

  #compareWithSaved(): void {
    const {
      runs: [run],
      release = RELEASE,
    } = this.store.work.value;
    const [saved, value] = [run.result?.value, this.#finalValue(run)];
    if (saved === undefined || value === undefined || agrees(saved, value)) return;
    const text = `This run was saved with the value ${saved} by release ${release}. Replayed here, it gives ${value}.`;
    this.tell({ topic: "replay", text });
  }

  tell(notice: Notice): void {
    this.notices.value = [
      ...this.notices.peek().filter(({ topic }) => topic !== notice.topic),
      notice,
    ];
  }

  dismiss(topic: string): void {
    const kept = this.notices.peek().filter((notice) => notice.topic !== topic);
    if (kept.length < this.notices.peek().length) this.notices.value = kept;
  }

  isLocked(field: Lock): boolean {
    return this.view.value.lock?.includes(field) ?? false;
  }

  /** Why a control for `field` is disabled, if it is. */
  lockOn(field: Lock): string | false {
    return this.isLocked(field) && `The ${field} is locked in this lab.`;
  }

  open(work: Opening): void {
    commitTyping();
    this.reopen(work);
  }

  /** As `open`, for the same work in a new form. Text that is being typed stays in its field. */
  reopen(work: Opening): void {
    batch(() => {
      this.player.pause();
      this.dismiss("file");
      this.store.edit({ id: randomId(), ...work });
    });
  }

  /** Says that `what` was not opened, and why. */
  refuse(what: string, { message }: Error): void {
    this.tell({ topic: "file", text: `${what} was not opened: ${message}`, isError: true });
  }

  /** If the experiment cannot be made, the lab says why and keeps what it had. */
  tryOpening(what: string, make: () => Opening): void {
    try {
      this.open(make());
    } catch (error) {
      this.refuse(what, error as Error);
    }
  }

  travel(direction: "undo" | "redo"): void {
    batch(() => {
      this.player.pause();
      this.dismiss("grid");
      this.store[direction]();
    });
  }

  /**
   * A run that begins now. It starts from the current policy, unless `change` gives another or the
   * start is locked. The turns that were taken by hand belong to the old run.
   */
  #successor(change: Change): SavedRun {
    const [run] = this.store.work.peek().runs;
    const next = { ...run, policy: this.#reached.peek() ?? run.policy, ...change };
    return {
      ...next,
      policy: this.isLocked("policy") ? run.policy : next.policy,
      settings: withValue(next.settings, "turns", undefined),
      iterations: 0,
      result: undefined,
    };
  }

  /** Starts a new run. */
  restart(change: Change, gesture?: unknown): void {
    this.store.editRun(this.#successor(change), gesture);
  }

  /** Changes the kind of objective. Its parameters are as they last were in this piece of work. */
  chooseKind(kind: string, scope?: Scope): void {
    const { id, runs, view } = this.store.work.peek();
    const earlier = this.store.past.peek().filter((work) => work.id === id);
    const objective = withKind(runs[0].objective, kind, [
      ...(view.story === OWN_STORY ? [PLAIN_ROBUST] : []),
      ...earlier.map((work) => work.runs[0].objective),
    ]);
    this.chooseObjective(scope ? withScope(objective, scope) : objective);
  }

  /** Changes the objective, and the algorithm too if that no longer suits it and is not locked. */
  chooseObjective(objective: Objective, gesture?: unknown): void {
    const method = withObjective(this.store.work.peek().runs[0], objective);
    this.changeMethod(this.isLocked("algorithm") ? { objective } : method, gesture);
  }

  /** Sets one action's probability. The state's other actions share the rest. */
  setShare(axis: Axis, share: number, gesture?: unknown): void {
    const layout = this.layout.peek();
    if (!this.isLocked("policy"))
      this.restart(
        { policy: moveTo(layout, this.policy.peek() ?? layout.uniform, [axis], [share]) },
        gesture,
      );
  }

  /** While paused, a change of method goes back to the run's start, so that methods can be compared. */
  changeMethod(change: Change, gesture?: unknown): void {
    const { policy } = this.store.work.peek().runs[0];
    this.restart(this.player.playing.peek() ? change : { policy, ...change }, gesture);
  }

  editModel(change: (draft: Draft) => Draft, gesture?: unknown): void {
    const {
      model,
      runs: [run, ...pinned],
      ...rest
    } = this.store.work.peek();
    if (!isDraft(model) || this.isLocked("model")) return;
    const next = change(model);
    const fields = [
      "discount",
      "horizon",
      "states",
      "start",
      "startCounts",
      "stateCosts",
      "finalCosts",
      "unexplored",
      "transitions",
    ] as const;
    if (fields.every((field) => next[field] === model[field])) {
      if (next !== model)
        this.store.edit({ ...rest, model: next, runs: [run, ...pinned] }, gesture);
      return;
    }
    const carry = (each: SavedRun): SavedRun => ({
      ...each,
      policy:
        each.policy &&
        refit(each.policy as PolicyRows, policyLayoutOf(model), policyLayoutOf(next)),
      // A kernel that was set by hand has an entry for each old outcome, so it is dropped.
      settings:
        next.transitions === model.transitions
          ? each.settings
          : withValue(each.settings, "kernel", undefined),
      result: undefined,
    });
    const policies = rest.policies?.map((kept) => {
      if (!("policy" in kept) || next.transitions === model.transitions) return kept;
      const [from, to] = [policyLayoutOf(model), policyLayoutOf(next)];
      return { ...kept, policy: nameExactly(refit(rowsOf(kept.policy, from), from, to), to) };
    });
    this.store.edit(
      { ...rest, model: next, runs: [carry(this.#successor({})), ...pinned.map(carry)], policies },
      gesture,
    );
    if (model.layout?.grid && !next.layout?.grid) {
      const text = "A grid cannot describe this edit, so the model is no longer drawn as one.";
      this.tell({
        topic: "grid",
        text,
        action: { label: "Bring the grid back", act: () => this.#undoToGrid() },
      });
    }
  }

  /** The runs' policies go by names, so they need no refitting. */
  #editFormulas(next: FormulaDraft, gesture?: unknown): void {
    const work = this.store.work.peek();
    const {
      model,
      runs: [, ...pinned],
    } = work;
    if (this.isLocked("model") || JSON.stringify(next) === JSON.stringify(model)) return;
    const carry = (run: SavedRun): SavedRun => ({
      ...run,
      settings: withValue(run.settings, "kernel", undefined),
      result: undefined,
    });
    const runs: Work["runs"] =
      next.name === model.name ? [carry(this.#successor({})), ...pinned.map(carry)] : work.runs;
    this.store.edit({ ...work, model: next, runs }, gesture);
  }

  editSystem(change: (system: System) => System, gesture?: unknown): void {
    const model = this.model.peek();
    if (hasFormulas(model)) this.#editFormulas({ ...model, system: change(model.system) }, gesture);
  }

  /** Changes what a draft and formulas both have. A draft without a horizon keeps no final costs. */
  editBasics(
    change: Partial<Pick<Draft, "name" | "discount" | "horizon">>,
    gesture?: unknown,
  ): void {
    const model = this.model.peek();
    const isEndless = "horizon" in change && change.horizon === undefined;
    if (hasFormulas(model)) this.#editFormulas({ ...model, ...change }, gesture);
    else
      this.editModel(
        (old) => ({ ...old, ...change, ...(isEndless && { finalCosts: undefined }) }),
        gesture,
      );
  }

  #undoToGrid(): void {
    const hasGrid = ({ model }: Work): boolean => !isLarge(model) && Boolean(model.layout?.grid);
    if (!this.store.past.peek().some(hasGrid)) return;
    batch(() => {
      while (!hasGrid(this.store.work.peek())) this.travel("undo");
    });
  }

  /** A name for a new state, which none of the results on screen can be mistaken for. */
  freshState(): string {
    const shown = this.store.valid.peek()?.model.states ?? [];
    return freshName("s", [...this.layout.peek().states, ...shown]);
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

  /** The slice follows the action to its new name. */
  renameAction(choice: Choice, action: string): void {
    const isIt = (axis: Axis): boolean =>
      axis.state === choice.from && axis.action === choice.action;
    const { axes } = this.view.peek();
    batch(() => {
      this.editModel((draft) => replaceAction(draft, choice, action));
      this.look({ axes: axes?.map((axis) => (isIt(axis) ? { ...axis, action } : axis)) });
    });
  }

  look(change: Partial<View>): void {
    const work = this.store.work.peek();
    this.store.adjust({ ...work, view: { ...work.view, ...change } });
  }

  answer(answers: Answers): void {
    this.store.adjust({ ...this.store.work.peek(), answers });
  }

  #repin(change: Parameters<typeof repin>[1]): void {
    const {
      runs: [run, ...pinned],
      ...rest
    } = this.store.work.peek();
    this.store.edit({ ...rest, runs: [run, ...repin(pinned, change)] });
  }

  /** Keeps a copy of the active run as it is shown, which during a replay is short of its target. */
  pin(): void {
    const [run, ...pinned] = this.store.work.peek().runs;
    const progress = this.results.trained.peek()?.progress;
    if (!progress || this.store.isBehind.peek()) return;
    if (pinned.length < MOST_PINS)
      this.#repin({
        add: { ...run, iterations: progress.iteration, result: recorded(progress.value) },
      });
    else
      this.tell({
        topic: "pins",
        text: `A lab holds ${MOST_PINS} pinned runs. Unpin one to make room for this.`,
      });
  }

  unpin(run: RunRecord): void {
    this.dismiss("pins");
    this.#repin({ remove: asSaved(run) });
  }

  editPolicies(change: (policies: KeptPolicy[]) => KeptPolicy[], gesture?: unknown): void {
    const work = this.store.work.peek();
    this.dismiss("policies");
    this.store.edit(
      { ...work, policies: change(work.policies ?? this.results.policies.peek()) },
      gesture,
    );
  }

  /** Adds a policy to compare, in the place of any that has its name. Returns whether there was room. */
  keepPolicy(kept: KeptPolicy, gesture?: unknown): boolean {
    const old = this.store.work.peek().policies ?? this.results.policies.peek();
    const at = old.findIndex(({ name }) => name === kept.name);
    const hasRoom = at >= 0 || old.length < MOST_POLICIES;
    const text = `Compare holds ${MOST_POLICIES} policies. Remove one to make room for ${kept.name}.`;
    if (hasRoom) this.editPolicies(() => (at >= 0 ? old.with(at, kept) : [...old, kept]), gesture);
    else this.tell({ topic: "policies", text });
    return hasRoom;
  }

  close(): void {
    for (const stop of this.#stops) stop();
    this.player.close();
    this.results.close();
    this.store.close();
    this.engine.close();
  }
}
