// Whether a risk measure is applied at each step, or once to the whole episode's total.

import type { Objective } from "../api/bindings.js";
import { can, type Scoped } from "../api/capabilities.js";

export type Criterion = "step" | "total";

export const CRITERIA: Record<Criterion, string> = { step: "each step", total: "whole episode" };

export function criterionOf({ of }: Scoped): Criterion {
  return of === "total" ? "total" : "step";
}

/** Whether this kind of objective can be applied both ways. */
export function hasBothCriteria({ kind }: Scoped): boolean {
  return can({ kind }, "step") && can({ kind, of: "total" }, "total");
}

/** Each step is the default and is left unwritten, so that switching back gives the document that it was. */
export function withCriterion(objective: Objective, criterion: Criterion): Objective {
  const { of: _, ...rest } = objective as Scoped;
  return (criterion === "total" ? { ...rest, of: criterion } : rest) as Objective;
}

/** The same measure applied the other way, if it can be. */
export function counterpartOf(objective: Objective): Objective | undefined {
  if (!hasBothCriteria(objective)) return undefined;
  return withCriterion(objective, criterionOf(objective) === "total" ? "step" : "total");
}
