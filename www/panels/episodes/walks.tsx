// Sample episodes walking a grid.

import type { JSX } from "preact";
import { useCallback, useLayoutEffect, useState } from "preact/hooks";
import type { Grid } from "../../api/bindings.js";
import { cellOf } from "../../experiment/grid.js";
import { Plot } from "../../plot/plot.js";
import { circle, type Frame, line, type Shape, step } from "../../plot/shapes.js";
import { Button } from "../../widgets/buttons.js";
import { count, percent } from "../../widgets/format.js";
import { useSense } from "../../widgets/host.js";
import { seriesColour } from "../../widgets/theme.js";
import { useSession, useTask } from "../frame/context.js";
import { boardOf, drawGrid } from "../model/grid/draw.js";
import { useReading } from "../model/reading.js";

const WALKS = 5;
const MOVE_MILLISECONDS = 160;
const MOST_MOVES = 60;

/** Counts moves while `walking`, and calls `onEnd` after the last. */
function useClock(walking: boolean, moves: number, onEnd: () => void): number {
  const [time, setTime] = useState(0);
  useLayoutEffect(() => {
    if (!walking) return setTime(0);
    const timer = setTimeout(() => (time < moves ? setTime(time + 1) : onEnd()), MOVE_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [walking, time]);
  return walking ? time : MOST_MOVES;
}

export function Walks({ grid }: { grid: Grid }): JSX.Element {
  const { position, run } = useSession().results;
  const { show, words } = useSense();
  const reading = useReading();
  const [round, setRound] = useState(0);
  const [walking, setWalking] = useState(false);
  const seed = ((run.value?.seed ?? 0) + round) % 2 ** 32;
  const { input, output } =
    useTask(position.value && { ...position.value, seed }, (solver, { policy, seed }) =>
      solver.run("episodes", { policy, walks: WALKS, seed }),
    ).answer.value ?? {};
  const walks =
    output?.walks.map((states) =>
      states.slice(0, MOST_MOVES + 1).map((state) => input?.model.states[state]),
    ) ?? [];
  const time = useClock(walking, Math.max(0, ...walks.map((walk) => walk.length)), () =>
    setWalking(false),
  );

  const draw = (frame: Frame): Shape[] => {
    const { centre, side } = boardOf(frame, grid);
    return walks.flatMap((walk, at) => {
      const points = walk
        .slice(0, time + 1)
        .map((state) =>
          step(centre(cellOf(grid, state)), (2 * Math.PI * (at + 0.6)) / WALKS, 0.2 * side),
        );
      const colour = frame.colours[seriesColour(at)];
      return [
        { d: line(points), stroke: colour, width: 1.8, opacity: 0.6 },
        ...points.slice(-1).map((end) => ({
          d: circle(end, 0.13 * side),
          fill: colour,
          stroke: frame.colours.paper,
        })),
      ];
    });
  };
  const again = (): void => {
    setRound(round + 1);
    setWalking(!matchMedia("(prefers-reduced-motion: reduce)").matches);
  };
  return (
    <Plot
      name="Episodes"
      lines={13}
      background={useCallback(
        (frame: Frame) => drawGrid(frame, grid, { ...reading, value: () => undefined }),
        [grid, reading],
      )}
      draw={draw}
      data={() => [
        ["episode", "move", "state"],
        ...walks.flatMap((walk, at) => walk.map((state, move) => [at + 1, move, state])),
      ]}
    >
      <span class="inline">
        <Button disabled={walking} onClick={again}>
          Walk again
        </Button>
      </span>
      The first {MOST_MOVES} moves of {count(WALKS, "episode")}.{" "}
      {output &&
        `Within ${output.horizon} moves ${percent(output.success)} of all episodes end, at a mean ${words.cost} of ${show(output.meanCost)}.`}
    </Plot>
  );
}
