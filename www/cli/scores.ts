// The marks of a lesson as a spreadsheet, with a row for each student.

import { groups } from "d3-array";
import { exercisesOf, type Lesson, predictionsOf } from "../lessons/lesson.js";
import { asksForAnswer } from "../lessons/rules.js";
import type { Rows } from "../widgets/files.js";
import { checkOf, type Mark } from "./marking.js";

/** A mark, and the folders, file and row that it came from, the outermost first. */
type Placed = [Mark, string[]];

/** Submissions from one folder, file or row are one student's, unless two are for the same lab. */
function byStudent(placed: Placed[], depth = 0): [string, Mark[]][] {
  return groups(placed, ([, places]) => places[depth]).flatMap(([place, together]) => {
    const own = together.map(([mark]) => mark);
    if (place === undefined) return own.map((mark): [string, Mark[]] => [mark.source, [mark]]);
    const labs = new Set(own.flatMap(({ lab }) => lab ?? []));
    const isOne = own.length === 1 || labs.size === own.length;
    return isOne ? [[place, own]] : byStudent(together, depth + 1);
  });
}

export function scoreRows({ parts }: Lesson, marks: Mark[], places: string[][]): Rows {
  const [exercises, predictions] = [parts.flatMap(exercisesOf), parts.flatMap(predictionsOf)];
  const asking = exercises.flatMap(({ requirements }, at) =>
    requirements.some(asksForAnswer) ? [at] : [],
  );
  const heading = [
    "submission",
    "score",
    "out of",
    ...exercises.map((_, at) => `exercise ${at + 1}`),
    ...asking.map((at) => `answer ${at + 1}`),
    ...predictions.map((_, at) => `prediction ${at + 1}`),
    "check",
  ];
  const placed = marks.map((mark, at): Placed => [mark, places[at] ?? []]);
  const rows = byStudent(placed).map(([student, own]) => {
    const judged = own.flatMap((mark) => mark.exercises ?? []);
    const chosen = own.flatMap((mark) => mark.predictions ?? []);
    const numbered = <Item extends { number: number }>(items: Item[], at: number) =>
      items.find(({ number }) => number === at + 1);
    const point = (isRight?: boolean) => (isRight === undefined ? undefined : Number(isRight));
    const remarks = own.map(checkOf).filter((check) => check !== "ok");
    const missing = parts.flatMap((part, at) =>
      judged.length + chosen.length > 0 &&
      exercisesOf(part).length > 0 &&
      !own.some(({ lab }) => lab === at + 1)
        ? [`MISSING lab ${at + 1}`]
        : [],
    );
    return [
      student,
      judged.filter(({ solved }) => solved).length,
      exercises.length,
      ...exercises.map((_, at) => point(numbered(judged, at)?.solved)),
      ...asking.map((at) => numbered(judged, at)?.typed),
      ...predictions.map((_, at) => point(numbered(chosen, at)?.right)),
      [...remarks, ...missing].join("; ") || "ok",
    ];
  });
  return [heading, ...rows];
}
