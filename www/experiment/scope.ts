// The scope of a risk measure: whether it is applied at each step, or once to the episode's total.

import type { Objective } from "../api/bindings.js";
import { can, type Scoped } from "../api/capabilities.js";

export type Scope = "step" | "total";

export const SCOPES: Record<Scope, string> = { step: "each step", total: "whole episode" };

export function scopeOf({ of }: Scoped): Scope {
  return of === "total" ? "total" : "step";
}

/** Whether this kind of objective can be applied both ways. */
export function hasBothScopes({ kind }: Scoped): boolean {
  return can({ kind }, "step") && can({ kind, of: "total" }, "total");
}

/** Each step is the default and is left unwritten, so that switching back gives the document that it was. */
export function withScope(objective: Objective, scope: Scope): Objective {
  const { of: _, ...rest } = objective as Scoped;
  return (scope === "total" ? { ...rest, of: scope } : rest) as Objective;
}

/** The same measure applied the other way, if it can be. */
export function counterpartOf(objective: Objective): Objective | undefined {
  if (!hasBothScopes(objective)) return undefined;
  return withScope(objective, scopeOf(objective) === "total" ? "step" : "total");
}
