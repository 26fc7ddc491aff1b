// A model that is a grid world in all but name, as Gymnasium's are: its states lie in rows and columns,
// and its four actions head in the four directions.

import { greatest, rollup, sort, sum } from "d3-array";
import type { Cell, Grid } from "../../../api/bindings.js";
import type { Draft } from "../../../experiment/document.js";
import { own } from "../../../experiment/draft.js";
import { LONGEST_SIDE } from "../../../experiment/grid.js";
import { MOVES } from "./draw.js";

export interface Lattice {
  /** A cell that no episode enters is a wall. */
  grid: Grid;
  /** The state in each cell. */
  states: string[];
  /** The action that heads each way. */
  actions: Map<string, string>;
}

export function latticeOf({ layout, start, transitions, actions }: Draft): Lattice | undefined {
  if (!layout?.positions || actions.length !== MOVES.length) return undefined;
  const acting = [...new Set(transitions.map(({ from }) => from))];
  const along = (state: string, axis: 0 | 1): number =>
    own(layout.positions, state)?.[axis] ?? Number.NaN;
  const levels = (axis: 0 | 1): number[] =>
    sort(new Set(acting.map((state) => along(state, axis))));
  const [across, down] = [levels(0), levels(1)];
  const columns = across.length;
  if (columns * down.length !== acting.length || Math.max(columns, down.length) > LONGEST_SIDE)
    return undefined;
  const cellOf = new Map(
    acting.map((state) => [
      state,
      down.indexOf(along(state, 1)) * columns + across.indexOf(along(state, 0)),
    ]),
  );
  const states = sort(acting, (state) => cellOf.get(state));
  if (!states.every((state, cell) => cellOf.get(state) === cell)) return undefined;

  // An action heads where it goes most, less what it goes the opposite way.
  const strides = [-columns, 1, columns, -1];
  const headings = rollup(
    transitions,
    (outcomes) => {
      const toward = (stride: number): number =>
        sum(outcomes, ({ from, to, probability }) =>
          (cellOf.get(to) ?? Number.NaN) - (cellOf.get(from) ?? 0) === stride ? probability : 0,
        );
      const lead = (turn: number): number =>
        toward(strides[turn] ?? 0) - toward(-(strides[turn] ?? 0));
      return MOVES[greatest([0, 1, 2, 3], lead) ?? 0] as string;
    },
    ({ action }) => action,
  );
  const heading = new Map([...headings].map(([action, move]) => [move, action]));
  if (heading.size < MOVES.length) return undefined;

  const entered = new Set(
    transitions.flatMap(({ from, to, probability }) => (probability > 0 && from !== to ? to : [])),
  );
  const cells = states.map(
    (state): Cell => ({
      terrain: entered.has(state) || own(start, state) ? "open" : "wall",
      cost: 0,
    }),
  );
  const first = states.findIndex((state) => own(start, state) === 1);
  return { grid: { columns, cells, start: first, slip: 0 }, states, actions: heading };
}
