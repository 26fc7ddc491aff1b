// The pinned runs, as the panels that draw them need them.

import { useMemo } from "preact/hooks";
import type { RunSpec } from "../../engine/trace.js";
import type { RunRecord } from "../../experiment/document.js";
import { labelPins, lettersOf, type PinLabel } from "../../experiment/pins.js";
import type { Checked } from "../../experiment/store.js";
import { type Colour, seriesColour } from "../../widgets/theme.js";
import { useSession, useSteady } from "./context.js";

const NONE: RunRecord[] = [];

const areSame = (old: RunRecord[], next: RunRecord[]): boolean =>
  old.length === next.length && old.every((run, at) => run === next[at]);

export interface Pin extends PinLabel {
  run: RunRecord;
  /** Its letter. */
  name: string;
  colour: Colour;
}

/** The list keeps its identity until a run is pinned or unpinned, or the model changes. */
export function usePins(): Pin[] {
  const experiment = useSession().store.valid.value;
  const [model, pinned] = [
    experiment?.model,
    useSteady(experiment?.runs.slice(1) ?? NONE, areSame),
  ];
  return useMemo(() => {
    const labels = model && pinned.length > 0 ? labelPins(pinned, model) : [];
    return lettersOf(pinned).map((letter, at) => ({
      run: pinned[at] as RunRecord,
      name: String.fromCharCode(65 + letter),
      colour: seriesColour(letter),
      ...(labels[at] as PinLabel),
    }));
  }, [model, pinned]);
}

/** The active run, as far as it has got, for work that retraces it. */
export function useReached(): { model: Checked; run: RunSpec; iterations: number } | undefined {
  const { problem, run, trained } = useSession().results;
  const [model, iterations] = [problem.value?.model, trained.value?.progress.iteration];
  return model && run.value && iterations !== undefined
    ? { model, run: run.value, iterations }
    : undefined;
}
