// The active run under several seeds, and against the ways off a plateau.

import { range } from "d3-array";
import type { JSX } from "preact";
import type { RunSpec } from "../../engine/trace.js";
import { entry, fieldOf } from "../../experiment/catalogue.js";
import { type Contender, Contest, withAlgorithm } from "./contest.js";

const SEEDS = 7;

export function SeedsPanel(): JSX.Element {
  const enter = (run: RunSpec): Contender[] => [
    {
      name: "median",
      runs: range(SEEDS).map((at) => ({ ...run, seed: (run.seed + at) % 2 ** 32 })),
    },
  ];
  return (
    <Contest
      name="Seeds"
      length={300}
      enter={enter}
    >{`The band holds all ${SEEDS} seeds. Only learners that sample depend on theirs.`}</Contest>
  );
}

function escapes(run: RunSpec): Contender[] {
  const waysOf = (algorithm: string): unknown[] => {
    const domain = entry("algorithms", algorithm).parameters.find(
      ({ name }) => name === "escape",
    )?.domain;
    return domain?.type === "choice" ? domain.options : [];
  };
  const base = waysOf(run.algorithm).length > 0 ? run : withAlgorithm(run, "natural-gradient");
  const by = (way: string): RunSpec => {
    const able = waysOf(base.algorithm).includes(way)
      ? base
      : withAlgorithm(run, "natural-gradient");
    return { ...able, settings: { ...able.settings, escape: way } };
  };
  const all: [string, RunSpec | false][] = [
    ["no escape", by("none")],
    ["falling mix", by("mix")],
    ["annealed α", fieldOf(run.objective, "alpha") !== undefined && by("anneal")],
    ["restarts", by("restart")],
    ["mirror", withAlgorithm(run, "mirror-descent")],
    ["mirror, sampled", withAlgorithm(run, "mirror-descent", { sampled: true })],
  ];
  return all.flatMap(([name, each]) => (each ? [{ name, runs: [each] }] : []));
}

export function EscapesPanel(): JSX.Element {
  return (
    <Contest name="Escapes" length={1000} enter={escapes}>
      Each escape runs on the chosen algorithm if it can, or else on the natural gradient.
    </Contest>
  );
}
