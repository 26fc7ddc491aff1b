// A program that repeats the active run with the Python package.

import { can } from "../api/capabilities.js";
import { trainOptions } from "../engine/trace.js";
import type { Experiment, RunRecord } from "./document.js";

const WIDTH = 88;

/** JSON data as a Python expression, with a line for each item of whatever is too long for one. */
function literal(value: unknown, margin = ""): string {
  if (value === null || value === undefined) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value !== "object") return JSON.stringify(value);
  const inner = `${margin}    `;
  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  const items = Array.isArray(value)
    ? value.map((item) => literal(item, inner))
    : Object.entries(value)
        .filter(([, item]) => item !== undefined)
        .map(([key, item]) => `${literal(key)}: ${literal(item, inner)}`);
  const line = items.join(", ");
  if (line.length <= WIDTH && !line.includes("\n")) return open + line + close;
  return `${open}\n${items.map((item) => `${inner}${item},\n`).join("")}${margin}${close}`;
}

function inSnakeCase(options: object): object {
  const renamed = (name: string): string => name.replace(/[A-Z]/g, "_$&").toLowerCase();
  return Object.fromEntries(Object.entries(options).map(([name, each]) => [renamed(name), each]));
}

export function pythonSnippet(model: Experiment["model"], run: RunRecord): string {
  return `import riskgrad as rg

document = ${literal(model)}
objective = ${literal(run.objective)}
settings = ${literal(inSnakeCase(trainOptions(run)))}

model = rg.Model.from_json(document)
run = model.train(objective, **settings)

print("value", run.step(${run.iterations}).value)
${can(run.objective, "optimum") ? 'print("optimum", model.solve(objective).value)\n' : ""}`;
}
