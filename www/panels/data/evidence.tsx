// A model's counts and intervals, looked up by name.

import { range, sum } from "d3-array";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Support, SupportRow } from "../../api/bindings.js";
import type { Choice } from "../../experiment/draft.js";
import type { Sense } from "../../experiment/sense.js";
import { show } from "../../widgets/format.js";
import { useSession } from "../frame/context.js";

/** The steps from one action to one state, whatever they cost. */
export interface Successor extends Record<Exclude<keyof Support["successors"], "to">, number> {
  to: string;
}

export interface Lookup extends Support {
  /** How many steps were recorded. */
  steps: number;
  choiceOf(row: SupportRow): Choice;
  rowOf(choice: Choice): SupportRow | undefined;
  successorAt(place: number): Successor;
  successorsOf(row: SupportRow): Successor[];
}

const keyOf = ({ from, action }: Choice): string => JSON.stringify([from, action]);

export function useEvidence(): Lookup | undefined {
  const answer = useSession().results.evidence.answer.value;
  return useMemo(() => {
    if (!answer) return undefined;
    const [{ states, actions }, { rows, successors }] = [answer.input.model, answer.output];
    const choiceOf = ({ state, action }: SupportRow): Choice => ({
      from: states[state] ?? "",
      action: actions[action] ?? "",
    });
    const successorAt = (place: number): Successor => {
      const fields = Object.entries(successors).map(([name, column]) => [name, column[place]]);
      return { ...Object.fromEntries(fields), to: states[successors.to[place] ?? 0] ?? "" };
    };
    const byName = new Map(rows.map((row) => [keyOf(choiceOf(row)), row]));
    return {
      ...answer.output,
      steps: sum(rows, ({ tries }) => tries),
      choiceOf,
      rowOf: (choice) => byName.get(keyOf(choice)),
      successorAt,
      successorsOf: ({ first, end }) => range(first, end).map(successorAt),
    };
  }, [answer]);
}

/** The mean of the costs that were seen, with their range if they differ and a worse one that was declared. */
export function showCosts(
  { leastCost, meanCost, mostCost, declaredCost }: Successor,
  { show, isReward }: Sense,
): string {
  const ends = isReward ? [mostCost, leastCost] : [leastCost, mostCost];
  const remarks = [
    leastCost < mostCost && ends.map((end) => show(end, 3)).join(" to "),
    declaredCost > mostCost && `${show(declaredCost)} declared`,
  ].filter(Boolean);
  return remarks.length > 0
    ? `${show(meanCost, leastCost < mostCost ? 3 : 4)} (${remarks.join("; ")})`
    : show(meanCost);
}

/** A narrow interval gets the digits that tell its ends apart. */
export function showInterval({ lower, upper }: Pick<Successor, "lower" | "upper">): string {
  if (lower === upper) return show(lower, 3);
  const digits = [2, 3, 4, 5].find((each) => upper - lower > (upper * 10 ** (1 - each)) / 2) ?? 6;
  return `${show(lower, digits)}–${show(upper, digits)}`;
}

export function Thin({ row }: { row: SupportRow | undefined }): JSX.Element | null {
  return row?.isThin ? (
    <span
      class="thin"
      title="This action was tried so seldom here that a common outcome may have been missed."
    >
      thin
    </span>
  ) : null;
}
