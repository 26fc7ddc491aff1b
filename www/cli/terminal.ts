// Reading the command's arguments and files.

import { openAsBlob } from "node:fs";
import { stat } from "node:fs/promises";
import { type FileContents, readContents, readText } from "../engine/source.js";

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

export async function openFile(path: string): Promise<Blob> {
  const found = await stat(path).catch(() => undefined);
  if (!found?.isFile())
    throw new Error(found ? `${path} is not a file` : `there is no file ${path}`);
  return openAsBlob(path);
}

export async function readFile(path: string): Promise<string> {
  return readText(await openFile(path));
}

/** Reads a policy's file, which may be NumPy's. */
export async function readDataFile(path: string): Promise<FileContents> {
  return readContents(await openFile(path));
}
