// The latest results, looked up by name, so that they can be drawn on a draft that has moved on.

import { extent } from "d3-array";
import { useMemo } from "preact/hooks";
import type { Transition } from "../../api/bindings.js";
import type { PolicyRows } from "../../engine/trace.js";
import type { Choice } from "../../experiment/draft.js";
import { indexOf } from "../../experiment/policy.js";
import { isKnown } from "../../experiment/schedule.js";
import { useSense } from "../../widgets/host.js";
import { costRamp, infiniteTint, type Palette } from "../../widgets/theme.js";
import { useSession } from "../frame/context.js";
import { useTime } from "../frame/time.js";

export interface Reading {
  /** π(a|s). */
  share(choice: Choice): number;
  value(state: string): number | undefined;
  /** V as a colour, which is deeper for a higher number. */
  fill(state: string, colours: Palette): string;
  /** ξ, which is 1 where it is not known. */
  reweighting(outcome: Transition): number;
  isFaulty(state: string, action?: string): boolean;
  /** Whether the values are those of an earlier, valid model. */
  stale: boolean;
  optimal: boolean;
  hasInfinite: boolean;
}

const NO_POLICY: PolicyRows = [];
/** How far along the ramp the colours go, so that text can be read on all of them. */
const DEEPEST = 0.82;

const keyOf = ({ from, action, to, cost, twin }: Transition): string =>
  JSON.stringify([from, action, to, cost || 0, twin || 0]);

/**
 * With `optimal`, it reads the optimum at the chosen time, and otherwise the run's policy. The colours
 * span the values of the `coloured` states, which by default are all.
 */
export function useReading(optimal = false, coloured?: string[]): Reading {
  const session = useSession();
  const { of } = useSense();
  const [faults, time] = [session.store.faults.value, useTime()];
  const best = optimal ? session.results.best.value : undefined;
  const period = useMemo(
    () => best && { policy: best.policyAt(time), values: best.valuesAt(time) },
    [best, time],
  );
  const { input, output } = (optimal ? undefined : session.results.evaluation.answer.value) ?? {};
  const shape = best?.model ?? session.layout.value;
  const policy = optimal ? (period?.policy ?? NO_POLICY) : (session.policy.value ?? shape.uniform);
  const [values, valued] = [period?.values ?? output?.values, best?.model ?? input?.model];

  const [rowOf, columnOf] = useMemo(
    () => [indexOf(shape.states), indexOf(shape.actions)] as const,
    [shape],
  );
  const valueRow = useMemo(() => indexOf(valued?.states ?? []), [valued]);
  const outcomeRow = useMemo(
    () => indexOf(input?.model.transitions?.map(keyOf) ?? []),
    [input?.model],
  );

  return useMemo(() => {
    const value = (state: string): number | undefined => {
      const row = valueRow.get(state) ?? -1;
      return valued && isKnown(valued, row, optimal ? time : 0) ? values?.[row] : undefined;
    };
    const spanned = coloured?.map((state) => value(state) ?? Number.NaN) ?? [...(values ?? [])];
    const [least = 0, most = 0] = extent(spanned.filter(Number.isFinite).map(of));
    const isLevel = most - least <= 1e-9 * Math.max(Math.abs(least), Math.abs(most));
    return {
      share: ({ from, action }) => policy[rowOf.get(from) ?? -1]?.[columnOf.get(action) ?? -1] ?? 0,
      value,
      fill(state, colours) {
        const own = of(value(state) ?? of(least));
        if (!Number.isFinite(own)) return infiniteTint(colours);
        return costRamp(colours)(isLevel ? 0 : (DEEPEST * (own - least)) / (most - least));
      },
      reweighting: (outcome) => output?.reweighting?.[outcomeRow.get(keyOf(outcome)) ?? -1] ?? 1,
      isFaulty: (state, action) =>
        faults.some(
          (fault) => fault.state === state && (action === undefined || fault.action === action),
        ),
      stale: faults.length > 0,
      optimal,
      hasInfinite: !(values?.every(Number.isFinite) ?? true),
    };
  }, [output, values, policy, shape, faults, of, optimal, coloured, time]);
}
