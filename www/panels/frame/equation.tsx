// A state's Bellman equation, with its numbers filled in.

import { sort, sum } from "d3-array";
import type { JSX } from "preact";
import type { OutcomeDetail, StateDetail } from "../../api/bindings.js";
import type { Task } from "../../engine/task.js";
import type { Position } from "../../experiment/results.js";
import { Tint } from "../../widgets/buttons.js";
import { count, shorten, show } from "../../widgets/format.js";
import { useSense } from "../../widgets/host.js";
import { useSession, useTask } from "./context.js";

const MOST_TERMS = 4;

export function useDetail(
  state: string | undefined,
): Task<Position & { state: string }, StateDetail> {
  const position = useSession().results.position.value;
  const isKnown = position && state !== undefined && position.model.states.includes(state);
  return useTask(
    isKnown ? { ...position, state } : undefined,
    (solver, { objective, policy, state }) => solver.run("inspect", { objective, policy, state }),
  );
}

export function Equation({ detail }: { detail: StateDetail }): JSX.Element {
  const { state, value, gain, stateCost, discount, outcomes, entropy } = detail;
  const sense = useSense();
  const terms = sort(
    outcomes.filter(({ weight }) => weight > 0),
    ({ weight }) => -weight,
  );
  const rest = terms.slice(MOST_TERMS);
  const [factor, onward] =
    gain === undefined ? [`${show(discount, 6)} × `, "discount × next value"] : ["", "next bias"];
  const worth = ({ cost, nextValue }: OutcomeDetail): string =>
    `(${sense.show(cost)} + ${factor}${sense.show(nextValue)})`;
  return (
    <span class="equation">
      <span>
        {gain === undefined ? "V" : "gain + bias"}({shorten(state, 24)}) = {sense.show(stateCost)}
      </span>
      {terms.slice(0, MOST_TERMS).map((term, at) => (
        <span
          key={at}
          title={`${term.action} → ${term.to}: weight × (${sense.words.cost} + ${onward})`}
        >
          {" "}
          + <Tint colour="adversary">{show(term.weight, 3)}</Tint> × {worth(term)}
        </span>
      ))}
      {rest.length > 0 && (
        <span>
          {" "}
          + {sense.show(sum(rest, (term) => term.weight * term.worth))} from{" "}
          {count(rest.length, "other")}
        </span>
      )}
      {entropy !== 0 && (
        <span>
          {" "}
          {sense.isReward ? "+" : "−"} {show(-entropy)} for entropy
        </span>
      )}
      <span>
        {" "}
        = <Tint colour="policy">{sense.show(value + (gain ?? 0), 5)}</Tint>
        {outcomes.length === 0 && ", as it is terminal"}
      </span>
    </span>
  );
}

/** The equation of a state that is hovered over or focused. */
export function EquationTip({ state }: { state: string | undefined }): JSX.Element | null {
  // The risk of the total has no such equation.
  const isNested = useSession().scope.value === "step";
  const detail = useDetail(isNested ? state : undefined).answer.value?.output;
  return detail && detail.state === state ? (
    <div class="tip" role="tooltip">
      <Equation detail={detail} />
    </div>
  ) : null;
}
