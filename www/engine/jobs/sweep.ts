// The optimum as one of the objective's parameters varies, and where each state's best action switches.

import { maxIndex, range } from "d3-array";
import { json, type Objective, type Solution } from "../../api/bindings.js";
import type { LoadedModel } from "../loaded-model.js";
import type { PolicyRows } from "../trace.js";

/** One state's likeliest action changes, from one column of the policy to another. */
export interface Switch {
  at: number;
  state: number;
  from: number;
  to: number;
}

export interface Sweep {
  points: [parameter: number, optimum: number][];
  switches: Switch[];
  /** How far the search for switches has come. */
  searched: number;
  /** Whether some optimum randomises. */
  isMixed: boolean;
}

const STRETCHES = 40;
/** A switch is placed within this fraction of its own value. */
const PRECISION = 2e-5;
const MOST_SWITCHES = 500;

export function* sweep(
  { model }: LoadedModel,
  input: { objective: Objective; parameter: string; span: [number, number] },
): Generator<Sweep, Sweep> {
  const objectiveAt = (at: number): string => json({ ...input.objective, [input.parameter]: at });
  const solveAt = (at: number): Solution => model.solve(objectiveAt(at), "{}");

  /** An old action that is merely tied with the best has not been left. */
  function* switchesAt(at: number, old: PolicyRows, best: Solution): Generator<Switch, undefined> {
    for (const [state, row] of best.policy.entries()) {
      const [kept = [], value = 0] = [old[state], best.values[state]];
      const [from, to] = [maxIndex(kept), maxIndex(row)];
      if ((row[to] ?? 0) - (row[from] ?? 0) < 1e-6) continue;
      const { values } = model.evaluate(objectiveAt(at), json(best.policy.with(state, kept)));
      if ((values[state] ?? 0) - value > 2 * best.errorBound + 1e-12 * Math.abs(value))
        yield { at, state, from, to };
    }
  }
  const hasSwitched = (at: number, old: PolicyRows, best: Solution): boolean =>
    !switchesAt(at, old, best).next().done;

  const [first, last] = input.span;
  const found: Sweep = { points: [], switches: [], searched: first, isMixed: false };
  const grid = [...range(STRETCHES).map((at) => first + ((last - first) * at) / STRETCHES), last];
  for (const at of grid) {
    const { value, policy } = solveAt(at);
    found.points.push([at, value]);
    found.isMixed ||= policy.some((row) => row.some((share) => share > 1e-3 && share < 0.999));
    yield found;
  }

  // The settings are solved again, since a large model's policies would not all fit in memory.
  const held = solveAt(first).policy;
  for (const end of grid.slice(1)) {
    const atEnd = solveAt(end);
    while (hasSwitched(end, held, atEnd)) {
      if (found.switches.length >= MOST_SWITCHES) return found;
      let [beyond, best] = [end, atEnd];
      while (beyond - found.searched > PRECISION * Math.abs(beyond) + 1e-9 * (last - first)) {
        const middle = (found.searched + beyond) / 2;
        const between = solveAt(middle);
        if (hasSwitched(middle, held, between)) [beyond, best] = [middle, between];
        else found.searched = middle;
        yield found;
      }
      for (const change of [...switchesAt(beyond, held, best)]) {
        found.switches.push(change);
        held[change.state] = best.policy[change.state] ?? [];
      }
      found.points.push([beyond, best.value]);
      found.points.sort(([left], [right]) => left - right);
      found.searched = beyond;
    }
    found.searched = end;
    yield found;
  }
  return found;
}
