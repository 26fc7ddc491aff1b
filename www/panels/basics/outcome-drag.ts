// What a drag of an outcome's dot does to the model.

import { sum } from "d3-array";
import type { OutcomeDetail, StateDetail } from "../../api/bindings.js";
import type { Draft } from "../../experiment/document.js";
import { balanceOutcome, editOutcome } from "../../experiment/draft.js";
import { modelOf } from "../../experiment/model.js";
import type { Session } from "../../experiment/session.js";
import type { Followed } from "../../experiment/subject.js";
import { clamp, snap } from "../../widgets/format.js";

const MOST_TRIALS = 12;

/** The draft with a cost and a probability shifted. What is not shifted stays exactly as it is. */
type Shifted = (cost: number, probability: number) => Draft;

export function shifter(
  draft: Draft,
  { state, outcomes, time: shown }: StateDetail,
  outcome: OutcomeDetail,
): Shifted | undefined {
  const row = draft.transitions.findIndex(
    ({ from, action, to, cost = 0, time = shown }) =>
      time === shown &&
      from === state &&
      action === outcome.action &&
      to === outcome.to &&
      cost === outcome.cost,
  );
  const odds = draft.transitions[row]?.probability;
  if (odds === undefined) return undefined;
  const siblings = outcomes.filter(({ action }) => action === outcome.action);
  const played = sum(siblings, ({ probability }) => probability);
  return (right, up) => {
    const cost = Number((outcome.cost + right).toPrecision(12));
    const moved = right === 0 ? draft : editOutcome(draft, row, { cost });
    if (up === 0 || siblings.length === 1 || played === 0) return moved;
    const wanted = snap(odds + up / played, 0.01);
    return balanceOutcome(moved, row, clamp(wanted, Math.min(odds, 0.01), Math.max(odds, 0.99)));
  };
}

/**
 * The shift of cost at which `missAt` is within `tolerance` of 0, by the Illinois form of false
 * position. The miss grows at least as fast as the cost, so the first miss bounds the shift.
 */
async function findShift(
  missAt: (shift: number) => Promise<number>,
  tolerance: number,
): Promise<number> {
  let last = { shift: 0, miss: await missAt(0) };
  let other: typeof last | undefined;
  for (let trial = 0; trial < MOST_TRIALS && Math.abs(last.miss) > tolerance; trial++) {
    const slope = other ? (last.miss - other.miss) / (last.shift - other.shift) : 1;
    const shift = Number((last.shift - last.miss / slope).toPrecision(4));
    if (shift === last.shift) break;
    const miss = await missAt(shift);
    other = other && miss * last.miss > 0 ? { ...other, miss: other.miss / 2 } : last;
    last = { shift, miss };
  }
  return last.shift;
}

/**
 * Takes hold of an outcome, and gives the function that shifts its worth and its probability. If the
 * outcome can lead back to its state, a cost is paid many times and the worth moves further than the
 * cost does. So the cost that keeps the dot under the pointer is searched for.
 */
export function dragOutcome(
  session: Session,
  { objective, policy, plan, time }: Followed & { time: number },
  detail: StateDetail,
  outcome: OutcomeDetail,
  notch: number,
): ((worth: number, probability: number) => Promise<void>) | undefined {
  let { draft } = session.model.peek();
  const shifted = draft && shifter(draft, detail, outcome);
  if (!shifted) return undefined;
  const [gesture, { state, discount }] = [Symbol(), detail];
  const worthAt = async (right: number, up: number): Promise<number> => {
    const source = modelOf(shifted(right, up)).source(false);
    const solver = session.engine.solver(source, new AbortController().signal);
    const { outcomes } = await solver.run("inspect", { objective, policy, plan, state, time });
    const same = outcomes.find(({ to }) => to === outcome.to) ?? outcome;
    return outcome.cost + right + discount * same.nextValue;
  };
  const apply = async (worth: number, up: number): Promise<void> => {
    const right = snap(worth, notch);
    const missAt = async (shift: number) => (await worthAt(shift, up)) - outcome.worth - right;
    // A model that cannot be solved is edited all the same, and its panels then say why.
    const found = right && (await findShift(missAt, notch / 2).catch(() => right));
    if (session.model.peek().draft !== draft) return;
    session.editor.edit(() => shifted(Number.isFinite(found) ? found : right, up), gesture);
    draft = session.model.peek().draft;
  };
  // A search takes longer than a move of the pointer, so only the newest move waits its turn.
  let [moves, done] = [0, Promise.resolve()];
  return (worth, up) => {
    const move = ++moves;
    done = done.then(() => (move === moves ? apply(worth, up) : undefined));
    return done;
  };
}
