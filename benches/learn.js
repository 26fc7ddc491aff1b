// The simulator's speed, the memory of long runs, and how the learners scale and compare.

import { cross, median, range, sort } from "d3-array";
import { init, Model } from "../dist/riskgrad.js";
import { rounded } from "./common.js";
import { watchMemory } from "./memory.js";

const megabytes = watchMemory();
await init();

/**
 * @param {() => unknown} work
 * @returns {number} Milliseconds of CPU time.
 */
function timed(work) {
  const began = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(began);
  return (user + system) / 1000;
}

function simulator() {
  // A Garnet has no terminal state, so every episode runs to its horizon.
  const model = Model.example("garnet", { states: 100, actions: 4, branching: 5 });
  const uniform = model.states.map(() => Array(4).fill(0.25));
  const simulate = () => model.simulate(uniform, { episodes: 20_000, horizon: 250, seed: 1 });
  const time = median(range(5), () => timed(simulate));
  console.log(`The simulator takes ${rounded(5000 / time)} million steps a second.`);
}

function longRun() {
  const options = { algorithm: "reweighted-actor-critic", trajectories: 20, seed: 1 };
  const run = Model.example("machine").train({ kind: "cvar", alpha: 0.5 }, options);
  const sizes = [1000, 19_000].map((count) => `${run.step(count).iteration}: ${megabytes()} MB`);
  console.log(`Algorithm 2's memory, by iteration: ${sizes.join(", ")}`);
}

/**
 * @param {object} objective
 * @param {string} algorithm
 * @param {number} gap
 * @returns {number} The median over nine models of the milliseconds to come within `gap`.
 */
function timeToReach(objective, algorithm, gap) {
  const times = range(9).map((seed) => {
    const model = Model.example("garnet", { states: 20, discount: 0.9, seed });
    const target = model.solve(objective).value + gap;
    const start = () => model.train(objective, { algorithm });
    // Reports cost time too, so the run is timed again without them.
    const scout = start();
    let progress = scout.step();
    while (progress.value > target && progress.iteration < 3000) progress = scout.step();
    return progress.value > target ? Infinity : timed(() => start().step(progress.iteration));
  });
  return rounded(sort(times)[4]);
}

function race() {
  console.log(
    "\nMilliseconds to reach a gap on Garnets of 20 states, τ 0.1. ∞ is past 3,000 iterations.",
  );
  const table = cross(["l1", "l2", "linf", "kl"], [1e-2, 1e-4], (distance, gap) => {
    const objective = { kind: "robust", distance, rectangular: "s", radius: 0.2, tau: 0.1 };
    const [ours, theirs] = ["robust-npg", "double-loop"].map((name) =>
      timeToReach(objective, name, gap),
    );
    return { distance, gap, "Algorithm 1": ours, "double loop": theirs };
  });
  console.table(table);
}

function features() {
  console.log("\nAlgorithm 3 with 32 features and 4 basis kernels.");
  const ball = { kind: "robust", distance: "l2", rectangular: "s", radius: 0.05, tau: 0.1 };
  const table = [100, 1000, 10_000].map((states) => {
    const model = Model.example("garnet", { states, actions: 3, branching: 5 });
    const options = { algorithm: "robust-npg-linear", features: 32, seed: 1 };
    const run = model.train({ ...ball, basis: { count: 4 } }, options);
    // Both calls end in one exact report, which the difference takes out.
    const [one, many] = [1, 101].map((count) => timed(() => run.step(count)));
    return { states, "ms an iteration": rounded((many - one) / 100), MB: rounded(megabytes()) };
  });
  console.table(table);
}

for (const part of [longRun, simulator, features, race]) part();
