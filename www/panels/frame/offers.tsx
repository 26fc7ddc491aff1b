// Buttons that give a view the run that it needs.

import type { JSX } from "preact";
import { entry, plainAlgorithm } from "../../experiment/catalogue.js";
import { Button } from "../../widgets/buttons.js";
import { useSession } from "./context.js";

export function OfferAlgorithm({ name }: { name: string }): JSX.Element {
  const session = useSession();
  return (
    <Button
      disabled={session.lockOn("algorithm")}
      onClick={() => session.runs.changeMethod(plainAlgorithm(name))}
    >
      Use “{entry("algorithms", name).label}”
    </Button>
  );
}

/** The learner to offer for the views of what a learner estimates. */
export const LEARNER = "reweighted-actor-critic";
