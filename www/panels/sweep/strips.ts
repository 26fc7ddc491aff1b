// Each state's best action along the sweep, as a strip.

import { group, max, sort } from "d3-array";
import type { Sweep } from "../../api/bindings.js";
import { indexOf, type PolicyLayout } from "../../experiment/policy.js";
import { type AxisSpec, type Chart, chart } from "../../plot/axes.js";
import { type Frame, fitAll, label, rectangle, type Shape, textWidth } from "../../plot/shapes.js";
import { shortenAll } from "../../widgets/names.js";
import { seriesColour } from "../../widgets/theme.js";

export const MOST_STRIPS = 20;

export interface Strip {
  state: string;
  stretches: { from: number; to: number; action: string; column: number }[];
}

/** Only for the states that switch. */
export function stripsOf({ states, actions }: PolicyLayout, found: Sweep, first: number): Strip[] {
  const byState = group(found.switches, ({ state }) => state);
  // Formulas may have other states and actions elsewhere in the sweep. Those come last.
  const met = found.switches.flatMap(({ from, to }) => [from, to]);
  const rowOf = indexOf([...new Set([...states, ...byState.keys()])]);
  const columnOf = indexOf([...new Set([...actions, ...met])]);
  return sort(byState, ([state]) => rowOf.get(state)).map(([state, switches]) => ({
    state,
    stretches: [switches[0]?.from ?? "", ...switches.map(({ to }) => to)].map((action, at) => ({
      from: at === 0 ? first : (switches[at - 1]?.at ?? first),
      to: switches[at]?.at ?? found.searched,
      action,
      column: columnOf.get(action) ?? 0,
    })),
  }));
}

const namesOf = (strips: Strip[]): string[] =>
  shortenAll(
    strips.map(({ state }) => state),
    12,
  );

export function stripChart(frame: Frame, across: AxisSpec, strips: Strip[]): Chart {
  const gutter = max(namesOf(strips), (name) => textWidth(name, 0.92 * frame.em)) ?? 0;
  return chart(
    frame,
    across,
    { label: "state", domain: [strips.length, 0], unticked: true },
    { left: gutter },
  );
}

export function drawStrips(frame: Frame, { x, y, box, axes }: Chart, strips: Strip[]): Shape[] {
  const { colours, em } = frame;
  const size = Math.min(0.92 * em, 0.8 * (y(1) - y(0)));
  const names = namesOf(strips);
  const actions = [
    ...new Set(strips.flatMap(({ stretches }) => stretches.map(({ action }) => action))),
  ];
  const draw = (strip: Strip, row: number): Shape[] => [
    label(frame, names[row] as string, [box.left - 0.5 * em, y(row + 0.5)], {
      anchor: "end",
      size,
    }),
    ...strip.stretches.flatMap(({ from, to, action, column }) => {
      const [left, right] = [x(from), x(to)];
      const isWhole = textWidth(action, size) <= right - left - 4;
      const text = isWhole
        ? action
        : (fitAll(actions, size, right - left - 4)[actions.indexOf(action)] as string);
      const area = rectangle({ left, right, top: y(row), bottom: y(row + 1) });
      return [
        { d: area, fill: colours[seriesColour(column)], opacity: column % 16 < 8 ? 0.22 : 0.42 },
        { d: area, stroke: colours.paper, width: 1 },
        ...(textWidth(text, size) < right - left - 2
          ? [label(frame, text, [(left + right) / 2, y(row + 0.5)], { size, fill: colours.ink })]
          : []),
      ];
    }),
  ];
  return [...strips.flatMap(draw), ...axes];
}
