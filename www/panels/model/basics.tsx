// Changing the discount and the horizon of a model of any kind.

import type { JSX } from "preact";
import type { Session } from "../../experiment/session.js";
import { Button } from "../../widgets/buttons.js";
import { useSession } from "../frame/context.js";

/** Why they cannot be changed, if they cannot. */
export function lockOnBasics(session: Session): string | false {
  const { file } = session.model.value;
  return session.lockOn("model") || (file?.isTable === false && "This model is read-only.");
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
      onClick={() => session.editor.editBasics({ discount, horizon: undefined })}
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
      onClick={() => session.editor.editBasics({ horizon: HORIZON })}
    >
      Stop after {HORIZON} steps
    </Button>
  );
}
