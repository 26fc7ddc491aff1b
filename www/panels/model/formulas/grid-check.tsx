// How much the answer owes to the grids of real variables.

import type { JSX } from "preact";
import type { GridCheck as Check } from "../../../api/bindings.js";
import { percent, show, showGap } from "../../../widgets/format.js";
import { useSense } from "../../../widgets/host.js";
import { useSession, useTask } from "../../frame/context.js";

/** An end that cuts off fewer of the steps than this is not worth a sentence. */
const LEAST_SHARE = 1e-6;

function ends({ variables }: Check): string[] {
  return variables.flatMap(({ name, min, max, below, above }) => {
    const sides = [
      [below, `below ${show(min)}`],
      [above, `above ${show(max)}`],
    ] as const;
    return sides
      .filter(([share]) => share >= LEAST_SHARE)
      .map(([share, side]) => `${percent(share)} of the steps would take ${name} ${side}`);
  });
}

export function GridCheck(): JSX.Element | null {
  const problem = useSession().results.problem.value;
  const task = useTask(
    problem && { model: problem.model, objective: problem.objective },
    (solver, { objective }) => solver.run("checkGrid", objective),
  );
  const { isReward } = useSense();
  const [check, error] = [task.answer.value?.output, task.error.value];
  if (error) return <p class="caption grid-check">The grid was not checked: {error.message}</p>;
  if (!check) return null;
  const { value, coarseValue, variables } = check;
  const points = variables.map(({ coarsePoints }) => coarsePoints).join(" × ");
  const [cut, sign] = [ends(check), isReward ? -1 : 1];
  return (
    <p class="caption grid-check" data-stale={task.isStale.value || undefined}>
      {variables.every((each) => each.points === each.coarsePoints)
        ? "No grid is coarser than this one. "
        : `On ${points} points the optimal value moves by ${showGap(Math.abs(coarseValue - value) || 0, value)}, from ${show(sign * value)} to ${show(sign * coarseValue)}. `}
      {cut.length === 0
        ? "Under the best policy, hardly any step passes an end of the grid."
        : `Under the best policy, ${cut.join(", and ")}. They stop at that end, so widen the range unless that is meant.`}
    </p>
  );
}
