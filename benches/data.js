// A long log from text to a guarantee, and intervals beside QuantEcon's mean. Times are in milliseconds.

import { readFileSync, writeFileSync } from "node:fs";
import { min, shuffler } from "d3-array";
import { randomLcg } from "d3-random";
import { init, Model } from "../dist/riskgrad.js";
import { beside, measure, rounded, writeModel } from "./common.js";

const ROWS = 1_000_000;
await init();

/**
 * A log with four actions, each of which has five successors.
 * @param {number} states
 * @param {boolean} isNoisy Whether all costs differ.
 * @returns {string}
 */
function writeLog(states, isNoisy) {
  const [random, lines] = [randomLcg(1), ["state,action,cost,next_state"]];
  const draw = (/** @type {number} */ count) => Math.floor(random() * count);
  for (let row = 0, state = 0; row < ROWS; row++) {
    const [action, way] = [draw(4), Math.min(draw(5), draw(5))];
    const next = (31 * state + 17 * action + 7 * way * way + 1) % states;
    lines.push(
      `${state},${action},${((state + action + way) % 10) + (isNoisy ? random() : 0)},${next}`,
    );
    state = next;
  }
  return lines.join("\n");
}

console.table(
  [20, 1000, 20_000].flatMap((states) =>
    [false, true].map((isNoisy) => {
      const text = writeLog(states, isNoisy);
      const runs = [0, 1, 2].map(() => {
        const began = performance.now();
        const model = Model.fromLog(text, { discount: 0.95 });
        const read = performance.now();
        if (!model.solve({ kind: "confidence", level: 0.95 }).converged)
          throw new Error("no bound");
        const solved = performance.now();
        model.solve({ kind: "mean" });
        const mean = performance.now() - solved;
        model.dispose();
        return [read - began, solved - read, mean];
      });
      const [read, solve, mean] = [0, 1, 2].map((at) => min(runs, (run) => run[at]) ?? 0);
      const times = Object.entries({ read, solve, mean, "times the mean": solve / mean });
      const costs = isNoisy ? "all different" : "whole";
      return {
        states,
        costs,
        ...Object.fromEntries(times.map(([name, time]) => [name, rounded(time)])),
      };
    }),
  ),
);

/**
 * Episodes of 20 steps as a database exports them: shuffled, and with no next state.
 * @param {number} states
 * @param {boolean} isRaw Whether ids are text, times are dates, the state has two columns and all costs differ.
 * @returns {string}
 */
function writeEpisodes(states, isRaw) {
  const [random, lines] = [randomLcg(2), /** @type {string[]} */ ([])];
  const draw = (/** @type {number} */ count) => Math.floor(random() * count);
  for (let episode = 0; lines.length < ROWS; episode++) {
    for (let time = 0, state = draw(10); time < 20; time++) {
      const [action, way] = [draw(4), Math.min(draw(5), draw(5))];
      const [cost, done] = [(state + action + way) % 10, time === 19 ? 1 : ""];
      const day = `2025-03-${10 + time} 08:30:00`;
      const cells = isRaw
        ? [
            `C-${episode}`,
            day,
            state >> 2,
            `site ${state % 4}`,
            action,
            (cost + random()).toFixed(4),
          ]
        : [episode, time, state, "", action, cost];
      lines.push(`${cells},${done}`);
      state = (31 * state + 17 * action + 7 * way * way + 1) % states;
    }
  }
  return `episode,time,state,site,action,cost,done\n${shuffler(random)(lines).join("\n")}`;
}

console.table(
  [200, 20_000].flatMap((states) =>
    [false, true].map((isRaw) => {
      const text = writeEpisodes(states, isRaw);
      const columns = { state: isRaw ? ["state", "site"] : "state" };
      const runs = [0, 1, 2].map(() => {
        const began = performance.now();
        const model = Model.fromLog(text, { discount: 0.95, columns });
        const read = performance.now();
        if (!model.solve({ kind: "mean" }).converged) throw new Error("no optimum");
        model.dispose();
        return [read - began, performance.now() - read, performance.now() - began];
      });
      const [read, solve, both] = [0, 1, 2].map((at) => rounded(min(runs, (run) => run[at])));
      return { states, episodes: isRaw ? "raw export" : "numbers", read, solve, both };
    }),
  ),
);

const file = writeModel({ shape: "garnet", states: 10_000 });
const peer = measure(process.env.PYTHON ?? "python3", [beside("peer.py"), file, 0.95, "modified"]);
const [header, ...rows] = readFileSync(file, "utf8").trim().split("\n");
const bounded = rows.map((row) => {
  const probability = Number(row.split(",")[3]);
  return `${row},${0.7 * probability},${Math.min(1.3 * probability + 0.01, 1)}`;
});
writeFileSync(file, [`${header},lower,upper`, ...bounded].join("\n"));
const ours = measure("node", [beside("wasm.js"), file, 0.95, { kind: "interval" }]);
if (!(ours.errorBound <= 1e-6)) throw new Error(`the error bound is ${ours.errorBound}`);
console.log(
  `Intervals on the Garnet take ${rounded(ours.time)} ms, which is ${rounded(ours.time / peer.time)} times QuantEcon's mean.`,
);
