// The latest results, looked up by name, so that they can be drawn on a draft that has moved on.

import { extent } from "d3-array";
import { useMemo } from "preact/hooks";
import type { Transition } from "../../api/bindings.js";
import { isLarge } from "../../experiment/document.js";
import type { Choice } from "../../experiment/draft.js";
import { indexOf, policyLayoutOf } from "../../experiment/policy.js";
import { useSense } from "../../widgets/host.js";
import { useSession } from "../frame/context.js";

export interface Reading {
  /** π(a|s). */
  share(choice: Choice): number;
  value(state: string): number | undefined;
  /** V's place between the least and the greatest that are shown, from 0 to 1. */
  height(state: string): number;
  /** ξ, which is 1 where it is not known. */
  reweighting(outcome: Transition): number;
  isFaulty(state: string, action?: string): boolean;
  /** Whether the values are those of an earlier, valid model. */
  stale: boolean;
}

const keyOf = ({ from, action, to, cost }: Transition): string =>
  JSON.stringify([from, action, to, cost || 0]);

export function useReading(): Reading {
  const session = useSession();
  const { of } = useSense();
  const [model, policy, faults] = [
    session.model.value,
    session.policy.value,
    session.store.faults.value,
  ];
  const { input, output } = session.results.evaluation.answer.value ?? {};
  const shape = isLarge(model) ? model.outline : policyLayoutOf(model);
  const [rowOf, columnOf] = useMemo(
    () => [indexOf(shape.states), indexOf(shape.actions)] as const,
    [shape],
  );
  const valueRow = useMemo(() => indexOf(input?.model.states ?? []), [input?.model]);
  const outcomeRow = useMemo(
    () => indexOf(input?.model.transitions?.map(keyOf) ?? []),
    [input?.model],
  );
  return useMemo(() => {
    const [least = 0, most = 0] = extent(output?.values.map(of) ?? []);
    const value = (state: string): number | undefined => output?.values[valueRow.get(state) ?? -1];
    return {
      share: ({ from, action }) =>
        (policy ?? shape.uniform)[rowOf.get(from) ?? -1]?.[columnOf.get(action) ?? -1] ?? 0,
      value,
      height: (state) =>
        most - least > 1e-9 * Math.abs(most)
          ? (of(value(state) ?? of(least)) - least) / (most - least)
          : 0,
      reweighting: (outcome) => output?.reweighting[outcomeRow.get(keyOf(outcome)) ?? -1] ?? 1,
      isFaulty: (state, action) =>
        faults.some(
          (fault) => fault.state === state && (action === undefined || fault.action === action),
        ),
      stale: faults.length > 0,
    };
  }, [output, policy, shape, faults, of]);
}
