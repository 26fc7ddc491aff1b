// The models in a folder of other people's files.

import { readdirSync, readFileSync } from "node:fs";
import { basename, extname, join } from "node:path";
import { Model } from "../dist/riskgrad.js";

/** @type {Record<string, (contents: Buffer, discount: number) => Model>} */
const READERS = {
  ".csv": (contents, discount) => Model.fromCSV(String(contents), { discount }),
  ".json": (contents, discount) => Model.fromGymnasium(String(contents), { discount }),
  ".npz": (contents, discount) => Model.fromArrays(contents, { discount }),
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
