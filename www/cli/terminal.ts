// Reading the command's arguments and files, and writing its tables and progress.

import { openAsBlob } from "node:fs";
import { stat } from "node:fs/promises";
import { readText } from "../engine/source.js";

export class UsageError extends Error {}

export function numberOption(name: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (text.trim() && Number.isFinite(Number(text))) return Number(text);
  throw new UsageError(`--${name} must be a number, not "${text}"`);
}

export function onlyFile(command: string, positionals: string[]): string {
  const [file] = positionals;
  if (file !== undefined && positionals.length === 1) return file;
  throw new UsageError(`${command} takes one file, and was given ${positionals.length}`);
}

export async function readFile(path: string): Promise<string> {
  const found = await stat(path).catch(() => undefined);
  if (!found?.isFile())
    throw new Error(found ? `${path} is not a file` : `there is no file ${path}`);
  return readText(await openAsBlob(path));
}

/** Users' names must not move the cursor or break a row. */
export function plain(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, " ");
}

export function printTable(rows: string[][]): void {
  const cells = rows.map((row) => row.map(plain));
  const widths = cells.reduce<number[]>(
    (most, row) => row.map((cell, at) => Math.max(most[at] ?? 0, cell.length)),
    [],
  );
  console.log(
    cells
      .map((row) =>
        row
          .map((cell, at) => cell.padEnd(widths[at] ?? 0))
          .join("  ")
          .trimEnd(),
      )
      .join("\n"),
  );
}

export function printJson(value: unknown): void {
  const portable = (_: string, item: unknown): unknown => {
    if (item instanceof Float64Array) return [...item];
    return typeof item === "number" && !Number.isFinite(item) ? String(item) : item;
  };
  console.log(JSON.stringify(value, portable));
}

let lastReport = performance.now();

/** Tells standard error how long work is getting on, every two seconds. Quick work says nothing. */
export function progress(text: string): void {
  if (performance.now() - lastReport < 2000) return;
  lastReport = performance.now();
  console.error(plain(text));
}
