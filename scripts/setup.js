// Finds or installs what the build and the tests need, and puts it on this process's PATH.
// Tools are kept in the user's cache folder, so that every checkout shares them.

import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { addToPath, fail, isStale, output, root, run, which } from "./shell.js";

export const TARGET = "wasm32-unknown-unknown";
const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "riskgrad");

/** @returns {boolean} */
function hasWasmTarget() {
  return existsSync(output("rustc", ["--print", "target-libdir", "--target", TARGET]));
}

/**
 * Installs packages from conda-forge, unless that is done already. Returns whether they are there.
 * @param {string} program One of the programs that they bring.
 * @param {string[]} packages
 * @returns {boolean}
 */
function installConda(program, packages) {
  const prefix = join(cache, `conda-${program}`);
  if (!existsSync(join(prefix, "bin", program))) {
    if (!which("micromamba")) return false;
    run("micromamba", [
      "create",
      "--yes",
      "--prefix",
      prefix,
      "--channel",
      "conda-forge",
      ...packages,
    ]);
  }
  addToPath(join(prefix, "bin"));
  return true;
}

function setUpRust() {
  if (hasWasmTarget()) return;
  if (!existsSync(join(cache, "conda-rustc"))) output("rustup", ["target", "add", TARGET]);
  if (hasWasmTarget() || installConda("rustc", ["rust=1.96.0", `rust-std-${TARGET}=1.96.0`]))
    return;
  fail(
    `the build needs Rust with the ${TARGET} target. Install rustup (https://rustup.rs) and try again.`,
  );
}

/**
 * Builds a program from its crate, unless that is done already.
 * @param {string} program
 * @param {string} crate
 * @param {string} version
 */
function installCrate(program, crate, version) {
  const folder = join(cache, `${program}-${version}`);
  addToPath(join(folder, "bin"));
  if (output(program, ["--version"]).includes(version)) return;
  console.error(`Building ${crate} ${version}. This takes a few minutes, once.`);
  run("cargo", ["install", crate, "--version", version, "--root", folder]);
}

export function setUpBuild() {
  if (isStale(join(root, "node_modules", ".package-lock.json"), join(root, "package-lock.json"))) {
    run("npm", ["ci", "--ignore-scripts", "--include=dev", "--global=false", "--dry-run=false"]);
  }
  addToPath(join(root, "node_modules", ".bin"));
  setUpRust();
  // The build does without wasm-opt if it must, and the module is then a little larger.
  if (!which("wasm-opt")) installConda("wasm-opt", ["binaryen=121"]);
  // The program must be the very version of the crate.
  const pinned = /^wasm-bindgen = .*"=(.+?)"/m.exec(readFileSync(join(root, "Cargo.toml"), "utf8"));
  installCrate(
    "wasm-bindgen",
    "wasm-bindgen-cli",
    pinned?.[1] ?? fail("Cargo.toml does not pin wasm-bindgen"),
  );
}

/**
 * Installs QuantEcon in an environment of its own, and returns that environment's Python.
 * @returns {string}
 */
export function setUpPeer() {
  const folder = join(cache, "quantecon");
  const python = join(folder, process.platform === "win32" ? "Scripts" : "bin", "python");
  if (!output(python, ["-m", "pip", "show", "quantecon"])) {
    run("python3", ["-m", "venv", folder]);
    run(python, ["-m", "pip", "install", "--quiet", "quantecon"]);
  }
  return python;
}

/** @returns {string | undefined} */
export function findChromium() {
  return process.env.CHROMIUM || which("chromium", "chromium-browser", "google-chrome");
}

/**
 * Installs Debian's packages if the programs are missing and this is root, or else says how to.
 * @param {() => unknown} arePresent
 * @param {string} programs
 * @param {string[]} packages
 */
function installBrowsers(arePresent, programs, packages) {
  if (!arePresent() && which("apt-get") && process.getuid?.() === 0) {
    run("apt-get", ["update"]);
    run("apt-get", ["install", "--yes", "--no-install-recommends", ...packages], {
      DEBIAN_FRONTEND: "noninteractive",
    });
  }
  if (!arePresent())
    fail(
      `the tests need ${programs} on PATH. On Debian: sudo apt-get install ${packages.join(" ")}`,
    );
}

export function setUpTests() {
  for (const [tool, version] of Object.entries({ "wasm-pack": "0.14.0", geckodriver: "0.37.1" })) {
    if (!which(tool) && !installConda(tool, [`${tool}=${version}`]))
      installCrate(tool, tool, version);
  }
  installBrowsers(
    () => findChromium() && which("chromedriver") && which("firefox", "firefox-esr"),
    "Chromium, chromedriver and Firefox",
    ["chromium", "chromium-driver", "firefox-esr", "fonts-dejavu-core"],
  );
}

/** WebKitGTK stands in for Safari. It has no headless mode, so it needs a virtual display. */
export function setUpWebKit() {
  installBrowsers(
    () => which("WebKitWebDriver") && which("xvfb-run") && which("xauth"),
    "WebKitWebDriver, xvfb-run and xauth",
    ["webkit2gtk-driver", "xvfb", "xauth"],
  );
}
