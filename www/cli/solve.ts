// `riskgrad solve`: the optimum of a model file.

import { parseArgs } from "node:util";
import { json, type Objective, RawModel, type Solution } from "../api/bindings.js";
import { init } from "../api/init.js";
import { formatOf, parseModel } from "../engine/source.js";
import { missedTolerance, solvingProgress } from "../experiment/accuracy.js";
import { describeObjective } from "../experiment/catalogue.js";
import { parseJson, readExperiment } from "../experiment/document.js";
import { percent, roundUp } from "../widgets/format.js";
import { print, printJson, printTable, progress, warn } from "./output.js";
import { numberOption, onlyFile, readFile, UsageError } from "./terminal.js";

interface Given {
  discount: number | undefined;
  start: string | undefined;
}

/** What is given replaces what a model file says. An experiment also brings its objective. */
function open(text: string, { discount, start }: Given): [RawModel, Objective?] {
  const format = formatOf(text);
  const report = (fraction: number): void => progress(`Reading: ${percent(fraction)}`);
  if (format.isTable) {
    if (discount === undefined)
      throw new UsageError("this file has no discount, so give one, as in --discount 0.95");
    return [parseModel(text, { discount, start }, report)];
  }
  const experiment = format.name === "experiment" ? readExperiment(text) : undefined;
  if (!experiment && discount === undefined && start === undefined)
    return [parseModel(text, {}, report)];
  const model = experiment?.model ?? (parseJson("the model", text) as object);
  const changed = {
    ...model,
    ...(discount !== undefined && { discount }),
    ...(start !== undefined && { start: { [start]: 1 } }),
  };
  return [RawModel.read(json(changed), "model", "{}", report), experiment?.runs[0].objective];
}

/** How many significant digits the table gives. */
const DIGITS = 10;
const MISSED_TOLERANCE = 3;

/** Large values cannot meet the default tolerance, which is absolute, and are none the worse for it. */
function isGoodEnough({ values, errorBound, shortfall }: Solution): boolean {
  const largest = values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  return shortfall === "rounding" && errorBound <= largest / 10 ** DIGITS;
}

export async function solve(args: string[]): Promise<void> {
  const text = { type: "string" } as const;
  const { values: flags, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      discount: text,
      start: text,
      objective: text,
      tolerance: text,
      json: { type: "boolean" },
    },
  });
  const file = onlyFile("solve", positionals);
  const given = { discount: numberOption("discount", flags.discount), start: flags.start };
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
  const miss = missedTolerance("the optimum", solution);
  if (miss) {
    warn(miss);
    if (options.tolerance !== undefined || !isGoodEnough(solution))
      process.exitCode = MISSED_TOLERANCE;
  }
  const [states, actions] = [model.states(), model.actions()];
  if (flags.json) return printJson({ ...solution, states, actions });

  const { value, values, policy, errorBound } = solution;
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
  await printTable([
    ["state", "value", "policy"],
    ...states.map((state, at) => [
      state,
      digits(values[at] ?? 0),
      choice(policy[at] ?? []) || "(terminal)",
    ]),
  ]);
}
