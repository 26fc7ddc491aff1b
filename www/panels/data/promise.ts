// What the optimum promises, and what the same policy costs on other assumptions.

import { max } from "d3-array";
import type { Objective, RawSolution, Score } from "../../api/bindings.js";
import { can } from "../../api/capabilities.js";
import type { Task } from "../../engine/task.js";
import { fieldOf } from "../../experiment/catalogue.js";
import { MEAN } from "../../experiment/guarantee.js";
import type { LabModel } from "../../experiment/model.js";
import type { Problem } from "../../experiment/results.js";
import type { Sense } from "../../experiment/sense.js";
import { show } from "../../widgets/format.js";
import { useSession, useTask } from "../frame/context.js";

const DIGITS = 4;

/** A guarantee with its error added, and rounded toward the worse side, so that it stays one. */
export function showBound({ value, errorBound }: Score, sense: Sense): string {
  const bound = value + (errorBound > 1e-9 * Math.abs(value) ? errorBound : 0);
  if (!Number.isFinite(bound) || bound === 0) return sense.show(bound);
  const unit = Math.min(10 ** (Math.floor(Math.log10(Math.abs(bound))) + 1 - DIGITS), 1);
  return sense.show(Math.ceil(bound / unit - 1e-6) * unit, 12);
}

/** A level keeps all its digits, since 99.95% is not 100%. */
export function showLevel(objective: Objective): string {
  return `${show(100 * Number(fieldOf(objective, "level")), 10)}%`;
}

export function isListed(objective: Objective): boolean {
  return fieldOf(objective, "unseen") === "listed";
}

interface Alternatives {
  mean: Score;
  /** The guarantee under the other assumption about the unseen. A model may be too large for it. */
  other: Score | undefined;
}

/** For the optimum of a guarantee. */
export function useAlternatives(): Task<Problem & { solution: RawSolution }, Alternatives> {
  const { input, output: solution } = useSession().results.optimum.answer.value ?? {};
  return useTask(
    input && solution && can(input.objective, "counts") ? { ...input, solution } : undefined,
    async (solver, { objective, solution: { policy, plan } }) => {
      const under = (objective: Objective): Promise<Score> =>
        solver.run("score", { objective, policy, plan });
      const unseen = isListed(objective) ? "anywhere" : "listed";
      return {
        mean: await under(MEAN),
        other: await under({ ...objective, unseen } as Objective).catch(() => undefined),
      };
    },
  );
}

/** Says so if an unseen step is taken to be better than a step that the model lists. */
export function describeLeniency(
  model: LabModel,
  objective: Objective,
  worstCost: number,
  { show, words }: Sense,
): string {
  const listed = max(model.transitions, ({ cost = 0 }) => cost);
  return !isListed(objective) && listed !== undefined && listed > worstCost
    ? ` That is better than the model's own worst ${words.cost}, ${show(listed)}, so the promise rests on that choice.`
    : "";
}
