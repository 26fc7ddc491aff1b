// The notice about episodes that never end, with the cures.

import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { Solution } from "../api/bindings.js";
import { can } from "../api/capabilities.js";
import { useSession } from "./frame/context.js";
import { OfferDiscount, OfferHorizon } from "./model/basics.js";

/** A policy that idles for free is nothing to warn of. */
function describe(result: Pick<Solution, "endless" | "values"> | undefined): string {
  const { endless = [], values = [] } = result ?? {};
  return endless
    .filter(
      ({ keptBy, states }) =>
        keptBy === "adversary" || states.some((state) => !Number.isFinite(values[state])),
    )
    .map(({ message }) => message)
    .join(" ");
}

/** The text as it was before the pointer was pressed, so that nothing moves under a drag. */
function useTextAtRest(text: string): string {
  const kept = useRef(text);
  if (!useSession().player.isDragging.value) kept.current = text;
  return kept.current;
}

/** It is about the optimum, or else about the run's policy. With `still`, there is no run. */
export function EndlessNotice({ still }: { still: boolean }): JSX.Element | null {
  const { results, model, kind } = useSession();
  const [best, own] = [results.optimum, results.evaluation].map(({ answer }) =>
    describe(answer.value?.output),
  );
  const hasUnexplored = model.value.unexplored.length > 0 && can({ kind: kind.value }, "counts");
  const cause = hasUnexplored
    ? "The guarantee assumes that an episode never ends once it enters an unexplored state. "
    : "";
  const text = useTextAtRest(
    best
      ? `Even the best policy does not always end. ${best}`
      : own && !still
        ? `This run's policy does not always end. ${own}`
        : "",
  );
  if (!text) return null;
  return (
    <div class="notice offering" role="status">
      <span>
        {cause}
        {text}
      </span>
      <div class="row">
        <OfferDiscount />
        <OfferHorizon />
      </div>
    </div>
  );
}
