// A table of numbers as a program prints it: JSON, a Python list, a NumPy or PyTorch array, or CSV.

import { dsvFormat } from "d3-dsv";
import type { Table } from "../../engine/trace.js";
import type { Shape } from "../../experiment/policy.js";

const NUMBER = /(?<![\w.<])[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan\b|inf(?:inity)?\b)/gi;

const numbersIn = (text: string): string[] =>
  text
    .replaceAll("−", "-")
    .replace(/\b(shape|device|grad_fn)=(\([^)]*\)|\S+)/g, "")
    .match(NUMBER) ?? [];

/** The numbers of a CSV with headings, in the model's order. Labels that are not its names are dropped. */
function underHeadings(text: string, { states, actions, uniform }: Shape): string[] | undefined {
  const separator = /[\t;,]/.exec(text)?.[0];
  if (!separator || text.includes("[")) return undefined;
  const [header = [], ...rows] = dsvFormat(separator)
    .parseRows(text, (cells) => cells.map((cell) => cell.trim()))
    .filter((cells) => cells.some(Boolean));
  const labels = header.length - actions.length;
  const hasHeadings = header[0] === "" || header.every((cell) => Number.isNaN(Number(cell)));
  if ((labels !== 0 && labels !== 1) || !hasHeadings) return undefined;
  const named = actions.map((action) => header.indexOf(action, labels));
  const columns = named.includes(-1) ? actions.map((_, at) => labels + at) : named;
  const byName = new Map(rows.map((cells) => [labels ? cells[0] : undefined, cells]));
  const needed = states.filter((_, state) => uniform[state]?.some(Boolean));
  const known = new Set<string | undefined>(states);
  const areNamed =
    needed.every((state) => byName.has(state)) && [...byName.keys()].every((key) => known.has(key));
  const ordered = areNamed ? needed.map((state) => byName.get(state) ?? []) : rows;
  // An action that a state lacks is often left blank.
  return ordered.flatMap((cells) => columns.flatMap((at) => numbersIn(cells[at] || "0")));
}

/** Terminal states' rows may be left out, and whatever they hold is ignored. */
export function parseTable(name: string, text: string, shape: Shape): Table {
  const { states, actions, uniform } = shape;
  const words = underHeadings(text, shape) ?? numbersIn(text);
  const choosing = uniform.filter((row) => row.some(Boolean));
  const rows = [uniform, choosing].find(({ length }) => length * actions.length === words.length);
  const needs = `The ${name} needs ${states.length} rows of ${actions.length} numbers`;
  if (!rows) throw new Error(`${needs}, but has ${words.length} numbers in all.`);
  const lines = text.match(/\[[^[\]]*\]/g) ?? text.trim().split("\n");
  const mayBeTransposed = rows.length !== actions.length && rows.length > 1 && lines.length > 1;
  if (mayBeTransposed && lines.every((line) => numbersIn(line).length === rows.length))
    throw new Error(`${needs}, but has ${lines.length} rows of ${rows.length}. Transpose it.`);
  let next = 0;
  return uniform.map((even, state) => {
    const isTerminal = !even.some(Boolean);
    if (isTerminal && rows !== uniform) return even;
    next += actions.length;
    return words.slice(next - actions.length, next).map((word) => {
      if (isTerminal || Number.isFinite(Number(word))) return isTerminal ? 0 : Number(word);
      throw new Error(`The ${name} has ${word} in state "${states[state]}".`);
    });
  });
}
