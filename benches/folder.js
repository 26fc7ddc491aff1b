// The models in a folder of other people's files.

import { readdirSync, readFileSync } from "node:fs";
import { basename, extname, join } from "node:path";
import { unzipSync } from "fflate";
import { Model } from "../dist/riskgrad.js";

/**
 * The doubles of a `.npy` file. They follow a header whose length is in bytes 8 and 9.
 * @param {Uint8Array} bytes
 * @returns {Float64Array}
 */
const doubles = (bytes) => new Float64Array(bytes.slice(10 + bytes[8] + 256 * bytes[9]).buffer);

/**
 * ICU-Sepsis, whose archive holds transitions and rewards as [s][a][s′], and the start.
 * @param {Buffer} archive
 * @param {number} discount
 * @returns {Model}
 */
function fromArchive(archive, discount) {
  const files = unzipSync(archive);
  const [odds, rewards, start] = ["tx_mat", "r_mat", "d_0"].map((name) =>
    doubles(files[`${name}.npy`]),
  );
  const [states, lines] = [start.length, ["from,action,to,probability,reward"]];
  const actions = odds.length / states ** 2;
  odds.forEach((probability, at) => {
    if (probability === 0) return;
    const pair = Math.floor(at / states);
    lines.push(
      [Math.floor(pair / actions), pair % actions, at % states, probability, rewards[at]].join(),
    );
  });
  return Model.fromCSV(lines.join("\n"), { discount, start: { ...start } });
}

/** @type {Record<string, (contents: Buffer, discount: number) => Model>} */
const READERS = {
  ".csv": (contents, discount) => Model.fromCSV(String(contents), { discount }),
  ".json": (contents, discount) => Model.fromGymnasium(String(contents), { discount }),
  ".npz": fromArchive,
};

/**
 * Each CSV, Gymnasium table and archive under `folder` whose name has `part` in it. A file that is
 * refused is named, with the reason.
 * @param {string} folder
 * @param {string} part
 * @param {number} discount
 * @returns {Generator<{ name: string, model: Model }>}
 */
export function* modelsIn(folder, part, discount) {
  for (const path of readdirSync(folder, { recursive: true }).sort()) {
    const [name, read] = [basename(path), READERS[extname(path)]];
    if (!read || !name.includes(part)) continue;
    let model;
    try {
      model = read(readFileSync(join(folder, path)), discount);
    } catch (error) {
      console.log(`${name} is left out: ${error.message}`);
      continue;
    }
    yield { name, model };
    model.dispose();
  }
}
