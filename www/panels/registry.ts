// Every panel. The ids are written in links and in the `panels` attribute, so they never change.

import type { FunctionComponent } from "preact";
import type { Session } from "../experiment/session.js";
import { CostPanel } from "./cost/index.js";
import { LandscapePanel } from "./landscape/index.js";
import { ModelPanel } from "./model/index.js";
import { PolicyPanel } from "./policy/index.js";
import { ProgressPanel } from "./progress/index.js";
import { StatePanel } from "./state/index.js";
import { SweepPanel } from "./sweep/index.js";

export interface Listing {
  id: string;
  title: string;
  summary: string;
  View: FunctionComponent;
  wide?: boolean;
  /** The one family of objectives that it is for. */
  only?: "risk" | "robust";
  /** On a model with more outcomes than this, it waits to be asked. */
  costlyAbove?: number;
}

export const PANELS: Listing[] = [
  { id: "model", title: "Model", summary: "The model as a graph, a grid or a table.", View: ModelPanel, wide: true },
  { id: "landscape", title: "Landscape", summary: "The objective over a slice of policy space.", View: LandscapePanel, wide: true, costlyAbove: 100_000 },
  { id: "state", title: "State", summary: "One state's outcomes, and how the adversary weighs them.", View: StatePanel },
  { id: "progress", title: "Progress", summary: "The run against the optimum, beside pinned runs.", View: ProgressPanel },
  { id: "cost", title: "Total cost", summary: "A histogram of simulated episodes.", View: CostPanel },
  { id: "policy", title: "Optimum", summary: "The optimal policy and values, state by state.", View: PolicyPanel },
  { id: "sweep", title: "Sweep", summary: "Where the optimal policy switches as caution grows.", View: SweepPanel, wide: true, costlyAbove: 100_000 },
];

export function applies({ only }: Listing, session: Session): boolean {
  return !only || (only === "robust") === session.isRobust.value;
}

/** Reads a list such as "landscape, progress". */
export function parsePanels(list: string): string[] {
  const ids = list.split(/[\s,]+/).filter(Boolean);
  const unknown = ids.find((id) => !PANELS.some((listing) => listing.id === id));
  if (unknown === undefined) return ids;
  throw new Error(`panels has no "${unknown}"; choose from ${PANELS.map(({ id }) => id).join(", ")}`);
}
