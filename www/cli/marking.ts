// Marks one submission: replays it, compares it with its lab, and judges its answers afresh.

import { parseNumber } from "../api/bindings.js";
import type { Values } from "../engine/measured.js";
import type { Experiment, Lock } from "../experiment/document.js";
import { fromPreset, vary } from "../experiment/presets.js";
import { exercisesOf, ofCase, type Part, predictionsOf, wantedOf } from "../lessons/lesson.js";
import { isMet, writeRule } from "../lessons/rules.js";
import { readSolution } from "../lessons/work.js";
import { type Assignment, labOf } from "./assignment.js";
import { changedFields } from "./locks.js";
import { type Pace, type Replay, replay } from "./replay.js";
import type { Submission } from "./submissions.js";

export interface ExerciseMark {
  /** Counted from 1 through the whole lesson. */
  number: number;
  solved: boolean;
  /** The first rule that does not hold. */
  unmet?: string | undefined;
  typed?: string | undefined;
  /** What the student's page said, which counts for nothing. */
  claimed?: boolean | undefined;
}

export interface PredictionMark {
  number: number;
  /** Counted from 1. Both are absent if nothing was chosen. */
  choice?: number | undefined;
  right?: boolean | undefined;
}

interface Remarks {
  source: string;
  changed?: Lock[] | undefined;
  release?: string | undefined;
  /** Which of the lesson's labs it is from, counted from 1. */
  lab?: number;
  /** The title of the lesson that it is from, if that is not the assignment's. */
  otherLesson?: string;
  exercises?: ExerciseMark[];
  predictions?: PredictionMark[];
}

export type Mark = Remarks & (Replay | { error: string });

/** The cases are the same for every student, so each is replayed once. */
const fixedValues = new WeakMap<Part, Values>();

function casesOf(part: Part, pace: Pace): Values {
  const known = fixedValues.get(part);
  if (known) return known;
  const values: Values = {};
  for (const [name, change] of Object.entries(part.cases)) {
    const names = wantedOf(part, name);
    if (names.length === 0) continue;
    const { facts } = replay(fromPreset(vary(part.preset ?? {}, change)), pace, names);
    Object.assign(values, ofCase(name, facts));
  }
  fixedValues.set(part, values);
  return values;
}

function judgeAnswers(
  parts: Part[],
  lab: number,
  [given, submitted]: [Experiment, Experiment],
  facts: Values,
  pace: Pace,
): Pick<Remarks, "exercises" | "predictions"> {
  const [part, earlier, { answers }] = [parts[lab] as Part, parts.slice(0, lab), submitted];
  const exercises = exercisesOf(part).map(({ requirements }, at, all): ExerciseMark => {
    const { typed, solved: claimed, solution } = answers?.exercises[at] ?? {};
    const fixed = { ...casesOf(part, pace), answer: parseNumber(typed ?? "") };
    const firstUnmet = (experiment: Experiment, values: Values): string | undefined => {
      const [lock] = changedFields(given, experiment);
      const rule = requirements.find((each) => !isMet(each, { ...values, ...fixed }));
      return lock ? `the ${lock} is locked` : rule && writeRule(rule);
    };
    let unmet = firstUnmet(submitted, facts);
    if (unmet && solution && all.length > 1) {
      const kept = readSolution(solution);
      unmet = firstUnmet(kept, replay(kept, pace, wantedOf(part, "")).facts);
    }
    const number = earlier.flatMap(exercisesOf).length + at + 1;
    return { number, solved: !unmet, unmet, typed, claimed };
  });
  const predictions = predictionsOf(part).map(({ choices }, at): PredictionMark => {
    const number = earlier.flatMap(predictionsOf).length + at + 1;
    const choice = answers?.predictions[at]?.choice;
    if (choice === undefined) return { number };
    return { number, choice: choice + 1, right: choices[choice]?.isRight === true };
  });
  return { exercises, predictions };
}

export function mark(submission: Submission, assignment: Assignment | undefined, pace: Pace): Mark {
  const remarks: Remarks = { source: submission.name };
  try {
    const experiment = submission.open();
    const lab = assignment ? labOf(assignment, experiment) : 0;
    const [given, lesson] = [assignment?.labs[lab], assignment?.lesson];
    remarks.changed = given && changedFields(given, experiment);
    remarks.release = experiment.release;
    const [part, title] = [lesson?.parts[lab], experiment.answers?.lesson];
    if (lesson) remarks.lab = lab + 1;
    if (lesson && title !== undefined && title !== lesson.title) remarks.otherLesson = title;
    const { facts, ...replayed } = replay(experiment, pace, part && wantedOf(part, ""));
    const judged =
      lesson && given && judgeAnswers(lesson.parts, lab, [given, experiment], facts, pace);
    return { ...remarks, ...replayed, ...judged };
  } catch (error) {
    return { ...remarks, error: (error as Error).message };
  }
}

/** The check column: what a marker should know, or "ok". */
export function checkOf(mark: Mark): string {
  const { changed = [], otherLesson, exercises = [] } = mark;
  const unsolved = changed.length > 0 ? [] : exercises.filter(({ solved }) => !solved);
  const remarks = [
    otherLesson !== undefined && `OTHER LESSON "${otherLesson}"`,
    changed.length > 0 && `CHANGED ${changed.join(", ")}`,
    "error" in mark
      ? `ERROR ${mark.error}`
      : mark.agrees === false && `DIFFERS from the ${mark.saved} saved by release ${mark.release}`,
    ...unsolved.map(({ number, unmet }) => `UNSOLVED ${number} (${unmet})`),
  ];
  return remarks.filter(Boolean).join("; ") || "ok";
}
