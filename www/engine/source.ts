// From a user's file, or a model's text, to a model in the core.

import { legacyHookDecode } from "@exodus/bytes/encoding-browser.js";
import {
  admit,
  type Fault,
  type Format,
  type ImportOptions,
  json,
  RawModel,
  recognise,
} from "../api/bindings.js";

/** A model's file. For a table of outcomes, `options` give the discount and the start. */
export interface ModelFile {
  file: Blob;
  options: ImportOptions;
}

/** A model as JSON text, or as the file that it came from. */
export type Source = string | ModelFile;

const MOST_BYTES = 500e6;

export async function readText(file: Blob): Promise<string> {
  if (file.size > MOST_BYTES) {
    throw new Error(`the file has ${file.size} bytes, and the limit is ${MOST_BYTES}`);
  }
  const text = legacyHookDecode(new Uint8Array(await file.arrayBuffer()), "utf-8");
  const lost = text.indexOf("\ufffd");
  if (lost < 0) return text;
  const line = text.slice(0, lost).split("\n").length;
  throw new Error(`line ${line} is not UTF-8 text; save the file as CSV or JSON in UTF-8`);
}

/** The core decides what kind of file a text is. */
export function formatOf(text: string): Format {
  return recognise(admit(text));
}

/** What the core found wrong with a model, from the error that it threw. */
export function faultsOf(error: unknown): Fault[] {
  const { message, faults } = error as Error & { faults?: Fault[] };
  return faults ?? [{ message, state: undefined, action: undefined, normalisable: false }];
}

/** Reads a model in any format. `report` is told the fraction that has been read. */
export function parseModel(
  text: string,
  options: Partial<ImportOptions>,
  report?: (fraction: number) => void,
): RawModel {
  return RawModel.read(admit(text), undefined, json(options), report);
}
