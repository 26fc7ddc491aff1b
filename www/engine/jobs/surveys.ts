// Independent work, which any worker of the pool may take.

import { bin, extent, mean } from "d3-array";
import {
  type Axis,
  json,
  type Landscape,
  type Objective,
  type RawSurvey,
  rawRisk,
  type Solution,
} from "../../api/bindings.js";
import type { LoadedModel } from "../loaded-model.js";
import { type EpisodeMeans, episodeMeans } from "./journeys.js";
import type { AtPolicy } from "./live.js";
import { type RunTo, train } from "./runs.js";
import type { Slice } from "./slices.js";

export { train as replay } from "./runs.js";
export { landscape as backdrop } from "./slices.js";
export { sweep } from "./sweep.js";

export function solve({ model, report }: LoadedModel, objective: Objective): Solution {
  return model.solve(json(objective), "{}", report);
}

export function suggestAxes({ model }: LoadedModel, { objective, policy }: AtPolicy): Axis[] {
  return model.suggestAxes(json(objective), json(policy));
}

export function write({ model }: LoadedModel, format: "json" | "csv"): string {
  return format === "json" ? model.toJson() : model.toCsv();
}

function onSurvey<Output>(
  loaded: LoadedModel,
  slice: Slice,
  use: (raw: RawSurvey) => Output,
): Output {
  const { objective, ...options } = slice;
  const raw = loaded.model.survey(json(objective), json(options));
  try {
    return use(raw);
  } finally {
    raw.free();
  }
}

export function countTiles(loaded: LoadedModel, slice: Slice): number {
  return onSurvey(loaded, slice, (raw) => raw.tiles());
}

export function tile(
  loaded: LoadedModel,
  { slice, index }: { slice: Slice; index: number },
): Float64Array {
  return onSurvey(loaded, slice, (raw) => raw.tile(index));
}

export function assemble(
  loaded: LoadedModel,
  input: { slice: Slice; tiles: Float64Array[] },
): Landscape {
  const samples = Float64Array.from(input.tiles.flatMap((samples) => [...samples]));
  return onSurvey(loaded, input.slice, (raw) => raw.assemble(samples));
}

export interface Histogram {
  bars: { from: number; to: number; share: number }[];
  episodes: number;
  mean: number;
  /** The objective's risk measure, applied once to the total. */
  risk: number | undefined;
}

export function histogram({ model }: LoadedModel, input: AtPolicy & { seed: number }): Histogram {
  const episodes = model.discount() > 0.97 ? 500 : 4000;
  const { costs } = model.simulate(json(input.policy), json({ episodes, seed: input.seed }));
  const [least = 0, most = 0] = extent(costs);
  const size = Math.max(Math.abs(least), Math.abs(most)) || 1;
  const width = most - least > 1e-4 * size ? (most - least) / 30 : size / 100;
  const edges = Array.from({ length: 32 }, (_, at) => least + (at - 0.5) * width);
  const bins = bin()
    .domain([least - width, least + 32 * width])
    .thresholds(edges)(costs);
  const shares = json(Array.from(costs, () => 1 / episodes));
  return {
    bars: bins
      .filter((each) => each.length > 0)
      .map((each) => ({ from: each.x0 ?? 0, to: each.x1 ?? 0, share: each.length / episodes })),
    episodes,
    mean: mean(costs) ?? 0,
    risk:
      input.objective.kind === "robust"
        ? undefined
        : rawRisk(json(input.objective), shares, json(costs)).value,
  };
}

export function* replayEpisodeMeans(
  loaded: LoadedModel,
  input: RunTo,
): Generator<EpisodeMeans[], EpisodeMeans[]> {
  for (const _ of train(loaded, input)) yield [];
  return yield* episodeMeans(loaded, input);
}
