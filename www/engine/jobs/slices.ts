// The jobs under the landscape's handle.

import { type Axis, json, type Landscape, type SlicePath } from "../../api/bindings.js";
import type { LoadedModel } from "../loaded-model.js";
import { type RunSpec, trainOptions } from "../trace.js";
import type { AtPolicy } from "./live.js";

export interface Slice extends AtPolicy {
  axes: Axis[];
  resolution: number;
}

export function landscape({ model }: LoadedModel, { objective, ...options }: Slice): Landscape {
  return model.landscape(json(objective), json(options));
}

export function path(
  { model }: LoadedModel,
  { run, axes }: { run: RunSpec; axes: Axis[] },
): SlicePath {
  return model.slicePath(json(run.objective), json(axes), json(trainOptions(run)));
}
