// The discounted total cost of simulated episodes, beside the nested value that is not its risk.

import { extent, max, sort } from "d3-array";
import type { JSX } from "preact";
import type { Histogram } from "../../api/bindings.js";
import { can } from "../../api/capabilities.js";
import { entry, fieldOf } from "../../experiment/catalogue.js";
import type { Sense } from "../../experiment/sense.js";
import { chart, spanOf } from "../../plot/axes.js";
import { Plot } from "../../plot/plot.js";
import { type Frame, label, line, rectangle, type Shape, textWidth } from "../../plot/shapes.js";
import { Tint } from "../../widgets/buttons.js";
import { clamp, count } from "../../widgets/format.js";
import { useSense } from "../../widgets/host.js";
import type { Colour } from "../../widgets/theme.js";
import { useSession, useTask } from "../frame/context.js";
import { Panel } from "../frame/panel.js";

type Marker = [name: string, value: number, colour: Colour];

function draw(frame: Frame, { bars, mean }: Histogram, markers: Marker[]): Shape[] {
  const { em, colours } = frame;
  const across = spanOf(
    [...bars.flatMap(({ from, to }) => [from, to]), ...markers.map(([, value]) => value)],
    markers.every(([, value]) => Number.isFinite(value)) ? 0.03 : 0.25,
  );
  const up = {
    label: "share",
    domain: [0, 1.05 * (max(bars, ({ share }) => share) ?? 1)],
  } as const;
  const { x, y, box, axes } = chart(
    frame,
    {
      label: `total ${frame.sense.words.cost} of an episode`,
      domain: across,
      isCost: true,
      drawn: markers.map(([, value]) => value),
    },
    up,
    { top: (0.4 + 1.2 * markers.length) * em },
  );
  return [
    ...axes,
    ...bars.map(({ from, to, share }) => {
      const [left = 0, right = 0] = extent([x(from), x(to)]);
      return {
        d: rectangle({
          left: bars.length > 1 ? left + 0.5 : x(mean) - 0.4 * em,
          right: bars.length > 1 ? Math.max(right - 0.5, left + 2) : x(mean) + 0.4 * em,
          top: Math.min(y(share), box.bottom - 1.5),
          bottom: box.bottom,
        }),
        fill: colours.faint,
      };
    }),
    ...markers.map(([, value, colour]) => ({
      d: line([
        [x(value), box.top - 0.3 * em],
        [x(value), box.bottom],
      ]),
      stroke: colours[colour],
      width: 1.5,
      dash: [4, 3],
    })),
    ...markers.map(([name, value, colour], at) => {
      const half = textWidth(name, em, true) / 2;
      return label(
        frame,
        name,
        [clamp(x(value), half, frame.width - half), (0.6 + 1.2 * at) * em],
        { fill: colours[colour], bold: true, halo: colours.paper },
      );
    }),
  ];
}

/** How two numbers stand, to the digits that the caption gives. */
function compare(nested: number, total: number, { show, words }: Sense): string {
  if (show(nested, 3) === show(total, 3)) return "agrees with";
  return `is ${nested > total ? words.above : words.below}`;
}

export function CostPanel(): JSX.Element {
  const { position, evaluation, run } = useSession().results;
  const sense = useSense();
  const { of, show, words } = sense;
  const task = useTask(
    position.value && { ...position.value, seed: run.value?.seed ?? 0 },
    (solver, { objective, policy, seed }) => solver.run("histogram", { objective, policy, seed }),
  );
  const value = evaluation.answer.value?.output.value;
  if (!task.answer.value || value === undefined) return <Panel tasks={[task, evaluation]} />;

  const { input, output: histogram } = task.answer.value;
  const { kind } = input.objective;
  const measure = entry("objectives", kind).label;
  const { risk, mean, episodes } = histogram;
  const isNested = risk !== undefined && kind !== "mean";
  const markers: Marker[] = [
    [isNested ? `nested ${measure}` : "value", value, "policy"],
    isNested ? [`${measure} of the total`, risk, "violet"] : ["sample mean", mean, "violet"],
  ];
  return (
    <Panel tasks={[task, evaluation]}>
      <Plot
        name={`Total ${words.cost}`}
        lines={10}
        draw={(frame) => draw(frame, histogram, markers)}
        data={() => [
          ["from", "to", "share"],
          ...histogram.bars.map(({ from, to, share }) => [...sort([of(from), of(to)]), share]),
        ]}
      >
        {count(episodes, "episode")} of the model as written, with mean {show(mean, 3)}.{" "}
        {input.model.discount === 1 &&
          histogram.truncated > 0 &&
          `${histogram.truncated} of them were cut after ${count(histogram.horizon, "step")}. `}
        {isNested ? (
          <>
            The <Tint colour="policy">nested risk, {show(value, 3)}</Tint>, acts at every step. Here
            it {compare(value, risk, sense)}{" "}
            <Tint colour="violet">
              this histogram's {measure}, {show(risk, 3)}
            </Tint>
            , which is sampled and acts once, on the total.
          </>
        ) : (
          <>
            The exact <Tint colour="policy">value is {show(value)}</Tint>
            {can({ kind }, "kernel") && ", under the adversary's model"}
            {Boolean(fieldOf(input.objective, "tau")) && " and with the entropy term"}.
          </>
        )}
      </Plot>
    </Panel>
  );
}
