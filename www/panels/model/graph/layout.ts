// Where the graph's states and actions go. States live in the unit square, and actions follow them.

import { extent, groups, max, mean } from "d3-array";
import {
  forceLink,
  forceManyBody,
  forceSimulation,
  forceX,
  forceY,
  type SimulationNodeDatum,
} from "d3-force";
import type { Transition } from "../../../api/bindings.js";
import type { Draft } from "../../../experiment/document.js";
import { type Choice, freed, own, type Point } from "../../../experiment/draft.js";
import { MOST_DRAWN_OUTCOMES } from "../../../experiment/expansion.js";
import { distance, type Frame, heading, step, textWidth, type XY } from "../../../plot/shapes.js";
import { clamp, shorten } from "../../../widgets/format.js";
import { around, type Box, Room } from "./room.js";
import { labelsOf, lattice, variablesIn } from "./variables.js";

const MOST_STATES = 60;

export function isDrawable({ states, transitions }: Draft): boolean {
  return states.length <= MOST_STATES && transitions.length <= MOST_DRAWN_OUTCOMES;
}

/** How many steps each state is from the likeliest start. */
function depths({ states, start, transitions }: Draft): Map<string, number> {
  const first = states.toSorted((a, b) => (own(start, b) ?? 0) - (own(start, a) ?? 0)).slice(0, 1);
  const depth = new Map(first.map((state) => [state, 0]));
  for (const [state, steps] of depth) {
    for (const { from, to } of transitions)
      if (from === state && !depth.has(to)) depth.set(to, steps + 1);
  }
  return depth;
}

function toUnitSquare(points: Point[]): Point[] {
  const spans = [0, 1].map((axis) => extent(points, (point) => point[axis]) as Point);
  const along = (value: number, [least, most]: Point = [0, 0]): number =>
    most - least > 1e-6 ? (value - least) / (most - least) : 0.5;
  return points.map(([x, y]) => [along(x, spans[0]), along(y, spans[1])]);
}

/** The model's own positions. States that have none go by their variables, or else by a force layout. */
export function positionsOf(draft: Draft): Map<string, Point> {
  const given = freed(draft).layout?.positions;
  const named = (points: Point[]): Map<string, Point> =>
    new Map(draft.states.map((name, at) => [name, points[at] as Point]));
  const depth = depths(draft);
  const deepest = max(depth.values()) || 1;
  const nodes = draft.states.map((name): SimulationNodeDatum & { name: string } => {
    const [x, y] = own(given, name) ?? [];
    return { name, fx: x === undefined ? null : 500 * x, fy: y === undefined ? null : 300 * y };
  });
  if (nodes.some(({ fx }) => fx === null)) {
    const names = new Set(draft.states);
    const links = draft.transitions.filter(
      ({ from, to }) => from !== to && names.has(from) && names.has(to),
    );
    // In a dense graph all states are about as far from the start, so a ring is clearer.
    const isRing =
      nodes.length > 2 &&
      new Set(links.map(({ from, to }) => `${from}\n${to}`)).size > 2.5 * nodes.length;
    const [across, up, third] = nodes.every(({ fx }) => fx === null)
      ? variablesIn(draft.states)
      : [];
    if (across && !third && (up || !isRing)) return named(toUnitSquare(lattice(across, up)));
    const angle = (at: number): number => (2 * Math.PI * at) / nodes.length;
    forceSimulation(nodes)
      .force(
        "link",
        forceLink<(typeof nodes)[0], { source: string; target: string }>(
          links.map(({ from, to }) => ({ source: from, target: to })),
        )
          .id(({ name }) => name)
          .distance(150)
          .strength(isRing ? 0 : 0.02),
      )
      .force("apart", forceManyBody().strength(isRing ? 0 : -400))
      .force(
        "depth",
        forceX<(typeof nodes)[0]>(({ name }, at) =>
          isRing ? 250 - 250 * Math.cos(angle(at)) : (500 * (depth.get(name) ?? deepest)) / deepest,
        ).strength(0.6),
      )
      .force(
        "level",
        forceY((_, at) => (isRing ? 150 - 150 * Math.sin(angle(at)) : 150)).strength(
          isRing ? 0.6 : 0.08,
        ),
      )
      .stop()
      .tick(150);
  }
  const points = nodes.map(({ fx, fy, x = 0, y = 0 }): Point => [(fx ?? x) / 500, (fy ?? y) / 300]);
  const isGiven =
    nodes.some(({ fx }) => fx !== null) &&
    points.flat().every((value) => Math.abs(value - 0.5) < 1.5);
  const placed = isGiven
    ? points.map(([x, y]): Point => [clamp(x, 0, 1), clamp(y, 0, 1)])
    : toUnitSquare(points);
  return named(placed);
}

