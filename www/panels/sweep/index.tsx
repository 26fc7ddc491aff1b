// The optimum as the objective grows more cautious, and where the best policy switches.

import type { JSX } from "preact";
import type { Sweep, Switch } from "../../engine/jobs/sweep.js";
import type { Chart } from "../../plot/axes.js";
import { LinePlot } from "../../plot/lines.js";
import { diamond, type Frame, label, rectangle, type Shape } from "../../plot/shapes.js";
import { count, show } from "../../widgets/format.js";
import { LongTable } from "../../widgets/rows.js";
import { useWork } from "../frame/context.js";
import { useDial } from "../frame/dial.js";
import { Panel } from "../frame/panel.js";

export function SweepPanel(): JSX.Element {
  const { family, turn, mark } = useDial();
  const task = useWork(family, (solver, { objective, dial }, partial: (sweep: Sweep) => void) =>
    solver.run("sweep", { objective, parameter: dial.name, span: dial.span }, { partial }),
  );
  if (!family)
    return (
      <Panel>
        <p class="empty">Choose an objective with a parameter to sweep, such as CVaR.</p>
      </Panel>
    );
  if (!task.answer.value) return <Panel tasks={[task]} />;

  const {
    input: { model, dial },
    output: { points, switches },
  } = task.answer.value;
  const edges = [dial.span[0], ...switches.map(({ at }) => at), dial.span[1]];
  const decorate = (chart: Chart, frame: Frame): Shape[] => {
    const { x, y, box } = chart;
    const { colours, em } = frame;
    const bands = edges.slice(1).flatMap((to, at) =>
      at % 2
        ? [
            {
              d: rectangle({ ...box, left: x(edges[at] ?? 0), right: x(to) }),
              fill: colours.optimum,
              opacity: 0.08,
            },
          ]
        : [],
    );
    const marks = switches.flatMap(({ at }, index) => {
      const height = y(points.find(([where]) => where === at)?.[1] ?? 0);
      const hasRoom = x(at) - x(edges[index] ?? 0) > 2.6 * em || index === 0;
      const text = hasRoom
        ? [
            label(frame, show(at, 3), [x(at), box.bottom - 0.8 * em], {
              size: 0.92 * em,
              halo: colours.paper,
            }),
          ]
        : [];
      return [{ d: diamond([x(at), height], 0.45 * em), fill: colours.optimum }, ...text];
    });
    return [...bands, ...marks, ...(frame.isExport ? [] : mark(chart, frame))];
  };
  const describe = ({ changes }: Switch): string =>
    changes
      .map(
        ({ state, from, to }) =>
          `${model.states[state]}: ${model.actions[from]} → ${model.actions[to]}`,
      )
      .join("; ");
  return (
    <Panel tasks={[task]} stoppable>
      <LinePlot
        name="Sweep"
        lines={13}
        x={{ label: dial.label, domain: dial.span }}
        y={{ label: "optimal value" }}
        series={[{ name: "optimum", colour: "optimum", points, unnamed: true }]}
        decorate={decorate}
        onPick={turn}
      >
        {switches.length === 0
          ? "The likeliest best actions stay the same throughout."
          : `The best policy switches ${count(switches.length, "time")}, at the diamonds.`}
      </LinePlot>
      {switches.length > 0 && (
        <LongTable
          label="Switches"
          columns={[`As ${dial.label} rises past`, "The best action changes"]}
          count={switches.length}
          row={(at) => (
            <>
              <th scope="row">{show(switches[at]?.at ?? 0, 3)}</th>
              <td title={describe(switches[at] as Switch)}>{describe(switches[at] as Switch)}</td>
            </>
          )}
        />
      )}
    </Panel>
  );
}
