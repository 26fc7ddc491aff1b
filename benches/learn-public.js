// Longer runs on the public models that are hardest for a learner, and controls for the runs that
// `everywhere.js` finds to lose ground:
//
//     node benches/learn-public.js FOLDER [PART OF A FILE'S NAME]
//
// It prints the share of the first gap that is left, and fails if a run leaves more than it may.

import { init } from "../dist/riskgrad.js";
import { rounded } from "./common.js";
import { modelsIn } from "./folder.js";

const [folder, filePart = ""] = process.argv.slice(2);
if (!folder) throw new Error("name a folder of models: node benches/learn-public.js FOLDER");
await init();

const BALL = { kind: "robust", distance: "l1", rectangular: "s", radius: 0.2, tau: 0.1 };
const PRINTED = { algorithm: "robust-npg-sampled", form: "printed", seed: 1 };

/** A case with no `most` is a control, which is only reported. */
const CASES = [
  {
    file: "machine_replacement_mdp.csv",
    discount: 0.99,
    objective: { kind: "cvar", alpha: 0.8 },
    runs: [1, 2, 3].map((seed) => ({ algorithm: "neural-actor-critic", seed })),
    iterations: 1000,
    most: 0.05,
  },
  {
    file: "ruin.csv",
    discount: 0.9,
    objective: { kind: "cvar", alpha: 0.5 },
    runs: [{ algorithm: "mirror-descent" }],
    iterations: 1000,
    most: 0.01,
  },
  {
    file: "inventory1.csv",
    discount: 0.9,
    objective: BALL,
    runs: [{ algorithm: "robust-npg-sampled", seed: 1 }],
    iterations: 300,
    most: 0.01,
  },
  // Algorithm 1 takes the printed form's steps without its noise. ICU-Sepsis's costs span 1, so the
  // printed β is τ.
  {
    file: "dynamics.npz",
    discount: 0.9,
    objective: BALL,
    runs: [
      PRINTED,
      { ...PRINTED, tdSteps: 10_000_000 },
      { algorithm: "robust-npg", stepSize: BALL.tau, policyStep: 0.2, innerSteps: 1 },
      { algorithm: "robust-npg" },
    ],
    iterations: 10,
  },
  // With a ball for each action there is no shared budget, and so no kink where actions are even.
  {
    file: "dynamics.npz",
    discount: 0.9,
    objective: { ...BALL, rectangular: "sa" },
    runs: [PRINTED],
    iterations: 10,
  },
];

for (const { file, discount, objective, runs, iterations, most = Infinity } of CASES) {
  if (!file.includes(filePart)) continue;
  let isFound = false;
  for (const { model } of modelsIn(folder, file, discount)) {
    isFound = true;
    const optimum = model.solve(objective).value;
    console.log(
      `\n${file}, γ ${discount}, ${JSON.stringify(objective)}: optimum ${rounded(optimum)}`,
    );
    for (const options of runs) {
      const run = model.train(objective, options);
      const [first, last] = [0, iterations].map((count) => run.step(count).value - optimum);
      run.dispose();
      const gaps = `from ${rounded(first)} to ${rounded(last)} in ${iterations} iterations`;
      console.log(`${JSON.stringify(options)}: ${gaps}, ${rounded(last / first)} left`);
      if (!(last / first <= most)) process.exitCode = 1;
    }
  }
  if (!isFound) throw new Error(`${folder} has no model named ${file}`);
}