export interface Node extends Box {
  name: string;
  text: string;
}

/** An action in one state: where its line from the state forks into outcomes. */
export interface Hub extends Choice {
  at: XY;
  outcomes: Transition[];
}

export interface Arrangement {
  nodes: Map<string, Node>;
  hubs: Hub[];
  /** Whether there is room to label everything. */
  roomy: boolean;
  toUnit(at: XY): Point;
}

export function arrange(
  { width, height, em }: Pick<Frame, "width" | "height" | "em">,
  draft: Draft,
  positions: Map<string, Point>,
  selected?: string,
): Arrangement {
  const isCrowded = positions.size > (width * height) / (75 * em * em);
  const margin: XY = isCrowded ? [2.2 * em, 1.8 * em] : [4 * em, 2.8 * em];
  const [across, down] = [width - 2 * margin[0], height - 2 * margin[1]];
  const nodes = new Map<string, Node>();
  const longest = isCrowded ? 5 : 11;
  const labels = labelsOf([...positions.keys()], longest);
  for (const [at, [name, [x, y]]] of [...positions].entries()) {
    const text = shorten(labels[at] ?? name, longest);
    const half: XY = [
      Math.max(textWidth(text, em, true) / 2 + 0.7 * em, (isCrowded ? 1 : 2.1) * em),
      (isCrowded ? 0.85 : 1.45) * em,
    ];
    nodes.set(name, { name, text, half, at: [margin[0] + x * across, margin[1] + y * down] });
  }

  const drawn = draft.transitions.filter(({ from, to }) => nodes.has(from) && nodes.has(to));
  const choices = groups(
    drawn,
    ({ from }) => from,
    ({ action }) => action,
  );
  const roomy =
    !isCrowded &&
    choices.flatMap(([, actions]) => actions).length <= (width * height) / (130 * em * em);
  const hubs = choices.flatMap(([from, actions]) => {
    const origin = (nodes.get(from) as Node).at;
    return actions.map(([action, outcomes], at) => {
      const targets = outcomes
        .filter(({ to }) => to !== from)
        .map(({ to }) => (nodes.get(to) as Node).at);
      const goal: XY = [
        mean(targets, ([x]) => x) ?? width / 2,
        mean(targets, ([, y]) => y) ?? height / 2,
      ];
      // If two states lead to each other, the two directions curve to opposite sides.
      const isTwoWay =
        roomy &&
        drawn.some(
          (back) => back.to === from && outcomes.some(({ to }) => to === back.from && to !== from),
        );
      const angle =
        heading(origin, goal) +
        (targets.length === 0 ? 1.6 : isTwoWay ? 0.4 : 0.1) +
        0.12 * (at - (actions.length - 1) / 2);
      const reach =
        targets.length > 0
          ? Math.max((roomy ? 0.42 : 0.25) * distance(origin, goal), 3.5 * em)
          : 5 * em;
      const half: XY =
        roomy || from === selected
          ? [textWidth(`${shorten(action, 10)} 50%`, 0.92 * em, true) / 2 + 0.7 * em, 0.95 * em]
          : [0.6 * em, 0.6 * em];
      return { from, action, outcomes, aim: step(origin, angle, reach), half };
    });
  });
  const room = new Room(
    width,
    height,
    [...nodes.values()].map(({ at, half }) => ({
      at,
      half: [half[0] + 0.8 * em, half[1] + 0.8 * em],
    })),
  );
  return {
    nodes,
    roomy,
    hubs: hubs.map(({ aim, half, ...hub }) => ({
      ...hub,
      at: room.take(around(aim, 0.7 * em), half),
    })),
    toUnit: ([x, y]) =>
      [(x - margin[0]) / across, (y - margin[1]) / down].map((share) =>
        Number(clamp(share, 0, 1).toFixed(3)),
      ) as Point,
  };
}

export function contains({ at, half }: Box, [x, y]: XY, slack = 0): boolean {
  return Math.abs(x - at[0]) <= half[0] + slack && Math.abs(y - at[1]) <= half[1] + slack;
}
