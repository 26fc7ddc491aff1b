// Which policy the graph and the grid draw: the run's, or the optimum at the chosen time.

import type { ComponentChildren, JSX } from "preact";
import { Segments } from "../../widgets/buttons.js";
import { useSense } from "../../widgets/host.js";
import { useSession } from "../frame/context.js";
import { EquationTip } from "../frame/equation.js";
import { Readout } from "../frame/readout.js";
import { TimeSlider, useTime } from "../frame/time.js";
import { type Reading, useReading } from "./reading.js";

export function useShownReading(): Reading {
  return useReading(useSession().view.value.optimal);
}

/** About a state that is hovered over or focused. */
export function StateTip({ state }: { state: string | undefined }): JSX.Element | null {
  const { view, results } = useSession();
  const [best, time] = [results.best.value, useTime()];
  if (!view.value.optimal) return <EquationTip state={state} />;
  const at = best?.model.states.indexOf(state as string) ?? -1;
  return best && at >= 0 ? (
    <div class="tip" role="tooltip">
      <Readout schedule={best} spot={{ state: at, time }} />
    </div>
  ) : null;
}

export function ShownControls({ children }: { children?: ComponentChildren }): JSX.Element {
  const session = useSession();
  const { words } = useSense();
  const remembers = session.view.value.optimal && session.results.best.value?.remembers;
  return (
    <div class="row shown">
      <Segments
        label="Policy drawn"
        value={session.view.value.optimal ?? false}
        options={[
          [true, "Best"],
          [false, "This run"],
        ]}
        onChange={(optimal) => session.look({ optimal })}
      />
      <TimeSlider />
      {remembers && <span class="caption">with no {words.cost} so far</span>}
      {children}
    </div>
  );
}
