// One optimum's picture, with what it shows in words.

import { greatest, group, sort } from "d3-array";
import type { JSX } from "preact";
import { useCallback, useState } from "preact/hooks";
import { describePlayed } from "../../experiment/schedule.js";
import type { Sense } from "../../experiment/sense.js";
import { Plot } from "../../plot/plot.js";
import { type Frame, rectangle } from "../../plot/shapes.js";
import { clamp, count, show } from "../../widgets/format.js";
import { useSense } from "../../widgets/host.js";
import { shortenAmong } from "../../widgets/names.js";
import { boxOf, drawPassages, drawStretches, planChart } from "./draw.js";
import { type Layout, type Stretch, spentName, type Walked } from "./layout.js";

const MOST_TOLD = 3;

interface Props {
  name: string;
  layout: Layout;
  walked: Walked;
  stretches: Stretch[];
  levels: number[];
  time: number;
}

function describe({ layout, walked, stretches, time }: Props, sense: Sense): string {
  const { model, spent } = layout;
  const soFar = spentName(layout, sense);
  const taken = new Set(walked.passages.flatMap(({ actions }) => actions));
  const episodes = count(walked.passages.length, "sample episode");
  if (taken.size === 1)
    return `${episodes}, which only ever play ${model.actions[[...taken][0] ?? 0]}.`;
  if (!spent) return `The action by time and state, crossed by ${episodes}.`;
  const rows = group(stretches, ({ state }) => state);
  // The row that is told is the one where the episodes take the most different actions.
  const variety = ([first]: Stretch[]): number => {
    const there = walked.passages.filter(({ states }) => states[time] === first?.state);
    return new Set(there.map(({ actions }) => actions[time])).size;
  };
  const row = greatest(
    [...rows.values()].filter((row) => row.length > 1 && variety(row) > 0),
    variety,
  );
  if (!row?.[0]) return `At time ${time}, the ${soFar} changes nothing in these episodes.`;
  // The stretches are told in the order in which the shown number rises, which for rewards is the reverse.
  const rising = sense.isReward ? row.toReversed() : row;
  const told = rising.slice(0, MOST_TOLD).map(({ played, from, to }, at) => {
    const until = at === 0 ? ` until the ${soFar} rises past` : " until";
    const end = sense.show(sense.isReward ? from : to, 3);
    return `${describePlayed(model.actions, played)}${at < row.length - 1 ? `${until} ${end}` : ""}`;
  });
  const state = shortenAmong(model.states, model.states[row[0].state] ?? "", 24);
  return `At time ${time} in ${state}: ${told.join(", then ")}${row.length > MOST_TOLD ? ", and so on" : ""}.`;
}

export function PlanPicture(props: Props): JSX.Element {
  const { name, layout, walked, stretches, levels, time } = props;
  const { model, spent, up } = layout;
  const sense = useSense();
  const [pointed, point] = useState<Stretch>();
  const hovered = pointed && stretches.includes(pointed) ? pointed : undefined;
  const played = (stretch: Stretch): string => describePlayed(model.actions, stretch.played);
  const soFar = spentName(layout, sense);
  const ends = ({ from, to }: Stretch): number[] => sort([from, to].map(sense.of));
  return (
    <Plot
      name={name}
      lines={clamp(7 + 1.6 * up.count, 13, 19)}
      background={useCallback(
        (frame: Frame) => drawStretches(frame, layout, stretches, levels),
        [layout, stretches, levels],
      )}
      draw={(frame) => [
        ...drawPassages(frame, layout, walked.passages, time),
        ...(hovered && !frame.isExport ? [hovered] : []).map((stretch) => ({
          d: rectangle(boxOf(planChart(frame, layout), layout, stretch)),
          stroke: frame.colours.ink,
          width: 2,
        })),
      ]}
      data={() => [
        ["time", "state", ...(spent ? [`${soFar} from`, "to"] : []), "action"],
        ...stretches.map((stretch) => [
          spent ? time : stretch.from + 0.5,
          model.states[stretch.state],
          ...(spent ? ends(stretch) : []),
          played(stretch),
        ]),
      ]}
      onHover={(at, frame) => {
        const plot = planChart(frame, layout);
        const isUnder = (stretch: Stretch, [x, y] = at ?? [-1, -1]): boolean => {
          const { left, right, top, bottom } = boxOf(plot, layout, stretch);
          return x >= left && x <= right && y >= top && y <= bottom;
        };
        point(stretches.find((stretch) => isUnder(stretch)));
        return undefined;
      }}
      overlay={
        hovered && (
          <div class="tip" role="tooltip">
            <span class="equation">
              {model.states[hovered.state]} at time {spent ? time : hovered.from + 0.5}
              {spent &&
                `, ${soFar} ${ends(hovered)
                  .map((end) => show(end, 3))
                  .join(" to ")}`}
              : <b>{played(hovered)}</b>
            </span>
          </div>
        )
      }
    >
      {describe(props, sense)}
    </Plot>
  );
}
