// A question that is asked again and again. The newest request wins.

import { batch, signal } from "@preact/signals";
import type { Engine, Solver } from "./engine.js";
import type { Source } from "./source.js";

const SLOW = 40;
const LONGEST_REST = 200;

export interface About {
  model: { source: Source };
}

/** `show` puts a result on screen before the work is done. */
export type Work<Input, Output> = (
  solver: Solver,
  input: Input,
  show: (output: Output) => void,
) => Promise<Output>;

/** A result keeps its input, so that it is never read against another model. */
export interface Answer<Input, Output> {
  input: Input;
  output: Output;
}

/** Whether two objects hold the very same values. */
export function isSame(left: object | undefined, right: object | undefined): boolean {
  if (!left || !right) return left === right;
  const [ours, theirs] = [Object.values(left), Object.values(right)];
  return ours.length === theirs.length && ours.every((value, at) => value === theirs[at]);
}

export class Task<Input extends About, Output> {
  /** The latest result. While `busy`, it is partial or for an earlier input. */
  readonly answer = signal<Answer<Input, Output>>();
  readonly error = signal<string>();
  readonly busy = signal(false);
  readonly #engine: Engine;
  readonly #work: Work<Input, Output>;
  #wanted: Input | undefined;
  #running: AbortController | undefined;

  constructor(engine: Engine, work: Work<Input, Output>) {
    this.#engine = engine;
    this.#work = work;
  }

  /** Without an input, the task stops and forgets its answer. */
  request(input: Input | undefined): void {
    if (isSame(input, this.#wanted)) return;
    this.#wanted = input;
    batch(() => {
      this.busy.value = input !== undefined;
      if (!input) this.answer.value = this.error.value = undefined;
    });
    if (this.#running) this.#running.abort();
    else void this.#serve();
  }

  /** Gives up on the input and keeps what there is. */
  stop(): void {
    this.#running?.abort();
    this.#wanted = undefined;
    this.busy.value = false;
  }

  async #serve(): Promise<void> {
    const input = this.#wanted;
    if (!input) return;
    this.#running = new AbortController();
    const { signal } = this.#running;
    const settle = (answer: Answer<Input, Output> | undefined, error?: string): void => {
      if (!this.#wanted) return;
      batch(() => {
        this.answer.value = answer;
        this.error.value = error;
      });
    };
    let finish = (): void => {};
    const began = performance.now();
    try {
      const solver = this.#engine.solver(input.model.source, signal);
      const output = await this.#work(solver, input, (output) => settle({ input, output }));
      finish = () => settle({ input, output });
    } catch (error) {
      if (!signal.aborted) finish = () => settle(undefined, (error as Error).message);
    }
    // Slow work that a drag keeps overtaking rests in between, and leaves the cores to the drag.
    const took = performance.now() - began;
    if (signal.aborted && took > SLOW) {
      finish();
      finish = () => {};
      await new Promise((resolve) => setTimeout(resolve, Math.min(2 * took, LONGEST_REST)));
    }
    this.#running = undefined;
    const superseded = signal.aborted;
    batch(() => {
      finish();
      if (superseded) void this.#serve();
      else this.busy.value = false;
    });
  }
}
