// The graph's shapes. A line's width is its probability, and its colour the adversary's shift.

import { groups } from "d3-array";
import type { Transition } from "../../../api/bindings.js";
import type { Draft } from "../../../experiment/document.js";
import { own } from "../../../experiment/draft.js";
import {
  arrow,
  arrowhead,
  circle,
  distance,
  type Frame,
  heading,
  label,
  line,
  lozenge,
  pair,
  type Shape,
  step,
  textWidth,
  type XY,
} from "../../../plot/shapes.js";
import { percent, shorten, show } from "../../../widgets/format.js";
import { signedColour } from "../../../widgets/theme.js";
import type { Reading } from "../reading.js";
import { type Arrangement, contains, type Hub, type Node } from "./layout.js";
import { type Box, Room } from "./room.js";

export interface Picture {
  draft: Draft;
  reading: Reading;
  selected: string | undefined;
  editing: boolean;
}

const between = (from: XY, to: XY, share: number): XY => [
  from[0] + share * (to[0] - from[0]),
  from[1] + share * (to[1] - from[1]),
];

/** The handle that a new action is dragged out of. */
export function sproutOf({ at, half }: Node, em: number): Box {
  return { at: [at[0] + half[0], at[1] - half[1]], half: [0.75 * em, 0.75 * em] };
}

function captionOf(hub: Hub, { reading }: Picture): string {
  return `${shorten(hub.action, 10)} ${percent(Number(reading.share(hub).toFixed(2)))}`;
}

export function hubBox(
  hub: Hub,
  em: number,
  { roomy }: Arrangement,
  picture: Picture,
): Box & { text: string | undefined } {
  const text = roomy || hub.from === picture.selected ? captionOf(hub, picture) : undefined;
  return {
    at: hub.at,
    text,
    half: text
      ? [textWidth(text, 0.92 * em, true) / 2 + 0.55 * em, 0.8 * em]
      : [0.3 * em, 0.3 * em],
  };
}

/** A curve from `from` that bulges to one side and ends in an arrow on the node's edge. */
function drawEdge(
  from: XY,
  node: Node,
  bulge: number,
  stroke: string,
  width: number,
  opacity: number,
  dash?: number[],
): { shapes: Shape[]; spots: XY[] } {
  const control = step(between(from, node.at, 0.5), heading(from, node.at) + Math.PI / 2, bulge);
  const along = (share: number): XY =>
    between(between(from, control, share), between(control, node.at, share), share);
  let end = 0.1;
  for (let stride = 0.45; stride > 0.004; stride /= 2) {
    if (!contains(node, along(end + stride), 2)) end += stride;
  }
  const [tip, pull] = [along(end), between(from, control, end)];
  const [angle, size] = [heading(pull, tip), Math.min(5 + 1.3 * width, distance(from, tip))];
  return {
    spots: [0.6, 0.5, 0.7, 0.4, 0.3, 0.8].map((share) => along(share * end)),
    shapes: [
      {
        d: `M${pair(from)}Q${pair(pull)} ${pair(step(tip, angle, -0.85 * size))}`,
        stroke,
        width,
        opacity,
        dash,
      },
      { d: arrowhead(tip, angle, size), fill: stroke, opacity },
    ],
  };
}

