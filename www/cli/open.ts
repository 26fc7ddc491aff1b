// From a file and the command's flags to a model and an objective.

import { admit, json, type Objective, RawModel } from "../api/bindings.js";
import { init } from "../api/init.js";
import {
  type FileContents,
  formatOf,
  lacksDiscount,
  parseModel,
  questionOf,
  type ReadOptions,
} from "../engine/source.js";
import { parseJson, readExperiment } from "../experiment/document.js";
import { percent } from "../widgets/format.js";
import { progress, warn } from "./output.js";
import { numberOption, readDataFile, UsageError } from "./terminal.js";

const text = { type: "string" } as const;
/** These answer what a reader may ask about a table or a file of arrays. */
const ANSWERS = { idoutcome: text, axes: text, transitions: text, rewards: text, costs: text };

export const PROBLEM_FLAGS = {
  discount: text,
  horizon: text,
  start: text,
  parameter: { type: "string", multiple: true },
  objective: text,
  ...ANSWERS,
} as const;

type Flags = Partial<Record<Exclude<keyof typeof PROBLEM_FLAGS, "parameter">, string>> & {
  parameter?: string[];
};

interface Given {
  discount: number | undefined;
  horizon: number | undefined;
  start: string | undefined;
  parameters: Record<string, number | undefined> | undefined;
  answers: Record<string, unknown>;
}

function readParameter(flag: string): [string, number | undefined] {
  const [, name, value] = /^([^=]+)=(.*)$/.exec(flag) ?? [];
  if (!name) throw new UsageError(`--parameter takes NAME=VALUE, as in p=0.5, not "${flag}"`);
  return [name.trim(), numberOption(`parameter ${name}`, value)];
}

const report = (fraction: number): void => progress(`Reading: ${percent(fraction)}`);

/** A question from the reader is put in terms of the command's flags. */
function openTable(contents: FileContents, options: ReadOptions): RawModel {
  try {
    return parseModel(contents, options, report);
  } catch (error) {
    if (lacksDiscount(error))
      throw new UsageError("this file has no discount, so give one, as in --discount 0.95");
    const question = questionOf(error);
    if (!question) throw error;
    const flags = question.answers
      .slice(0, 6)
      .map(({ option, value, label }) =>
        option === "axes" ? `--axes ${value} for ${label}` : `--${option} ${value}`,
      );
    const more = flags.length < question.answers.length ? ", and so on" : "";
    throw new Error(`${question.text}; give ${flags.join(", or ")}${more}`, { cause: error });
  }
}

/** What is given replaces what a model file says. An experiment also brings its objective. */
function open(contents: FileContents, given: Given): [RawModel, Objective?] {
  const { discount, horizon, start, parameters, answers } = given;
  if (typeof contents === "string" && !/\S/.test(contents)) throw new Error("the file is empty");
  const format = formatOf(contents);
  if (format.isTable || format.name === "policy" || typeof contents !== "string") {
    if (parameters) throw new UsageError("--parameter needs a model that is written as formulas");
    return [openTable(contents, { discount, horizon, start, ...answers } as ReadOptions)];
  }
  const [idle] = Object.keys(answers);
  if (idle) throw new UsageError(`--${idle} is for CSV files and arrays, and this is neither`);
  const read = (model: string): RawModel => RawModel.fromJson(model, json({ parameters }), report);
  const experiment = format.name === "experiment" ? readExperiment(contents) : undefined;
  if (!experiment && [discount, horizon, start].every((flag) => flag === undefined))
    return [read(admit(contents))];
  const model = experiment?.model ?? (parseJson("the model", contents) as object);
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

/** Opens a model's file, and tells standard error what its reader assumed. */
export async function openProblem(
  file: string,
  flags: Flags,
): Promise<{ model: RawModel; objective: Objective }> {
  const given = {
    discount: numberOption("discount", flags.discount),
    horizon: numberOption("horizon", flags.horizon),
    start: flags.start,
    parameters: flags.parameter && Object.fromEntries(flags.parameter.map(readParameter)),
    answers: Object.fromEntries(Object.entries(flags).filter(([name]) => name in ANSWERS)),
  };
  const asked =
    flags.objective === undefined
      ? undefined
      : (parseJson("--objective", flags.objective) as Objective);
  await init();
  const [model, saved = { kind: "mean" }] = open(await readDataFile(file), given);
  for (const note of model.notes()) warn(note);
  return { model, objective: asked === undefined ? saved : asked };
}
