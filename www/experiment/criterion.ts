// How the costs of a model's steps add up: with a discount, to a horizon, in full, or on average.

import type { ModelDocument } from "../api/bindings.js";

/** The fields of a model that say so. The average takes the place of the other two. */
export type Criterion = Pick<ModelDocument, "discount" | "horizon" | "average">;

export type CriterionKind = "discounted" | "horizon" | "total" | "average";

export function kindOf({ discount = 1, horizon, average }: Criterion): CriterionKind {
  if (average) return "average";
  if (horizon !== undefined) return "horizon";
  return discount < 1 ? "discounted" : "total";
}

/** All three fields, as a document holds them. Setting a discount or a horizon ends the average. */
export function criterionOf(model: Criterion, change: Criterion = {}): Criterion {
  const { discount = 1, horizon } = { ...model, ...change };
  const average = Object.keys(change).length > 0 ? change.average : model.average;
  return average
    ? { discount: undefined, horizon: undefined, average }
    : { discount, horizon, average: undefined };
}

const [USUAL_DISCOUNT, USUAL_HORIZON] = [0.99, 100];

/** The criterion of this kind that keeps as much of the model's own as it can. */
export function ofKind(kind: CriterionKind, { discount = 1, horizon }: Criterion): Criterion {
  switch (kind) {
    case "discounted":
      return { discount: discount < 1 ? discount : USUAL_DISCOUNT, horizon: undefined };
    case "horizon":
      return { discount, horizon: horizon ?? USUAL_HORIZON };
    case "total":
      return { discount: 1, horizon: undefined };
    case "average":
      return { average: true };
  }
}
