// How reading a CSV file and solving it for CVaR grow with the model.

import { beside, measure, rounded, writeModel } from "./common.js";

const rows = [1000, 10_000, 100_000].map((states) => {
  const file = writeModel({ shape: "garnet", states, branching: 10 });
  const { least, memory } = measure("node", [
    beside("wasm.js"),
    file,
    0.95,
    { kind: "cvar", alpha: 0.5 },
  ]);
  return {
    states,
    outcomes: 50 * states,
    "read ms": rounded(least.read),
    "solve ms": rounded(least.solve),
    "peak MB": rounded(memory),
  };
});
console.table(rows);
