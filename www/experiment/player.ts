// Play, pause, step and reset. Playing only raises the active run's iteration count.

import { effect, signal } from "@preact/signals";
import type { Engine } from "../engine/engine.js";
import { MOST_ITERATIONS } from "./document.js";
import type { Results } from "./results.js";
import type { Store } from "./store.js";

/** The first iterations are slow enough to follow. Later ones speed up, by this share a frame. */
const FRAME_MILLISECONDS = 33;
const GROWTH = 1 / 30;
/** A frame's iterations should take no longer than this, so that Pause acts at once. */
const LONGEST_FRAME = 150;

export class Player {
  readonly playing = signal(false);
  readonly close: () => void;
  readonly #store: Store;
  readonly #results: Results;
  readonly #engine: Engine;
  #gesture: unknown;
  #frame = { started: 0, count: 1 };

  constructor(store: Store, results: Results, engine: Engine) {
    [this.#store, this.#results, this.#engine] = [store, results, engine];
    this.close = effect(() => {
      if (!this.playing.value || results.training.busy.value) return undefined;
      const progress = results.trained.value?.progress;
      const isOver = !progress || progress.stationary || progress.iteration >= MOST_ITERATIONS;
      if (isOver || store.faults.value.length > 0) {
        this.playing.value = false;
        return undefined;
      }
      const elapsed = performance.now() - this.#frame.started;
      const affordable = (this.#frame.count * LONGEST_FRAME) / elapsed;
      const count = Math.max(1, Math.floor(Math.min(progress.iteration * GROWTH, affordable)));
      const timer = setTimeout(() => this.#advance(count), FRAME_MILLISECONDS - elapsed);
      return () => clearTimeout(timer);
    });
  }

  #setIterations(iterations: number, gesture: unknown): void {
    const {
      runs: [run, ...pinned],
      ...rest
    } = this.#store.work.peek();
    this.#store.edit(
      { ...rest, runs: [{ ...run, iterations, result: undefined }, ...pinned] },
      gesture,
    );
  }

  #advance(count: number): void {
    this.#frame = { started: performance.now(), count };
    const { iterations } = this.#store.work.peek().runs[0];
    this.#setIterations(Math.min(iterations + count, MOST_ITERATIONS), this.#gesture);
  }

  play(): void {
    this.#gesture = Symbol();
    this.playing.value = true;
  }

  pause(): void {
    this.playing.value = false;
  }

  step(): void {
    this.pause();
    this.#gesture = undefined;
    this.#advance(1);
  }

  /** One more iteration, in which only the policy (p) or the adversary (a) moves. */
  turn(player: "p" | "a"): void {
    this.pause();
    const {
      runs: [run, ...pinned],
      ...rest
    } = this.#store.work.peek();
    const turns =
      String(run.settings.turns ?? "")
        .slice(0, run.iterations)
        .padEnd(run.iterations, "b") + player;
    const next = {
      ...run,
      settings: { ...run.settings, turns },
      iterations: Math.min(turns.length, MOST_ITERATIONS),
      result: undefined,
    };
    this.#store.edit({ ...rest, runs: [next, ...pinned] });
  }

  seek(iteration: number): void {
    this.pause();
    this.#setIterations(iteration, undefined);
  }

  /** Ends a long replay where it has got to. */
  async stop(): Promise<void> {
    this.pause();
    const [experiment, run] = [this.#store.valid.peek(), this.#results.run.peek()];
    if (!experiment || !run) return;
    this.#results.training.stop();
    const solver = this.#engine.solver(experiment.model.source, new AbortController().signal);
    const reached = await solver
      .run("reached", { run, iterations: experiment.runs[0].iterations })
      .catch(() => 0);
    if (run === this.#results.run.peek()) this.#setIterations(reached, undefined);
  }
}
