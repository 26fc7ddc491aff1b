// How reading a CSV file and solving it for CVaR grow with the model.

import { beside, measure, rounded, writeModel } from "./common.js";

const rows = [1000, 10_000, 100_000].map((states) => {
  const file = writeModel({ shape: "garnet", states, branching: 10 });
  const { read, time, memory } = measure("node", [
    beside("wasm.js"),
    file,
    0.95,
    { kind: "cvar", alpha: 0.5 },
  ]);
  return {
    states,
    outcomes: 50 * states,
    "read ms": rounded(read),
    "solve ms": rounded(time),
    "peak MB": rounded(memory),
  };
});
console.table(rows);
