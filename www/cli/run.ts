// `riskgrad run`: a table of replayed submissions.

import { resolve, sep } from "node:path";
import { parseArgs } from "node:util";
import { init } from "../api/init.js";
import { describeObjective } from "../experiment/catalogue.js";
import { type Rows, tableFile } from "../widgets/files.js";
import { showGap } from "../widgets/format.js";
import { readAssignment } from "./assignment.js";
import { checkOf, type Mark, mark } from "./marking.js";
import { printJson, printTable, progress, save, warn } from "./output.js";
import { scoreRows } from "./scores.js";
import { findSubmissions } from "./submissions.js";
import { numberOption, UsageError } from "./terminal.js";

function replayed(row: Mark): Rows[0] {
  if ("error" in row) return ["", "", "", "", ""];
  const gap = row.gap === undefined ? "" : Number(showGap(row.gap, row.value).replaceAll("−", "-"));
  const value = Number(row.value.toPrecision(8));
  return [describeObjective(row.objective), row.algorithm, row.iteration, value, gap];
}

function table(marks: Mark[], isLesson: boolean): Rows {
  const solved = ({ exercises }: Mark): string =>
    exercises ? `${exercises.filter((each) => each.solved).length} of ${exercises.length}` : "";
  const optional = (cell: string): string[] => (isLesson ? [cell] : []);
  return [
    [
      "submission",
      "objective",
      "algorithm",
      "iterations",
      "value",
      "gap",
      ...optional("solved"),
      "check",
    ],
    ...marks.map((row) => [row.source, ...replayed(row), ...optional(solved(row)), checkOf(row)]),
  ];
}

export async function run(args: string[]): Promise<void> {
  const { values: flags, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      against: { type: "string" },
      scores: { type: "string" },
      timeout: { type: "string" },
      json: { type: "boolean" },
    },
  });
  const { against, scores } = flags;
  if (positionals.length === 0) throw new UsageError("run needs an experiment, a link or a folder");
  const holder = [...positionals, against].find(
    (input) => input && scores && `${resolve(scores)}${sep}`.startsWith(`${resolve(input)}${sep}`),
  );
  if (holder) throw new UsageError(`--scores would write into ${holder}, which is being read`);
  const seconds = numberOption("timeout", flags.timeout) ?? 60;
  await init();
  const assignment = against === undefined ? undefined : await readAssignment(against);
  const submissions = (
    await Promise.all(positionals.map((source, at) => findSubmissions(source, `link ${at + 1}`)))
  ).flat();
  const marks = submissions.map((submission, at) => {
    const { name } = submission;
    const report = (iteration: number): void =>
      progress(`Replaying ${at + 1} of ${submissions.length}, ${name}: iteration ${iteration}`);
    const row = mark(submission, assignment, { seconds, report });
    if ("error" in row) {
      warn(`${name}: ${row.error}`);
      process.exitCode = 1;
    } else for (const warning of row.warnings ?? []) warn(`${name}: ${warning}`);
    return row;
  });
  const lesson = assignment?.lesson;
  const rows = table(marks, lesson !== undefined);
  try {
    await (flags.json ? printJson(marks) : printTable(rows.map((row) => row.map(String))));
  } finally {
    // The scores are wanted even if nothing reads the table.
    if (scores !== undefined) {
      const places = submissions.map(({ name, within = [] }) => [...within, name]);
      const file = tableFile(lesson ? scoreRows(lesson, marks, places) : rows);
      save(scores, new Uint8Array(await file.arrayBuffer()));
    }
  }
}
