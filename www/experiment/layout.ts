// Which views a lab starts with, and how they follow the objective.

import type { Objective } from "../api/bindings.js";
import { can } from "../api/capabilities.js";
import type { View } from "./document.js";
import { OWN_STORY } from "./stories.js";

export type Layout = Pick<View, "panels" | "large">;

export const DATA_PANELS = ["data", "model", "compare", "report"];

/** The views that an example starts with, unless it names its own. */
export function layoutFor(objective: Objective | undefined): Layout {
  if (can(objective, "bounds") || can(objective, "counts"))
    return { panels: ["model", "landscape", "adversary", "compare"], large: undefined };
  if (can(objective, "kernel"))
    return { panels: ["model", "landscape", "adversary", "game"], large: undefined };
  return can(objective, "total")
    ? { panels: ["model", "landscape", "policy", "progress", "cost"], large: undefined }
    : { panels: ["model", "landscape", "progress"], large: "landscape" };
}

function ballPanels(objective: Objective): string[] {
  return can(objective, "ball") ? ["adversary", "price"] : [];
}

/** The views of a user's own model. They draw its optimum, and not a run that nobody chose. */
export function ownPanels(objective: Objective): string[] {
  return can(objective, "counts") ? DATA_PANELS : ["model", "policy", ...ballPanels(objective)];
}

/** What a user's own model opens with. */
export function ownView(objective: Objective): View {
  return { panels: ownPanels(objective), optimal: true, story: OWN_STORY };
}

/** The layout once the objective has changed. An example's views follow it only if they are untouched. */
export function following(view: View, old: Objective, next: Objective): Partial<Layout> {
  if (view.story !== OWN_STORY) {
    const [before, after] = [layoutFor(old), layoutFor(next)];
    const isUntouched = view.panels.join() === before.panels.join();
    return isUntouched && before.panels.join() !== after.panels.join() ? after : {};
  }
  const [before, after] = [ballPanels(old), ballPanels(next)];
  const kept = view.panels.filter((id) => after.includes(id) || !before.includes(id));
  const added = after.filter((id) => !before.includes(id) && !kept.includes(id));
  return { panels: [...kept, ...added] };
}
