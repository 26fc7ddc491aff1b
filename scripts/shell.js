// Running programs, with no dependencies: set-up uses this before anything is installed.

import { spawnSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));
const windows = process.platform === "win32";

/**
 * Stops with a message.
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(`riskgrad: ${message}`);
  process.exit(1);
}

/**
 * Runs a program in the project's root, and stops if it fails. While packing, its output goes to standard error,
 * which leaves standard output to `npm pack --json`.
 * @param {string} program
 * @param {string[]} args
 * @param {Record<string, string>} [variables]
 */
export function run(program, args, variables = {}) {
  const { status, error } = spawnSync(program, args, {
    cwd: root,
    env: { ...process.env, ...variables },
    stdio: ["inherit", process.env.npm_lifecycle_event === "prepare" ? 2 : 1, 2],
    shell: windows,
  });
  if (status !== 0)
    fail(`${[program, ...args].join(" ")} failed${error ? `: ${error.message}` : ""}`);
}

/**
 * What a program prints, or "" if it cannot run.
 * @param {string} program
 * @param {string[]} args
 * @returns {string}
 */
export function output(program, args) {
  const { status, stdout } = spawnSync(program, args, {
    cwd: root,
    encoding: "utf8",
    maxBuffer: 1e8,
  });
  return status === 0 ? stdout.trim() : "";
}

/**
 * The path of the first of these programs that is on PATH.
 * @param {string[]} names
 * @returns {string | undefined}
 */
export function which(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const files = names.map((name) => (windows ? `${name}.exe` : name));
  return files.flatMap((file) => folders.map((folder) => join(folder, file))).find(existsSync);
}

/** @param {string} folder */
export function addToPath(folder) {
  process.env.PATH = `${folder}${delimiter}${process.env.PATH}`;
}

/**
 * Whether `product` is missing or older than `source`.
 * @param {string} product
 * @param {string} source
 * @returns {boolean}
 */
export function isStale(product, source) {
  const time = (/** @type {string} */ file) =>
    statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return time(product) === 0 || time(product) < time(source);
}
