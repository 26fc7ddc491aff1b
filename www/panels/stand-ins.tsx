// A view, or what stands in for it when it has failed or does not suit the problem.

import type { JSX } from "preact";
import { useErrorBoundary, useLayoutEffect } from "preact/hooks";
import { entry, needsDiscount } from "../experiment/catalogue.js";
import { obstacleTo } from "../experiment/guarantee.js";
import { hasBothScopes, SCOPES } from "../experiment/scope.js";
import { Button } from "../widgets/buttons.js";
import { useSession } from "./frame/context.js";
import { OnDemand, Panel } from "./frame/panel.js";
import { OfferCriterion } from "./model/basics.js";
import { type Listing, NEEDS, unmet } from "./registry.js";

export const UNBOUNDED =
  "On this model, the whole episode's risk needs a horizon or a discount below 1.";

/** A panel that fails takes nothing else with it, and is tried again after the next change. */
function Guarded({ View, costlyAbove = Infinity }: Listing): JSX.Element {
  const [error, retry] = useErrorBoundary((cause) => console.error(cause));
  const { store } = useSession();
  useLayoutEffect(() => {
    const failed = store.work.peek();
    return error ? store.work.subscribe((work) => work !== failed && retry()) : undefined;
  }, [error]);
  if (!error)
    return (
      <OnDemand most={costlyAbove}>
        <View />
      </OnDemand>
    );
  return (
    <Panel>
      <p class="empty error">This view failed: {error.message}</p>
    </Panel>
  );
}

/** Stands in for a view that needs something that the objective cannot do. */
function Unsuited(listing: Listing): JSX.Element {
  const session = useSession();
  const need = unmet(listing, session) ?? "measure";
  const { words, offer } = NEEDS[need];
  const kind = session.kind.value;
  const needsStep = listing.needs?.includes("step");
  const keepsKind = need === "step" && hasBothScopes({ kind });
  const label = entry("objectives", offer).label;
  return (
    <Panel>
      <div class="empty">
        <p>This view needs {words}.</p>
        <Button
          disabled={
            session.lockOn("objective") ||
            obstacleTo({ kind: offer }, session.results.problem.value?.model)
          }
          onClick={() =>
            session.runs.chooseKind(keepsKind ? kind : offer, needsStep ? "step" : undefined)
          }
        >
          Switch to {keepsKind ? SCOPES.step : label}
        </Button>
      </div>
    </Panel>
  );
}

function Undiscounted(): JSX.Element {
  return (
    <Panel>
      <div class="empty">
        <p>This view needs a discount below 1, and no horizon.</p>
        <OfferCriterion kind="discounted" />
      </div>
    </Panel>
  );
}

/** Stands in for a view of the total's risk, on a model whose totals the core cannot bound. */
function Unbounded(): JSX.Element {
  return (
    <Panel>
      <div class="empty">
        <p>{UNBOUNDED}</p>
        <div class="row">
          <OfferCriterion kind="horizon" />
          <OfferCriterion kind="discounted" />
        </div>
      </div>
    </Panel>
  );
}

export function ViewOrStandIn({ listing }: { listing: Listing }): JSX.Element {
  const session = useSession();
  const lacksDiscount =
    listing.method && needsDiscount(listing.method) && !session.results.isDiscounted.value;
  if (unmet(listing, session)) return <Unsuited {...listing} />;
  if (lacksDiscount) return <Undiscounted />;
  if (listing.id !== "model" && session.results.isUnbounded.value) return <Unbounded />;
  return <Guarded {...listing} />;
}
