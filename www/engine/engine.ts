// One lab's workers, and how jobs are shared among them.

import { signal } from "@preact/signals";
import { least } from "d3-array";
import { type JobInput, type JobName, type JobOutput, WORKERS } from "./jobs/index.js";
import { Lane } from "./lane.js";
import type { Contents } from "./service.js";
import type { ModelFile, Source } from "./source.js";

const LONGEST_YIELD = 20;

export interface Listeners<Output> {
  /** Gets what a long job has so far. */
  partial?: (output: Output) => void;
  report?: (amount: number) => void;
}

/** Runs jobs on one model, until its signal is aborted. */
export interface Solver {
  run<Name extends JobName>(
    name: Name,
    input: JobInput<Name>,
    listeners?: Listeners<JobOutput<Name>>,
  ): Promise<JobOutput<Name>>;
  /** Spreads jobs over the pool. `partial` gets the first so many outputs, as they come. */
  map<Name extends JobName>(
    name: Name,
    inputs: JobInput<Name>[],
    partial?: (outputs: JobOutput<Name>[]) => void,
  ): Promise<JobOutput<Name>[]>;
}

export class Engine {
  /** Whether the host forbids workers. */
  readonly unthreaded = signal(false);
  readonly #lane = (): Lane => new Lane(() => (this.unthreaded.value = true));
  readonly #quick = { landscape: this.#lane(), adversary: this.#lane(), quick: this.#lane() };
  readonly #runs = this.#lane();
  /** Reads files. A model too large to edit stays there, so that it is in memory once. */
  readonly #reader = this.#lane();
  readonly #pool: Lane[];
  #jobCount = 0;

  constructor(poolSize = Math.min(Math.max(navigator.hardwareConcurrency - 2, 1), 4)) {
    this.#pool = Array.from({ length: poolSize }, this.#lane);
  }

  #laneFor(name: JobName, source: Source): Lane {
    if (typeof source !== "string") return this.#reader;
    if (this.#reader.waiting === 0) this.#reader.close();
    const worker = WORKERS[name];
    if (!worker) return least(this.#pool, (lane) => lane.waiting) as Lane;
    return worker === "run" ? this.#runs : this.#quick[worker];
  }

  /** With few cores, a survey that starts at once slows the quick jobs of the same input. */
  async #giveWay(): Promise<void> {
    // The other views ask for their jobs in this same turn.
    await Promise.resolve();
    const quick = Promise.all(Object.values(this.#quick).map((lane) => lane.drained));
    await Promise.race([quick, new Promise((resolve) => setTimeout(resolve, LONGEST_YIELD))]);
  }

  open(
    file: ModelFile,
    signal: AbortSignal,
    report: (fraction: number) => void,
  ): Promise<Contents> {
    return this.#reader.run({
      signal,
      report,
      act: async (service) => {
        this.#reader.source = undefined;
        const contents = await service.open(file);
        if (typeof contents !== "string" && !contents.text) this.#reader.source = file;
        return contents;
      },
    });
  }

  solver(source: Source, signal: AbortSignal): Solver {
    const run: Solver["run"] = async (name, input, { partial, report } = {}) => {
      if (!WORKERS[name]) await this.#giveWay();
      const [lane, id] = [this.#laneFor(name, source), this.#jobCount++];
      signal.throwIfAborted();
      try {
        for (;;) {
          const step = await lane.run({
            source,
            signal,
            report,
            act: (service) => service.step(id, name, input),
          });
          if (step.done) return step.value as never;
          partial?.(step.value as never);
          signal.throwIfAborted();
        }
      } catch (error) {
        lane.run({ signal, act: (service) => service.drop(id) }).catch(() => {});
        throw error;
      }
    };
    const map: Solver["map"] = async (name, inputs, partial) => {
      const outputs: JobOutput<typeof name>[] = [];
      const remaining = inputs.entries();
      const share = async (): Promise<void> => {
        for (const [at, input] of remaining) {
          outputs[at] = await run(name, input);
          const gap = inputs.findIndex((_, index) => !(index in outputs));
          if (gap > 0) partial?.(outputs.slice(0, gap));
        }
      };
      await Promise.all(this.#pool.map(share));
      return outputs;
    };
    return { run, map };
  }

  close(): void {
    for (const lane of [...Object.values(this.#quick), this.#runs, this.#reader, ...this.#pool])
      lane.close();
  }
}
