// The objectives that rest on data, and what must be said wherever a guarantee is shown.

import type { Objective } from "../api/bindings.js";
import { can, type Scoped } from "../api/capabilities.js";
import type { Outline } from "../engine/outline.js";
import { fieldOf } from "./catalogue.js";

/** What a model knows about its probabilities. One that is not known yet has neither. */
export type Known = Partial<Pick<Outline, "hasCounts" | "hasBounds">> | undefined;

export const MEAN: Objective = { kind: "mean" };
export const GUARANTEE = {
  kind: "confidence",
  level: 0.95,
  unseen: "anywhere",
} satisfies Objective;

/** Why an objective cannot be used on a model, if it cannot. */
export function obstacleTo(objective: Scoped, model: Known): string | false {
  if (can(objective, "counts") && !model?.hasCounts)
    return "This model has no counts. Import a log to get a model that has.";
  return (
    can(objective, "bounds") &&
    !model?.hasBounds &&
    "This model has no bounds on its probabilities."
  );
}

/** The objective to open a model with. Counts and bounds are put to use, and otherwise the `last` one stays. */
export function objectiveFor(model: Known, last: Objective): Objective {
  // The worst cost and the trust in what is listed were for the last model.
  if (model?.hasCounts)
    return { ...GUARANTEE, level: Number(fieldOf(last, "level") ?? GUARANTEE.level) };
  if (model?.hasBounds) return { kind: "interval", width: 1 };
  return obstacleTo(last, model) ? MEAN : last;
}

/** What a guarantee assumes about the unseen, if `objective` is one. */
export function caveatOf(objective: Objective, cost = "cost"): string | undefined {
  if (!can(objective, "counts")) return undefined;
  const assumed =
    fieldOf(objective, "unseen") === "listed"
      ? "that the model lists all that can happen, even what was never seen"
      : `that what was never seen is no worse than the worst ${cost} and the worst state`;
  return `The guarantee is on the expected ${cost}, and assumes ${assumed}. No log can rule out a disaster that it never met.`;
}
