// The policies' distributions of total cost, overlaid as the chance of doing worse than each total.

import type { JSX } from "preact";
import type { Totals } from "../../api/bindings.js";
import type { Comparison } from "../../experiment/comparison.js";
import { spanOf } from "../../plot/axes.js";
import { LinePlot } from "../../plot/lines.js";
import type { XY } from "../../plot/shapes.js";
import { Tint } from "../../widgets/buttons.js";
import { useSense } from "../../widgets/host.js";
import { colourOf } from "./scores.js";

/** The least chance that is drawn. */
const FLOOR = 1e-3;

/** A staircase from 1 down to the floor. A step of less than 1% of its height joins the next. */
function stairsOf({ costs, probabilities }: Totals): XY[] {
  const points: XY[] = [];
  let [drawn, left] = [1, 1];
  for (const [at, cost] of costs.entries()) {
    left -= probabilities[at] ?? 0;
    if (at > 0 && left > 0.99 * drawn) continue;
    points.push([cost, drawn], [cost, Math.max(left, FLOOR)]);
    drawn = left;
    if (left <= FLOOR) break;
  }
  return points;
}

export function Tails({ comparison }: { comparison: Comparison }): JSX.Element {
  const { words, of } = useSense();
  const drawn = comparison.contenders.flatMap((each) =>
    each.totals ? [{ each, totals: each.totals, points: stairsOf(each.totals) }] : [],
  );
  const costs = drawn.flatMap(({ points }) => points.map(([cost]) => cost));
  const domain = spanOf(costs, 0.04);
  return (
    <LinePlot
      name="Distributions"
      lines={13}
      x={{ label: `total ${words.cost} of an episode`, isCost: true, domain, drawn: costs }}
      y={{ label: "chance of worse", logarithmic: true, domain: [FLOOR, 1] }}
      series={drawn.toReversed().map(({ each, points }) => ({
        name: each.name,
        colour: colourOf(comparison, each),
        points: [[domain[0], 1], ...points],
        unnamed: true,
      }))}
      data={() => [
        ["policy", `total ${words.cost}`, "probability"],
        ...drawn.flatMap(({ each, totals }) =>
          Array.from(totals.costs, (cost, at) => [each.name, of(cost), totals.probabilities[at]]),
        ),
      ]}
    >
      The chance that {drawn.some(({ totals }) => totals.sample) ? "a simulated" : "an"} episode
      does worse than each total, under the model as written. The lines are{" "}
      {drawn.map(({ each }, at) => (
        <span key={each.name}>
          {at > 0 && ", "}
          <Tint colour={colourOf(comparison, each)}>{each.name}</Tint>
        </span>
      ))}
      .
    </LinePlot>
  );
}
