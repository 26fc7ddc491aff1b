// Jobs that read the model itself.

import type { Transition } from "../../api/bindings.js";
import type { LoadedModel } from "../loaded-model.js";

export function transitions(
  { model }: LoadedModel,
  rows: { first: number; count: number },
): Transition[] {
  return model.transitions(rows.first, rows.count);
}

export function write({ model }: LoadedModel, format: "json" | "csv"): string {
  return format === "json" ? model.toJson() : model.toCsv();
}
