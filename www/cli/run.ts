// `riskgrad run`: a table of replayed submissions.

import { parseArgs } from "node:util";
import { init } from "../api/init.js";
import { describeObjective } from "../experiment/catalogue.js";
import type { Experiment, Lock } from "../experiment/document.js";
import { showGap } from "../widgets/format.js";
import { changedFields, type Replay, replay } from "./replay.js";
import { findSubmissions, type Submission } from "./submissions.js";
import { numberOption, plain, printJson, printTable, progress, UsageError } from "./terminal.js";

type Row = { source: string; changed?: Lock[] | undefined; release?: string | undefined } & (
  | Replay
  | { error: string }
);

async function readAssignment(source: string): Promise<Experiment> {
  const found = await findSubmissions(source, "link");
  try {
    if (found.length !== 1)
      throw new Error(
        `it holds ${found.length} experiments; give the link to one, from its Share button`,
      );
    const assignment = (found[0] as Submission).open();
    if (!assignment.view.lock?.length)
      console.error("riskgrad: the assignment locks nothing, so no change is flagged");
    return assignment;
  } catch (cause) {
    throw new Error(`--against: ${(cause as Error).message}`, { cause });
  }
}

function cells(row: Row): string[] {
  const changed = row.changed?.length ? [`CHANGED ${row.changed.join(", ")}`] : [];
  if ("error" in row)
    return [row.source, "", "", "", "", "", [...changed, `ERROR ${row.error}`].join("; ")];
  const differs =
    row.agrees === false ? [`DIFFERS from the ${row.saved} saved by release ${row.release}`] : [];
  const numbers = [
    row.iteration,
    Number(row.value.toPrecision(8)),
    showGap(row.gap, row.value).replaceAll("−", "-"),
  ];
  return [
    row.source,
    describeObjective(row.objective),
    row.algorithm,
    ...numbers.map(String),
    [...changed, ...differs].join("; ") || "ok",
  ];
}

export async function run(args: string[]): Promise<void> {
  const { values: flags, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      against: { type: "string" },
      timeout: { type: "string" },
      json: { type: "boolean" },
    },
  });
  if (positionals.length === 0) throw new UsageError("run needs an experiment, a link or a folder");
  const seconds = numberOption("timeout", flags.timeout) ?? 60;
  await init();
  const assignment = flags.against === undefined ? undefined : await readAssignment(flags.against);
  const submissions = (
    await Promise.all(positionals.map((source, at) => findSubmissions(source, `link ${at + 1}`)))
  ).flat();
  const rows = submissions.map(({ name: source, open }, at): Row => {
    let changed: Lock[] | undefined;
    try {
      const experiment = open();
      changed = assignment && changedFields(assignment, experiment);
      const report = (iteration: number): void =>
        progress(`Replaying ${at + 1} of ${submissions.length}, ${source}: iteration ${iteration}`);
      return {
        source,
        changed,
        release: experiment.release,
        ...replay(experiment, seconds, report),
      };
    } catch (error) {
      console.error(plain(`riskgrad: ${source}: ${(error as Error).message}`));
      process.exitCode = 1;
      return { source, changed, error: (error as Error).message };
    }
  });
  if (flags.json) printJson(rows);
  else
    printTable([
      ["submission", "objective", "algorithm", "iterations", "value", "gap", "check"],
      ...rows.map(cells),
    ]);
}
