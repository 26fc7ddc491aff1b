// The time at which every view draws a plan.

import type { JSX } from "preact";
import { Field } from "../../widgets/fields.js";
import { Slider } from "../../widgets/slider.js";
import { useSession } from "./context.js";

export function TimeSlider(): JSX.Element | null {
  const session = useSession();
  const { horizon = 1 } = session.subject.schedule.value ?? {};
  if (horizon < 2) return null;
  return (
    <Field caption="Time" help="The number of decisions made so far.">
      <Slider
        label="Time"
        value={session.subject.time.value}
        span={[0, horizon - 1]}
        bounds={[0, horizon - 1]}
        whole
        onChange={(time) => session.look({ time })}
      />
    </Field>
  );
}
