// `riskgrad solve`: the optimum of a model file.

import { parseArgs } from "node:util";
import { json, type Objective, RawModel } from "../api/bindings.js";
import { init } from "../api/init.js";
import { formatOf, parseModel } from "../engine/source.js";
import { solvingProgress } from "../experiment/accuracy.js";
import { describeObjective } from "../experiment/catalogue.js";
import { parseJson, readExperiment } from "../experiment/document.js";
import { percent } from "../widgets/format.js";
import { print, printJson, printTable, progress } from "./output.js";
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
  const { value, values, policy, errorBound } = model.solve(
    json(objective),
    json(options),
    (error: number) => progress(describe(error)),
  );
  const [states, actions] = [model.states(), model.actions()];
  if (flags.json) return printJson({ value, values, policy, errorBound, states, actions });

  const choice = (row: number[]): string =>
    row
      .flatMap((share, at) =>
        share === 0 ? [] : share === 1 ? actions[at] : `${actions[at]} ${percent(share)}`,
      )
      .join(", ");
  const digits = (number: number): string => String(Number(number.toPrecision(10)));
  await print(
    `${describeObjective(objective)}: optimal cost ${digits(value)}, with an error of at most ${errorBound.toExponential(1)}\n`,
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
