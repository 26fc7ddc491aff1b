// A model's counts and intervals, looked up by name.

import { range } from "d3-array";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { CountedRow, Evidence } from "../../engine/jobs/data.js";
import type { Choice } from "../../experiment/draft.js";
import { show } from "../../widgets/format.js";
import { useSession } from "../frame/context.js";

export interface Successor {
  to: string;
  count: number;
  lower: number;
  upper: number;
}

export interface Lookup extends Evidence {
  choiceOf(row: CountedRow): Choice;
  rowOf(choice: Choice): CountedRow | undefined;
  successorsOf(row: CountedRow): Successor[];
}

const keyOf = ({ from, action }: Choice): string => JSON.stringify([from, action]);

export function useEvidence(): Lookup | undefined {
  const answer = useSession().results.evidence.answer.value;
  return useMemo(() => {
    if (!answer) return undefined;
    const [{ states, actions }, { rows, successors }] = [answer.input.model, answer.output];
    const choiceOf = ({ state, action }: CountedRow): Choice => ({
      from: states[state] ?? "",
      action: actions[action] ?? "",
    });
    const byName = new Map(rows.map((row) => [keyOf(choiceOf(row)), row]));
    return {
      ...answer.output,
      choiceOf,
      rowOf: (choice) => byName.get(keyOf(choice)),
      successorsOf: ({ first, end }) =>
        range(first, end).map((at) => ({
          to: states[successors.to[at] ?? 0] ?? "",
          count: successors.count[at] ?? 0,
          lower: successors.lower[at] ?? 0,
          upper: successors.upper[at] ?? 0,
        })),
    };
  }, [answer]);
}

/** A narrow interval gets the digits that tell its ends apart. */
export function showInterval({ lower, upper }: Pick<Successor, "lower" | "upper">): string {
  if (lower === upper) return show(lower, 3);
  const digits = [2, 3, 4, 5].find((each) => upper - lower > (upper * 10 ** (1 - each)) / 2) ?? 6;
  return `${show(lower, digits)}–${show(upper, digits)}`;
}

export function Thin({ row }: { row: CountedRow | undefined }): JSX.Element | null {
  return row?.isThin ? (
    <span
      class="thin"
      title="This action was tried so seldom here that a common outcome may have been missed."
    >
      thin
    </span>
  ) : null;
}
