// Changing the discount and the horizon of a model of any kind.

import type { JSX } from "preact";
import type { Draft } from "../../experiment/document.js";
import { reimport } from "../../experiment/import.js";
import type { Session } from "../../experiment/session.js";
import { Button } from "../../widgets/buttons.js";
import { useSession } from "../frame/context.js";

type Basics = Partial<Pick<Draft, "discount" | "horizon">>;

/** Why they cannot be changed, if they cannot. */
export function lockOnBasics(session: Session): string | false {
  const { file } = session.model.value;
  return session.lockOn("model") || (file?.isTable === false && "This model is read-only.");
}

export function setBasics(session: Session, change: Basics, gesture?: unknown): void {
  if (session.model.peek().file) void reimport(session, change);
  else session.editor.editBasics(change, gesture);
}

const DISCOUNT = 0.99;
const HORIZON = 100;

/** Gives the model a discount below 1, and takes away its horizon. */
export function OfferDiscount(): JSX.Element {
  const session = useSession();
  const { discount: old = 1, horizon } = session.results.problem.value?.model ?? {};
  const discount = old < 1 ? old : DISCOUNT;
  return (
    <Button
      disabled={lockOnBasics(session)}
      onClick={() => setBasics(session, { discount, horizon: undefined })}
    >
      Use γ = {discount}
      {horizon !== undefined && " and no horizon"}
    </Button>
  );
}

export function OfferHorizon(): JSX.Element {
  const session = useSession();
  return (
    <Button
      disabled={lockOnBasics(session)}
      onClick={() => setBasics(session, { horizon: HORIZON })}
    >
      Stop after {HORIZON} steps
    </Button>
  );
}
