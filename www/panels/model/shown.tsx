// Under the graph, the grid and the matrix: the time at which they draw a plan.

import type { ComponentChildren, JSX } from "preact";
import { useSense } from "../../widgets/host.js";
import { useSession } from "../frame/context.js";
import { TimeSlider } from "../frame/time.js";

export function ShownControls({ children }: { children?: ComponentChildren }): JSX.Element | null {
  const { horizon = 1, remembers } = useSession().subject.schedule.value ?? {};
  const { words } = useSense();
  if (horizon < 2 && !remembers && !children) return null;
  return (
    <div class="row shown">
      <TimeSlider />
      {remembers && <span class="caption">with no {words.cost} so far</span>}
      {children}
    </div>
  );
}
