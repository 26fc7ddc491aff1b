// With a horizon, the time at which every view draws the optimum.

import type { JSX } from "preact";
import { Field } from "../../widgets/fields.js";
import { Slider } from "../../widgets/slider.js";
import { useSession } from "./context.js";

/** The chosen time, within the horizon of the optimum on screen. */
export function useTime(): number {
  const { view, results } = useSession();
  return Math.min(view.value.time ?? 0, (results.best.value?.horizon ?? 1) - 1);
}

/** Moving it also turns the graph and the grid to the optimum, since only that has a time. */
export function TimeSlider(): JSX.Element | null {
  const session = useSession();
  const [time, { horizon = 1 } = {}] = [useTime(), session.results.best.value];
  if (horizon < 2) return null;
  return (
    <Field caption="Time" help="The number of decisions made so far.">
      <Slider
        label="Time"
        value={time}
        span={[0, horizon - 1]}
        bounds={[0, horizon - 1]}
        whole
        onChange={(time) => session.look({ time, optimal: true })}
      />
    </Field>
  );
}
