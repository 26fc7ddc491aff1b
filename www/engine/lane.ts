// One worker and its queue. The worker is replaced if it dies, or is busy with unwanted work.

import { type Connection, connect } from "./connection.js";
import type { Source } from "./source.js";

export interface Request<Output> {
  /** The model that the worker must hold first. */
  source?: Source;
  signal: AbortSignal;
  report?: ((amount: number) => void) | undefined;
  act(service: Connection["service"]): Output | Promise<Output>;
}

/** A superseded request that has waited less than this still runs, so that a drag starves no view. */
const GRACE = 250;
/** A superseded request may go on for this long before its worker is ended. */
const PATIENCE = 1000;
/** An idle worker that takes longer than this to answer is dead. */
const SILENCE = 4000;
const ATTEMPTS = 3;

class Lost extends Error {}

export class Lane {
  waiting = 0;
  /** The model that the worker holds. */
  source: Source | undefined;
  #connection: Promise<Connection> | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #report: Request<unknown>["report"];
  #interrupt: (() => void) | undefined;
  #loadTime = 0;
  readonly #onUnthreaded: () => void;

  constructor(onUnthreaded: () => void) {
    this.#onUnthreaded = onUnthreaded;
  }

  /** Settles when the requests that are queued now are done. */
  get drained(): Promise<unknown> {
    return this.#queue;
  }

  run<Output>(request: Request<Output>): Promise<Output> {
    const queued = performance.now();
    this.waiting++;
    const turn = this.#queue.then(async () => {
      for (let attempt = 1; ; attempt++) {
        if (attempt > 1 || performance.now() - queued > GRACE) request.signal.throwIfAborted();
        try {
          return await this.#attempt(request);
        } catch (error) {
          if (!(error instanceof Lost) && (error as Error).name !== "RuntimeError") throw error;
          this.close();
          if (attempt === ATTEMPTS)
            throw new Error("the solver keeps stopping; memory may be short");
        }
      }
    });
    this.#queue = turn.catch(() => {}).then(() => this.waiting--);
    return turn;
  }

  async #attempt<Output>({ source, signal, report, act }: Request<Output>): Promise<Output> {
    if (!this.#connection) signal.throwIfAborted();
    this.#connection ??= connect(
      (amount) => this.#report?.(amount),
      () => this.close(),
    );
    const connection = this.#connection;
    const { service, threaded } = await connection;
    if (!threaded) {
      this.#onUnthreaded();
      await new Promise((resolve) => setTimeout(resolve));
    }
    if (connection !== this.#connection) throw new Lost();

    const started = performance.now();
    let answered = false;
    const watch = setInterval(() => {
      const elapsed = performance.now() - started;
      const unwanted = signal.aborted && elapsed > PATIENCE + 2 * this.#loadTime;
      if (unwanted || (!answered && elapsed > SILENCE)) this.close();
    }, PATIENCE / 4);
    const work = async (): Promise<Output> => {
      void Promise.resolve(service.ping()).then(() => (answered = true));
      if (source !== undefined && source !== this.source) {
        this.source = undefined;
        await service.load(source);
        [this.source, this.#loadTime] = [source, performance.now() - started];
      }
      this.#report = report;
      return act(service);
    };
    try {
      return await new Promise<Output>((resolve, reject) => {
        this.#interrupt = () => reject(new Lost());
        work().then(resolve, reject);
      });
    } finally {
      clearInterval(watch);
      this.#report = this.#interrupt = undefined;
    }
  }

  /** Ends the worker. The next request starts another. */
  close(): void {
    void this.#connection?.then((connection) => connection.close());
    this.#connection = this.source = undefined;
    this.#interrupt?.();
  }
}
