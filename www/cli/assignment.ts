// What `--against` names: one experiment, or a lesson with its labs.

import { existsSync } from "node:fs";
import type { Experiment } from "../experiment/document.js";
import { fromPreset } from "../experiment/presets.js";
import { LESSONS, placeOfLesson } from "../lessons/built-in.js";
import { exercisesOf, type Lesson } from "../lessons/lesson.js";
import { differs } from "./locks.js";
import { findSubmissions, lessonIn } from "./submissions.js";
import { readFile } from "./terminal.js";

export interface Assignment {
  /** The labs as they were handed out. Those of a lesson are in the order of its parts. */
  labs: Experiment[];
  lesson?: Lesson;
}

async function lessonAt(source: string): Promise<Lesson | undefined> {
  if (existsSync(source)) return lessonIn(await readFile(source).catch(() => ""));
  const [, asked] = /(?:^|[#&])lesson=([\w-]*)/.exec(source) ?? [];
  if (asked === undefined) return undefined;
  const found = LESSONS[placeOfLesson(asked)];
  if (found) return found.lesson;
  const names = LESSONS.map(({ name }) => name).join(", ");
  throw new Error(`there is no built-in lesson "${asked}"; choose from ${names}`);
}

async function read(source: string): Promise<Assignment> {
  const lesson = await lessonAt(source);
  if (lesson) {
    const labs = lesson.parts.flatMap(({ preset }) => (preset ? [fromPreset(preset)] : []));
    if (labs.length === 0) throw new Error("this lesson has no lab, so it has nothing to hand in");
    return { labs, lesson };
  }
  const found = await findSubmissions(source, "link");
  if (found.length !== 1)
    throw new Error(
      `it holds ${found.length} experiments; give the link to one, from its Share button`,
    );
  return { labs: found.map(({ open }) => open()) };
}

export async function readAssignment(source: string): Promise<Assignment> {
  try {
    const assignment = await read(source);
    const hasExercises = assignment.lesson?.parts.flatMap(exercisesOf).length;
    if (!hasExercises && !assignment.labs.some(({ view }) => view.lock?.length))
      console.error("riskgrad: the assignment locks nothing, so no change is flagged");
    return assignment;
  } catch (cause) {
    throw new Error(`--against: ${(cause as Error).message}`, { cause });
  }
}

/** Which lab a submission is from. One that does not say is from the lab that it is most like. */
export function labOf({ labs }: Assignment, submission: Experiment): number {
  if (labs.length === 1) return 0;
  const named = submission.answers?.lab;
  if (named !== undefined && named < labs.length) return named;
  const distances = labs.map(
    (lab) =>
      2 * Number(differs(lab, submission, "model")) + Number(differs(lab, submission, "objective")),
  );
  return distances.indexOf(Math.min(...distances));
}
