// What the benchmarks share: their models as CSV, and processes of their own to measure in.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { randomExponential, randomLcg } from "d3-random";

const folder = mkdtempSync(join(tmpdir(), "riskgrad-bench-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

/**
 * Writes a model with five actions, and returns the file. A Garnet's outcomes lead anywhere.
 * A ring's lead to a run of neighbours that each action shifts by one, so it mixes slowly.
 * @param {{ shape: string, states: number, branching: number }} size
 * @returns {string}
 */
export function writeModel({ shape, states, branching }) {
  const random = randomLcg(1);
  const exponential = randomExponential.source(random)(1);
  const blocks = ["from,action,to,probability,cost\n"];
  for (let pair = 0; pair < 5 * states; pair++) {
    const [state, action, cost] = [Math.floor(pair / 5), pair % 5, random()];
    const targets = new Set();
    while (targets.size < branching) {
      const neighbour = (state + states + action - 2 + targets.size - (branching >> 1)) % states;
      targets.add(shape === "ring" ? neighbour : Math.floor(random() * states));
    }
    const masses = Array.from(targets, () => exponential());
    const total = masses.reduce((sum, mass) => sum + mass);
    blocks.push(
      masses
        .map((mass, at) => `${state},${action},${[...targets][at]},${mass / total},${cost}\n`)
        .join(""),
    );
  }
  const file = join(folder, `${shape}-${states}.csv`);
  writeFileSync(file, blocks.join(""));
  return file;
}

/**
 * The JSON that a program prints, when it has one thread.
 * @param {string} program
 * @param {unknown[]} args
 */
export function measure(program, args) {
  const env = {
    ...process.env,
    OMP_NUM_THREADS: "1",
    OPENBLAS_NUM_THREADS: "1",
    NUMBA_NUM_THREADS: "1",
  };
  const words = args.map((arg) => (typeof arg === "string" ? arg : JSON.stringify(arg)));
  return JSON.parse(
    execFileSync(program, words, {
      env,
      encoding: "utf8",
      maxBuffer: 1e9,
      stdio: ["ignore", "pipe", "inherit"],
    }),
  );
}

/**
 * @param {string} name
 * @returns {string}
 */
export const beside = (name) => fileURLToPath(new URL(name, import.meta.url));

/**
 * @param {number} value
 * @returns {number}
 */
export const rounded = (value) => Number(value.toPrecision(3));
