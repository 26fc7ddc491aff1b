// Edits to a grid world. The core turns the grid into states and outcomes.

import { min, mode } from "d3-array";
import { type Cell, type Grid, json, RawModel } from "../api/bindings.js";
import { type Criterion, criterionOf } from "./criterion.js";
import type { Draft } from "./document.js";

export const LONGEST_SIDE = 40;

/** Takes a model's document and frees the model. */
export function draftOf(model: RawModel): Draft {
  try {
    return JSON.parse(model.toJson());
  } finally {
    model.free();
  }
}

export function withGrid(old: Criterion & Pick<Draft, "name" | "finalCosts">, grid: Grid): Draft {
  const { name, finalCosts = {} } = old;
  // The discount may be at fault just now, and plays no part in the outcomes.
  const made = draftOf(RawModel.fromGrid(json(grid), 0));
  const states = new Set(made.states);
  const kept = Object.entries(finalCosts).filter(([state]) => states.has(state));
  return {
    ...made,
    name,
    ...criterionOf(old),
    finalCosts: kept.length > 0 ? Object.fromEntries(kept) : undefined,
  };
}

/** Whether the walker has a choice of moves there, and pays the cell's cost as a step. */
export function isWalked({ terrain }: Cell): boolean {
  return terrain === "open" || terrain === "slippery";
}

export function isExit({ terrain }: Cell): boolean {
  return terrain === "goal" || terrain === "hole";
}

/** An exit that costs more than this is a penalty, and is drawn as a hazard. */
export function penaltyThresholdOf({ cells }: Grid): number {
  return Math.max(min(cells, (cell) => (isExit(cell) ? cell.cost : undefined)) ?? 0, 0);
}

/** The commonest cost of a step. */
export function stepCostOf({ cells }: Grid): number {
  const costs = cells.filter(isWalked).map(({ cost }) => cost);
  return costs.length > 0 ? mode(costs) : 1;
}

/** Changes the cells that have the commonest cost of a step. */
export function withStepCost(grid: Grid, cost: number): Grid {
  const old = stepCostOf(grid);
  return {
    ...grid,
    cells: grid.cells.map((cell) =>
      isWalked(cell) && cell.cost === old ? { ...cell, cost } : cell,
    ),
  };
}

export function cellName({ columns }: Grid, cell: number): string {
  return `${Math.floor(cell / columns)},${cell % columns}`;
}

export function cellOf(grid: Grid, state: string | undefined): number {
  return grid.cells.findIndex((_, cell) => cellName(grid, cell) === state);
}

/** The cells after `from` on a straight walk to `to`, each beside the one before. */
export function cellsBetween({ columns }: Grid, from: number, to: number): number[] {
  const across = (to % columns) - (from % columns);
  const down = Math.floor(to / columns) - Math.floor(from / columns);
  const steps = Math.abs(across) + Math.abs(down);
  return Array.from({ length: steps }, (_, at) => {
    const sideways = Math.round((Math.abs(across) * (at + 1)) / steps);
    return from + Math.sign(across) * sideways + Math.sign(down) * (at + 1 - sideways) * columns;
  });
}

export function blankGrid(): Draft {
  const cells = Array.from(
    { length: 24 },
    (_, at): Cell => (at === 5 ? { terrain: "goal", cost: 0 } : { terrain: "open", cost: 1 }),
  );
  return withGrid({ name: "My grid", discount: 0.95 }, { columns: 6, cells, start: 18, slip: 0.1 });
}

/** The start cannot be a wall, so painting one there does nothing. */
export function paint(grid: Grid, cell: number, change: Partial<Cell>): Grid {
  const old = grid.cells[cell];
  if (!old || (cell === grid.start && change.terrain === "wall")) return grid;
  const next = { ...old, ...change };
  if (next.terrain === old.terrain && next.cost === old.cost) return grid;
  return { ...grid, cells: grid.cells.with(cell, next) };
}

export function moveStart(grid: Grid, start: number): Grid {
  if (start === grid.start || !grid.cells[start]) return grid;
  const isWall = grid.cells[start].terrain === "wall";
  return {
    ...(isWall ? paint(grid, start, { terrain: "open", cost: stepCostOf(grid) }) : grid),
    start,
  };
}

/** Keeps the top left. A start that falls outside moves to the nearest cell. */
export function resize(grid: Grid, rows: number, columns: number): Grid {
  const cost = stepCostOf(grid);
  const cells = Array.from({ length: rows * columns }, (_, at): Cell => {
    const [row, column] = [Math.floor(at / columns), at % columns];
    const old = column < grid.columns ? grid.cells[row * grid.columns + column] : undefined;
    return old ?? { terrain: "open", cost };
  });
  const row = Math.min(Math.floor(grid.start / grid.columns), rows - 1);
  const column = Math.min(grid.start % grid.columns, columns - 1);
  return moveStart({ ...grid, columns, cells, start: -1 }, row * columns + column);
}
