// The optimum as one of the objective's parameters varies, and where the best policy switches.

import { maxIndex } from "d3-array";
import { json, type Objective, type Solution } from "../../api/bindings.js";
import type { Bench } from "../bench.js";

export interface Switch {
  at: number;
  /** Each state whose likeliest action changes, with the actions' columns. */
  changes: { state: number; from: number; to: number }[];
}

export interface Sweep {
  points: [parameter: number, optimum: number][];
  switches: Switch[];
}

const POINTS = 41;
const BISECTIONS = 12;
const MOST_CHANGES = 50;

export function* sweep(
  { model }: Bench,
  input: { objective: Objective; parameter: string; span: [number, number] },
): Generator<Sweep, Sweep> {
  const objectiveAt = (at: number): string => json({ ...input.objective, [input.parameter]: at });
  const solveAt = (at: number): Solution => model.solve(objectiveAt(at), "{}");

  /** Changes count only if the old policy is now worse, and only in states that are visited. */
  function changesAt(at: number, old: Solution, best: Solution): Switch["changes"] {
    const before = model.evaluate(objectiveAt(at), json(old.policy));
    if (before.value - best.value <= 2 * best.errorBound + 1e-9 * Math.abs(best.value)) return [];
    const after = model.evaluate(objectiveAt(at), json(best.policy));
    return best.policy.flatMap((row, state) => {
      const [from, to] = [maxIndex(old.policy[state] ?? []), maxIndex(row)];
      const visited = Boolean(before.occupancy[state] || after.occupancy[state]);
      return visited && from !== to ? [{ state, from, to }] : [];
    });
  }

  const [first, last] = input.span;
  let [known, held] = [first, solveAt(first)];
  const found: Sweep = { points: [[first, held.value]], switches: [] };
  for (let step = 1; step < POINTS; step++) {
    yield found;
    const next = Math.min(last, first + ((last - first) * step) / (POINTS - 1));
    const best = solveAt(next);
    const changes = changesAt(next, held, best);
    if (changes.length > 0) {
      let beyond = next;
      for (let round = 0; round < BISECTIONS; round++) {
        const middle = (known + beyond) / 2;
        if (changesAt(middle, held, solveAt(middle)).length > 0) beyond = middle;
        else known = middle;
        yield found;
      }
      found.switches.push({ at: beyond, changes: changes.slice(0, MOST_CHANGES) });
      found.points.push([beyond, solveAt(beyond).value]);
    }
    [known, held] = [next, best];
    found.points.push([next, best.value]);
  }
  return found;
}
