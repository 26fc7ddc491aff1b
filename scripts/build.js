// Builds the core into pkg/, and from that the page, the element and the API into dist/.

import {
  appendFileSync,
  chmodSync,
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { notices } from "./notices.js";
import { optionTypes } from "./option-types.js";
import { setUpBindgen, setUpXz, TARGET } from "./setup.js";
import { announce, isStale, root, run, start, which } from "./shell.js";

const pkg = join(root, "pkg");
const dist = join(root, "dist");

// What rustc emits. Given all features, a new wasm-opt writes instructions that engines cannot load yet.
const WASM_FEATURES = [
  "bulk-memory",
  "multivalue",
  "mutable-globals",
  "nontrapping-float-to-int",
  "reference-types",
  "sign-ext",
  "simd",
];

/** @returns {Promise<typeof import("../pkg/riskgrad.js")>} The core that was last built. */
export async function loadCore() {
  const core = await import(pathToFileURL(join(pkg, "riskgrad.js")).href);
  core.initSync({ module: readFileSync(join(pkg, "riskgrad_bg.wasm")) });
  return core;
}

/** @returns {string[]} What this build has put in dist/. The wheel is built apart, and stays. */
function built() {
  mkdirSync(dist, { recursive: true });
  return readdirSync(dist).filter((name) => name !== "python");
}

/**
 * Compiles the core with one of Cargo's profiles, and writes it with its bindings into a folder.
 * @param {string} profile
 * @param {string} feature
 * @param {string} folder
 * @param {Promise<[Awaited<ReturnType<typeof setUpBindgen>>, Awaited<ReturnType<typeof setUpXz>>]>} tools
 */
async function buildModule(profile, feature, folder, tools) {
  const [[bindgen, xz]] = await Promise.all([
    tools,
    start("cargo", [
      "build",
      "--profile",
      profile,
      "--lib",
      "--features",
      feature,
      "--target",
      TARGET,
    ]),
  ]);
  const compiled = resolve(
    root,
    process.env.CARGO_TARGET_DIR ?? "target",
    TARGET,
    profile,
    "riskgrad.wasm",
  );
  const packed = join(folder, "riskgrad.wasm.xz");
  if (!isStale(packed, compiled)) return;

  announce("Writing its bindings, and making it smaller.");
  bindgen(compiled, folder);
  const wasm = join(folder, "riskgrad_bg.wasm");
  // RISKGRAD_QUICK skips this and the minifier, for work on the code.
  if (which("wasm-opt") && !process.env.RISKGRAD_QUICK)
    run("wasm-opt", [
      "-Os",
      // These two make the module a little smaller, but larger once it is compressed.
      "--skip-pass=inlining-optimizing",
      "--skip-pass=reorder-functions",
      ...WASM_FEATURES.map((feature) => `--enable-${feature}`),
      "--strip-debug",
      wasm,
      "--output",
      wasm,
    ]);
  // Base64 compresses badly, so the module is compressed before it is inlined. xz saves a fifth on gzip.
  xz(wasm, packed);
}

/** The element has a smaller module of its own, in pkg/element/, unless the build is a quick one. */
export async function buildCore() {
  announce("Compiling the core to WebAssembly.");
  const tools = Promise.all([setUpBindgen(), setUpXz()]);
  await Promise.all([
    buildModule("release", "wasm", pkg, tools),
    process.env.RISKGRAD_QUICK || buildModule("element", "element", join(pkg, "element"), tools),
  ]);
  writeFileSync(join(pkg, "options.d.ts"), optionTypes((await loadCore()).catalogue()));
}

function addNotices() {
  const comment = notices();
  for (const name of built()) {
    // The minifier sets licence comments aside, and these cover them.
    if (name.endsWith(".txt")) rmSync(join(dist, name));
    else appendFileSync(join(dist, name), `\n${comment}`);
  }
}

function writePages() {
  const { assemblePage } = createRequire(import.meta.url)(join(pkg, "lessons.cjs"));
  cpSync(join(root, "www", "lessons", "page.html"), join(dist, "index.html"));
  writeFileSync(
    join(dist, "riskgrad.html"),
    assemblePage(readFileSync(join(dist, "riskgrad-lab.js"), "utf8")),
  );
}

function writeTypes() {
  run("tsc", ["--project", join("www", "api")]);
  mkdirSync(join(dist, "types", "pkg"), { recursive: true });
  cpSync(join(pkg, "options.d.ts"), join(dist, "types", "pkg", "options.d.ts"));
  // The bindings' classes name a symbol that users' TypeScript settings may not know.
  const bindings = readFileSync(join(pkg, "riskgrad.d.ts"), "utf8").replace(
    /^.*\[Symbol\.dispose\].*\n/gm,
    "",
  );
  writeFileSync(
    join(dist, "types", "pkg", "riskgrad.d.ts"),
    bindings.replace(/^export type InitInput[\s\S]*/m, ""),
  );
}

export async function build() {
  await buildCore();
  for (const name of built()) rmSync(join(dist, name), { recursive: true });
  announce("Bundling the page, the element, the library and the command.");
  // This module needs npm packages, which a fresh checkout does not have when the task starts.
  const { manual } = await import("./manual.js");
  writeFileSync(join(pkg, "manual.json"), JSON.stringify(manual()));
  run("webpack", []);
  addNotices();
  writePages();
  chmodSync(join(dist, "cli.js"), 0o755);
  writeTypes();
}
