// The pinned runs, as the panels that draw them need them.

import type { RunSpec } from "../../engine/trace.js";
import type { Run } from "../../experiment/document.js";
import type { Checked } from "../../experiment/store.js";
import { useSession, useSteady } from "./context.js";

const NONE: Run[] = [];

const areSame = (old: Run[], next: Run[]): boolean =>
  old.length === next.length && old.every((run, at) => run === next[at]);

export const letter = (at: number): string => String.fromCharCode(65 + at);

/** The list keeps its identity until a run is pinned or unpinned. */
export function usePinned(): Run[] {
  return useSteady(useSession().store.valid.value?.runs.slice(1) ?? NONE, areSame);
}

/** The active run, as far as it has got, for work that retraces it. */
export function useReached(): { model: Checked; run: RunSpec; iterations: number } | undefined {
  const { problem, run, trained } = useSession().results;
  const [model, iterations] = [problem.value?.model, trained.value?.progress.iteration];
  return model && run.value && iterations !== undefined
    ? { model, run: run.value, iterations }
    : undefined;
}
