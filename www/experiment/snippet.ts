// A program that repeats the active run with the npm package.

import { can } from "../api/capabilities.js";
import { trainOptions } from "../engine/trace.js";
import type { Experiment, RunRecord } from "./document.js";

/** JSON as a JavaScript expression that is also safe inside a script element. */
function literal(value: unknown): string {
  // In an object literal this key would set the prototype, unless it is computed.
  return JSON.stringify(value)
    .replaceAll("<", "\\u003c")
    .replace(/(?<=[{,])"__proto__":/g, '["__proto__"]:');
}

export function snippet(model: Experiment["model"], run: RunRecord): string {
  return `import { init, Model } from "riskgrad";

await init();
const model = Model.fromJSON(${literal(model)});
const objective = ${literal(run.objective)};
const run = model.train(objective, ${literal(trainOptions(run))});

console.log("value", run.step(${run.iterations}).value);
${can(run.objective, "optimum") ? 'console.log("optimum", model.solve(objective).value);\n' : ""}`;
}
