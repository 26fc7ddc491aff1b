// How the costs of a model's steps add up: with a discount, to a horizon, in full, or on average.

/** A number, or in a model of formulas also a formula of its parameters. */
export type Computed = number | string;

/** The fields of a model that say so. The average takes the place of the other two. */
export interface Criterion<Value extends Computed = number> {
  discount?: Value | undefined;
  horizon?: Value | undefined;
  average?: boolean | undefined;
}

export type CriterionKind = "discounted" | "horizon" | "total" | "average";

function discounts(discount: Computed): boolean {
  return typeof discount === "string" || discount < 1;
}

export function kindOf({ discount = 1, horizon, average }: Criterion<Computed>): CriterionKind {
  if (average) return "average";
  if (horizon !== undefined) return "horizon";
  return discounts(discount) ? "discounted" : "total";
}

/** All three fields, as a document holds them. Setting a discount or a horizon ends the average. */
export function criterionOf<Value extends Computed = number>(
  model: Criterion<Value>,
  change: Criterion<Value> = {},
): Criterion<Value | number> {
  const { discount = 1, horizon } = { ...model, ...change };
  const average = Object.keys(change).length > 0 ? change.average : model.average;
  return average
    ? { discount: undefined, horizon: undefined, average }
    : { discount, horizon, average: undefined };
}

const [USUAL_DISCOUNT, USUAL_HORIZON] = [0.99, 100];

/** The criterion of this kind that keeps as much of the model's own as it can. */
export function ofKind<Value extends Computed = number>(
  kind: CriterionKind,
  model: Criterion<Value>,
): Criterion<Value | number> {
  const { discount = 1, horizon } = model;
  switch (kind) {
    case "discounted":
      return { discount: discounts(discount) ? discount : USUAL_DISCOUNT, horizon: undefined };
    case "horizon":
      return { discount, horizon: horizon ?? USUAL_HORIZON };
    case "total":
      return { discount: 1, horizon: undefined };
    case "average":
      return { average: true };
  }
}
