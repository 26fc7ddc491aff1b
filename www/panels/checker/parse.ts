// A table of numbers as a program prints it: JSON, a Python list, a NumPy or PyTorch array, or CSV.

import type { Table } from "../../engine/trace.js";
import type { Shape } from "../../experiment/policy.js";

const NUMBER = /(?<![\w.<])[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan\b|inf(?:inity)?\b)/gi;

/** Terminal states' rows may be left out, and whatever they hold is ignored. */
export function parseTable(name: string, text: string, { states, actions, uniform }: Shape): Table {
  const words =
    text
      .replaceAll("−", "-")
      .replace(/\b(shape|device|grad_fn)=(\([^)]*\)|\S+)/g, "")
      .match(NUMBER) ?? [];
  const choosing = uniform.filter((row) => row.some(Boolean));
  const rows = [uniform, choosing].find(({ length }) => length * actions.length === words.length);
  if (!rows)
    throw new Error(
      `The ${name} needs ${states.length} rows of ${actions.length} numbers, but has ${words.length} numbers in all.`,
    );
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