function drawHub(
  frame: Frame,
  hub: Hub,
  arrangement: Arrangement,
  picture: Picture,
  room: Room,
): [lines: Shape[], labels: Shape[]] {
  const { colours, em } = frame;
  const { reading, selected, draft } = picture;
  const { nodes, roomy } = arrangement;
  const [share, faulty, isChosen] = [
    reading.share(hub),
    reading.isFaulty(hub.from, hub.action),
    hub.from === selected,
  ];
  const opacity = (roomy || isChosen ? 1 : 0.3) * (share > 0.005 ? 1 : 0.4);
  const thickness = (probability: number): number =>
    (0.08 + (roomy ? 0.34 : 0.2) * probability) * em;
  const ink = faulty ? colours.fault : colours.policy;
  const lines: Shape[] = [
    {
      d: line([(nodes.get(hub.from) as Node).at, hub.at]),
      stroke: ink,
      width: thickness(share),
      opacity,
    },
  ];
  const labels: Shape[] = [];
  const describe = (outcome: Transition, shift: number): string =>
    [
      outcome.probability !== 1 && show(outcome.probability, 3),
      outcome.cost && `${frame.sense.words.cost} ${frame.sense.show(outcome.cost, 3)}`,
      shift !== 0 && `×${show(reading.reweighting(outcome), 2)}`,
    ]
      .filter(Boolean)
      .join("  ");
  for (const [to, twins] of groups(hub.outcomes, (outcome) => outcome.to)) {
    twins.forEach((outcome, at) => {
      const xi = share > 0 ? reading.reweighting(outcome) : 1;
      const shift = Math.abs(xi - 1) < 5e-3 ? 0 : Math.min(xi - 1, 1);
      const bulge = ((to === hub.from ? 3.6 : -0.7) + 2.6 * at) * em;
      const stroke = faulty ? colours.fault : signedColour(colours, shift);
      const { shapes, spots } = drawEdge(
        hub.at,
        nodes.get(to) as Node,
        bulge,
        stroke,
        thickness(Math.min(Math.abs(outcome.probability), 1)),
        opacity,
        outcome.probability > 0 ? undefined : [2, 4],
      );
      lines.push(...shapes);
      const isLabelled =
        draft.transitions.length <= 8 || (isChosen && roomy && hub.outcomes.length <= 4);
      const text = isLabelled && describe(outcome, shift);
      if (!text) return;
      const half: XY = [textWidth(text, 0.9 * em) / 2 + 0.3 * em, 0.62 * em];
      const spot = room.take(spots, half);
      const fill = faulty ? colours.fault : shift > 0 ? colours.adversary : colours.muted;
      labels.push(
        { d: lozenge(spot, ...half), fill: colours.paper, opacity: 0.92 },
        label(frame, text, spot, { size: 0.9 * em, fill }),
      );
    });
  }
  const { at, half, text } = hubBox(hub, em, arrangement, picture);
  if (!text)
    return [
      [...lines, { d: circle(at, half[0]), fill: ink, opacity: Math.max(opacity, 0.5) }],
      labels,
    ];
  return [
    lines,
    [
      ...labels,
      { d: lozenge(at, ...half), fill: colours.paper, stroke: ink, width: 1.2 },
      label(frame, text, at, { fill: ink, size: 0.92 * em, bold: true }),
    ],
  ];
}

function drawNode(
  frame: Frame,
  node: Node,
  { draft, reading, selected, editing }: Picture,
): Shape[] {
  const { colours, em, isExport } = frame;
  const { name, text, at, half } = node;
  const [value, isChosen, isTall] = [
    reading.value(name),
    name === selected && !isExport,
    half[1] > em,
  ];
  const stroke = reading.isFaulty(name) ? colours.fault : isChosen ? colours.ink : colours.faint;
  const isTerminal = !draft.transitions.some(({ from }) => from === name);
  const shapes: Shape[] = [
    {
      d: lozenge(at, ...half, isTerminal ? 0.25 * em : Math.min(half[1], 1.1 * em)),
      fill: reading.fill(name, colours),
      stroke,
      width: isChosen ? 2 : 1.2,
    },
    label(frame, text, [at[0], at[1] - (isTall ? 0.55 * em : 0)], {
      fill: colours.ink,
      bold: true,
    }),
  ];
  if (isTall && value !== undefined)
    shapes.push(
      label(frame, `V ${frame.sense.show(value, 3)}`, [at[0], at[1] + 0.62 * em], {
        fill: colours.ink,
        size: 0.88 * em,
        opacity: reading.stale ? 0.35 : 0.85,
      }),
    );
  if ((own(draft.start, name) ?? 0) > 1.01 / Math.max(draft.states.length, 2)) {
    shapes.push(
      ...arrow([at[0] - half[0] - 1.5 * em, at[1]], [at[0] - half[0] - 1, at[1]], colours.ink, 1.5),
    );
  }
  if (!editing || isExport) return shapes;
  const sprout = sproutOf(node, em);
  const plus = [0, Math.PI / 2]
    .map((angle) => line([step(sprout.at, angle, -0.33 * em), step(sprout.at, angle, 0.33 * em)]))
    .join("");
  return [
    ...shapes,
    { d: circle(sprout.at, 0.65 * em), fill: colours.policy },
    { d: plus, stroke: colours.paper, width: 1.6 },
  ];
}

export function drawGraph(frame: Frame, arrangement: Arrangement, picture: Picture): Shape[] {
  const isChosen = ({ from }: Hub): number => Number(from === picture.selected);
  const room = new Room(frame.width, frame.height, [
    ...arrangement.nodes.values(),
    ...arrangement.hubs.map((hub) => hubBox(hub, frame.em, arrangement, picture)),
  ]);
  const hubs = arrangement.hubs
    .toSorted((a, b) => isChosen(a) - isChosen(b))
    .map((hub) => drawHub(frame, hub, arrangement, picture, room));
  return [
    ...hubs.flatMap(([lines]) => lines),
    ...[...arrangement.nodes.values()].flatMap((node) => drawNode(frame, node, picture)),
    ...hubs.flatMap(([, labels]) => labels),
  ];
}
