// Jobs that follow a drag.

import {
  type Axis,
  type Evaluation,
  json,
  type Landscape,
  type Objective,
  type SlicePath,
  type StateDetail,
  type Transition,
} from "../../api/bindings.js";
import type { Bench } from "../bench.js";
import { type RunSpec, type Table, trainOptions } from "../trace.js";

export interface AtPolicy {
  objective: Objective;
  policy: Table;
}

export interface Slice extends AtPolicy {
  axes: Axis[];
  resolution: number;
}

export function landscape({ model }: Bench, { objective, ...options }: Slice): Landscape {
  return model.landscape(json(objective), json(options));
}

export function evaluate({ model }: Bench, { objective, policy }: AtPolicy): Evaluation {
  return model.evaluate(json(objective), json(policy));
}

export function inspect({ model }: Bench, input: AtPolicy & { state: string }): StateDetail {
  return model.inspect(json(input.objective), json(input.policy), input.state);
}

export function path({ model }: Bench, { run, axes }: { run: RunSpec; axes: Axis[] }): SlicePath {
  return model.slicePath(json(run.objective), json(axes), json(trainOptions(run)));
}

export function transitions({ model }: Bench, rows: { first: number; count: number }): Transition[] {
  return model.transitions(rows.first, rows.count);
}
