// Everything that a worker can be asked. A job is a function of the loaded and one argument.
// A long one is a generator, and what it yields is shown until it returns.

import * as coherent from "./coherent.js";
import * as duels from "./duels.js";
import * as journeys from "./journeys.js";
import * as live from "./live.js";
import { measure } from "./measure.js";
import * as robust from "./robust.js";
import * as runs from "./runs.js";
import * as slices from "./slices.js";
import * as surveys from "./surveys.js";

/** The jobs of each kind have a worker to themselves, so that a drag never waits for a run. */
export const JOBS = {
  slices: { ...slices },
  duels: { ...duels },
  live: { ...live },
  runs: { ...runs, ...journeys },
  pool: { ...surveys, ...coherent, ...robust, measure },
};

export const ALL_JOBS = { ...JOBS.slices, ...JOBS.duels, ...JOBS.live, ...JOBS.runs, ...JOBS.pool };

export type JobName = keyof typeof ALL_JOBS;
export type JobInput<Name extends JobName> = Parameters<(typeof ALL_JOBS)[Name]>[1];
export type JobOutput<Name extends JobName> =
  ReturnType<(typeof ALL_JOBS)[Name]> extends Generator<unknown, infer Output>
    ? Output
    : ReturnType<(typeof ALL_JOBS)[Name]>;
