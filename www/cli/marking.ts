// Marks one submission: replays it, compares it with its lab, and judges its answers afresh.

import { parseNumber } from "../api/bindings.js";
import { OF_POLICY, type Values } from "../engine/measured.js";
import { type Experiment, RELEASE } from "../experiment/document.js";
import type { Lock } from "../experiment/fields.js";
import { fromPreset, vary } from "../experiment/presets.js";
import {
  exercisesOf,
  ofCase,
  type Part,
  predictionsOf,
  type Requirement,
  wantedOf,
} from "../lessons/lesson.js";
import { asksForAnswer, isMet, mentions, writeRule } from "../lessons/rules.js";
import { readSolution } from "../lessons/work.js";
import { type Assignment, labOf } from "./assignment.js";
import { changedFields } from "./locks.js";
import { type Pace, type Readings, type Replay, replay } from "./replay.js";
import type { Submission } from "./submissions.js";

type Opened = ReturnType<Submission["open"]>;

interface Verdict {
  /** The first rule that does not hold. */
  unmet?: string | undefined;
  /** Whether it is solved only by what another release saved, which this one cannot confirm. */
  onTrust?: true;
}

export interface ExerciseMark extends Verdict {
  /** Counted from 1 through the whole lesson. */
  number: number;
  solved: boolean;
  typed?: string | undefined;
  /** What the student's page said. */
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

/** The quantities of a part's cases that an algorithm computes, and so may change with the release. */
function trainedFacts({ preset = {}, cases }: Part): string[] {
  return Object.entries(cases).flatMap(([name, change]) =>
    vary(preset, change).iterations ? OF_POLICY.map((quantity) => `${name}.${quantity}`) : [],
  );
}

function judgeAnswers(
  parts: Part[],
  lab: number,
  [given, submitted]: [Experiment, Opened],
  readings: Readings,
  pace: Pace,
): Pick<Remarks, "exercises" | "predictions"> {
  const [part, earlier, { answers }] = [parts[lab] as Part, parts.slice(0, lab), submitted];
  const exercises = exercisesOf(part).map(({ requirements }, at, all): ExerciseMark => {
    const { typed, solved: claimed, solution } = answers?.exercises[at] ?? {};
    const fixed = { ...casesOf(part, pace), answer: parseNumber(typed ?? "") };
    const unmetBy = (values: Values): Requirement[] =>
      requirements.filter((rule) => !isMet(rule, { ...values, ...fixed }));
    const judge = (work: Opened, { facts, atSaved }: Readings, wasSolved?: boolean): Verdict => {
      const [lock] = changedFields(given, work);
      if (lock) return { unmet: `the ${lock} is locked` };
      if (unmetBy(facts).length === 0) return {};
      // What only the other release could compute is left to the verdict that its page gave.
      const isForeign = (work.release ?? RELEASE) !== RELEASE;
      const doubtful = [
        ...(wasSolved === false ? [] : (atSaved?.unknown ?? [])),
        ...(wasSolved && isForeign ? trainedFacts(part) : []),
      ];
      const rule = unmetBy(atSaved?.facts ?? facts).find(
        (each) => !mentions(each, doubtful) || (asksForAnswer(each) && fixed.answer === undefined),
      );
      return rule ? { unmet: writeRule(rule) } : { onTrust: true };
    };
    let verdict = judge(submitted, readings, claimed);
    if (verdict.unmet && solution && all.length > 1) {
      const kept = readSolution(solution);
      verdict = judge(kept, replay(kept, pace, wantedOf(part, "")), true);
    }
    const number = earlier.flatMap(exercisesOf).length + at + 1;
    return { number, solved: !verdict.unmet, ...verdict, typed, claimed };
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
    remarks.release = experiment.runs[0].result?.release ?? experiment.release;
    const [part, title] = [lesson?.parts[lab], experiment.answers?.lesson];
    if (lesson) remarks.lab = lab + 1;
    if (lesson && title !== undefined && title !== lesson.title) remarks.otherLesson = title;
    const { facts, atSaved, ...replayed } = replay(experiment, pace, part && wantedOf(part, ""));
    const judged =
      lesson &&
      given &&
      judgeAnswers(lesson.parts, lab, [given, experiment], { facts, atSaved }, pace);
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
    "asSaved" in mark &&
      `AS SAVED by release ${mark.release} (${mark.replayed === undefined ? "no replay" : `replays to ${Number(mark.replayed.toPrecision(8))}`})`,
    ...exercises.map(({ number, onTrust }) => onTrust && `ON TRUST ${number}`),
    ...unsolved.map(({ number, unmet }) => `UNSOLVED ${number} (${unmet})`),
  ];
  return remarks.filter(Boolean).join("; ") || "ok";
}
