// `riskgrad solve`: the optimum of a model file.

import { parseArgs } from "node:util";
import {
  admit,
  type FlatPlan,
  json,
  type Objective,
  RawModel,
  type Solution,
} from "../api/bindings.js";
import { init } from "../api/init.js";
import { keepsBudget, Plan, rowAt } from "../api/plan.js";
import { formatOf, parseModel } from "../engine/source.js";
import { missedTolerance, solvingProgress } from "../experiment/accuracy.js";
import { describeObjective } from "../experiment/catalogue.js";
import { parseJson, readExperiment } from "../experiment/document.js";
import { percent, roundUp } from "../widgets/format.js";
import { print, printJson, printTable, progress, warn } from "./output.js";
import { numberOption, onlyFile, readFile, UsageError } from "./terminal.js";

interface Given {
  discount: number | undefined;
  horizon: number | undefined;
  start: string | undefined;
  parameters: Record<string, number | undefined> | undefined;
}

function readParameter(flag: string): [string, number | undefined] {
  const [, name, value] = /^([^=]+)=(.*)$/.exec(flag) ?? [];
  if (!name) throw new UsageError(`--parameter takes NAME=VALUE, as in p=0.5, not "${flag}"`);
  return [name.trim(), numberOption(`parameter ${name}`, value)];
}

/** What is given replaces what a model file says. An experiment also brings its objective. */
function open(text: string, given: Given): [RawModel, Objective?] {
  const { discount, horizon, start, parameters } = given;
  if (!/\S/.test(text)) throw new Error("the file is empty");
  const format = formatOf(text);
  const report = (fraction: number): void => progress(`Reading: ${percent(fraction)}`);
  if (format.isTable) {
    if (parameters) throw new UsageError("--parameter needs a model that is written as formulas");
    if (discount === undefined)
      throw new UsageError("this file has no discount, so give one, as in --discount 0.95");
    return [parseModel(text, { discount, horizon, start }, report)];
  }
  const read = (model: string): RawModel => RawModel.fromJson(model, json({ parameters }), report);
  const experiment = format.name === "experiment" ? readExperiment(text) : undefined;
  if (!experiment && [discount, horizon, start].every((flag) => flag === undefined))
    return [read(admit(text))];
  const model = experiment?.model ?? (parseJson("the model", text) as object);
  if (start !== undefined && model instanceof Object && "system" in model)
    throw new UsageError("formulas give their own start; make it a parameter, and use --parameter");
  const changed = {
    ...model,
    ...(discount !== undefined && { discount }),
    ...(horizon !== undefined && { horizon }),
    ...(start !== undefined && { start: { [start]: 1 } }),
  };
  return [read(json(changed)), experiment?.runs[0].objective];
}

/** How many significant digits the table gives. */
const DIGITS = 10;
const MISSED_TOLERANCE = 3;

/** Large values cannot meet the default tolerance, which is absolute, and are none the worse for it. */
function isGoodEnough({ value, values, errorBound, shortfall }: Solution): boolean {
  const largest = [value, ...(values ?? [])].reduce(
    (most, value) => (Number.isFinite(value) ? Math.max(most, Math.abs(value)) : most),
    0,
  );
  return shortfall === "rounding" && errorBound <= largest / 10 ** DIGITS;
}

/** A state's choices as runs of periods, such as "t 0–9: order; t 10–11: wait". */
function byTime(plan: FlatPlan, describe: (time: number) => string): string {
  const runs: { first: number; last: number; choice: string }[] = [];
  for (let time = 0; time < plan.horizon; time++) {
    const [choice, latest] = [describe(time), runs.at(-1)];
    if (latest?.choice === choice) latest.last = time;
    else runs.push({ first: time, last: time, choice });
  }
  if (runs.length === 1) return runs[0]?.choice ?? "";
  const span = (first: number, last: number): string => {
    if (plan.repeats && last === plan.horizon - 1) return `${first} on`;
    return first === last ? `${first}` : `${first}–${last}`;
  };
  return runs.map(({ first, last, choice }) => `t ${span(first, last)}: ${choice}`).join("; ");
}

export async function solve(args: string[]): Promise<void> {
  const text = { type: "string" } as const;
  const { values: flags, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      discount: text,
      horizon: text,
      start: text,
      parameter: { type: "string", multiple: true },
      objective: text,
      tolerance: text,
      json: { type: "boolean" },
    },
  });
  const file = onlyFile("solve", positionals);
  const given = {
    discount: numberOption("discount", flags.discount),
    horizon: numberOption("horizon", flags.horizon),
    start: flags.start,
    parameters: flags.parameter && Object.fromEntries(flags.parameter.map(readParameter)),
  };
  const options = { tolerance: numberOption("tolerance", flags.tolerance) };
  const asked =
    flags.objective === undefined
      ? undefined
      : (parseJson("--objective", flags.objective) as Objective);
  await init();
  const [model, saved = { kind: "mean" }] = open(await readFile(file), given);
  const objective = asked === undefined ? saved : asked;
  const describe = solvingProgress();
  const solution = model.solve(json(objective), json(options), (error: number) =>
    progress(describe(error)),
  );
  for (const { message } of solution.endless ?? []) warn(message);
  const miss = missedTolerance("the optimum", solution);
  if (miss) {
    warn(miss);
    if (options.tolerance !== undefined || !isGoodEnough(solution))
      process.exitCode = MISSED_TOLERANCE;
  }
  const [states, actions] = [model.states(), model.actions()];
  const { value, values, policy, plan, errorBound } = solution;
  if (flags.json)
    return printJson({ ...solution, plan: plan && new Plan(plan).toJSON(), states, actions });

  const choice = (row: number[]): string =>
    row
      .flatMap((share, at) =>
        share === 0 ? [] : share === 1 ? actions[at] : `${actions[at]} ${percent(share)}`,
      )
      .join(", ");
  const digits = (number: number): string => String(Number(number.toPrecision(DIGITS)));
  await print(
    `${describeObjective(objective)}: optimal cost ${digits(value)}, with an error of at most ${roundUp(errorBound).toExponential(1)}\n`,
  );
  const remembers = plan !== undefined && keepsBudget(plan);
  if (remembers)
    await print(
      "The plan depends on the cost so far. These are its first actions, and --json gives all of it.\n",
    );
  const played = (at: number): string =>
    plan && !remembers
      ? byTime(plan, (time) => choice(rowAt(plan, at, time)))
      : choice(policy[at] ?? []);
  // The risk of the total has no value by state.
  const valued = (cell: string): string[] => (values ? [cell] : []);
  await printTable([
    ["state", ...valued("value"), "policy"],
    ...states.map((state, at) => [
      state,
      ...valued(digits(values?.[at] ?? 0)),
      played(at) || "(terminal)",
    ]),
  ]);
}
