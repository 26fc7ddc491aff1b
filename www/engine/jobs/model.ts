// Jobs that read the model itself.

import { admit, type Cells, type FilePolicy, type Transition } from "../../api/bindings.js";
import type { LoadedModel } from "../loaded-model.js";
import type { FileContents } from "../source.js";

export function transitions(
  { model }: LoadedModel,
  rows: { first: number; count: number },
): Transition[] {
  return model.transitions(rows.first, rows.count);
}

export function readPolicy({ model }: LoadedModel, contents: FileContents): FilePolicy {
  return model.readPolicy(admit(contents));
}

export function readCells({ model }: LoadedModel, csv: string): Cells {
  return model.readCells(admit(csv));
}

/** CSV is written in costs or in rewards. */
export function write({ model }: LoadedModel, format: "json" | "costs" | "rewards"): string {
  return format === "json" ? model.toJson() : model.toCsv(format === "rewards");
}
