// The frontier of mean against CVaR, with the region that it beats shaded.

import type { FrontierPoint } from "../../api/bindings.js";
import { type Chart, chart, spanOf } from "../../plot/axes.js";
import {
  circle,
  type Frame,
  handle,
  label,
  line,
  polygon,
  type Shape,
  spread,
  textWidth,
  type XY,
} from "../../plot/shapes.js";
import { clamp } from "../../widgets/format.js";
import type { Colour } from "../../widgets/theme.js";

/** Another policy, at its mean and its CVaR. */
export interface Mark {
  name: string;
  colour: Colour;
  at: XY;
}

export interface Scene {
  alpha: number;
  points: FrontierPoint[];
  marks: Mark[];
  /** The point that is best for the lab's objective. */
  chosen: FrontierPoint | undefined;
}

/** The first mark is always in view. A later one that would flatten the rest is left at the edge. */
function domainOf(own: number[], others: number[]): [number, number] {
  const kept = [...own, ...others.slice(0, 1)];
  const [least, most] = spanOf(kept, 0);
  return spanOf([...kept, ...others.filter((each) => each < most + 4 * (most - least))], 0.12);
}

function domainsOf(points: FrontierPoint[], marks: Mark[]): [mean: XY, cvar: XY] {
  const along = (field: "mean" | "cvar", axis: number): XY =>
    domainOf(
      points.map((point) => point[field]),
      marks.map(({ at }) => at[axis] ?? 0),
    );
  return [along("mean", 0), along("cvar", 1)];
}

/** Dots that are closer than this share of both axes look like one. */
const CLOSEST = 0.02;

/** The points that can be told apart in the drawing, so that each can be counted, pressed and stepped to. */
export function apart(points: FrontierPoint[], marks: Mark[]): FrontierPoint[] {
  const [across, up] = domainsOf(points, marks).map(
    ([least, most]) => CLOSEST * (most - least),
  ) as [number, number];
  const isFar = (one: FrontierPoint, other: FrontierPoint): boolean =>
    Math.abs(one.mean - other.mean) > across || Math.abs(one.cvar - other.cvar) > up;
  const kept: FrontierPoint[] = [];
  // The two ends have the best CVaR and the best mean, so they come first.
  for (const point of [...points.slice(-1), ...points.slice(0, -1)])
    if (kept.every((other) => isFar(point, other))) kept.push(point);
  return points.filter((point) => kept.includes(point));
}

export function frontierChart(frame: Frame, { alpha, points, marks }: Scene): Chart {
  const [means, cvars] = domainsOf(points, marks);
  return chart(
    frame,
    { label: `mean total ${frame.sense.words.cost}`, domain: means, isCost: true },
    { label: `CVaR, α ${alpha}`, domain: cvars, isCost: true },
  );
}

export function drawFrontier(frame: Frame, scene: Scene): Shape[] {
  const { colours, em, sense } = frame;
  const { points, marks, chosen } = scene;
  const { axes, place, box, x, y } = frontierChart(frame, scene);
  const curve = points.map(({ mean, cvar }) => place([mean, cvar]));
  const [[first] = [0], [, last] = [0, 0]] = [curve[0], curve.at(-1)];
  const [side, lid] = [x(Infinity), y(Infinity)];
  const placed = marks.map(({ name, colour, at }) => {
    const [across, up] = place(at);
    const spot: XY = [clamp(across, box.left, box.right), clamp(up, box.top, box.bottom)];
    const isOff = spot[0] !== across || spot[1] !== up;
    const text = isOff ? `${name} (${at.map((each) => sense.show(each, 3)).join(", ")})` : name;
    return { text, spot, isOff, ink: colours[colour] };
  });
  const heights = spread(
    placed.map(({ spot }) => spot[1] + (spot[1] < box.top + 2 * em ? 1.2 : -1.2) * em),
    1.2 * em,
    box.top + em,
    box.bottom - em,
  );
  return [
    ...axes,
    {
      d: polygon([[first, lid], ...curve, [side, last], [side, lid]]),
      fill: colours.optimum,
      opacity: 0.07,
    },
    { d: line(curve), stroke: colours.optimum, width: 0.16 * em },
    ...curve.map((at) => ({
      d: circle(at, 0.3 * em),
      fill: colours.optimum,
      stroke: colours.paper,
    })),
    ...(chosen ? handle(frame, place([chosen.mean, chosen.cvar]), colours.optimum) : []),
    ...placed.flatMap(({ text, spot, isOff, ink }, at) => {
      const half = textWidth(text, em, true) / 2 + 0.6 * em;
      return [
        { d: circle(spot, 0.34 * em), fill: isOff ? colours.paper : ink, stroke: ink, width: 1.5 },
        label(frame, text, [clamp(spot[0], box.left + half, box.right - half), heights[at] ?? 0], {
          fill: ink,
          bold: true,
          halo: colours.paper,
        }),
      ];
    }),
  ];
}
