// What must be said wherever a guarantee from data is shown.

import type { Objective } from "../api/bindings.js";
import { can } from "../api/capabilities.js";
import { fieldOf } from "./catalogue.js";

/** What a guarantee assumes about the unseen, if `objective` is one. */
export function caveatOf(objective: Objective): string | undefined {
  if (!can(objective, "counts")) return undefined;
  const assumed =
    fieldOf(objective, "unseen") === "listed"
      ? "that the model lists all that can happen, even what was never seen"
      : "that what was never seen is no worse than the worst cost and the worst state";
  return `The guarantee is on the expected cost, and assumes ${assumed}. No log can rule out a disaster that it never met.`;
}
