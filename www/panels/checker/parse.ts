// A pasted table in the model's order: by its names where it has any, and otherwise by position.

import type { Printed } from "../../api/bindings.js";
import { indexOf, type PolicyLayout } from "../../experiment/policy.js";
import { count, shorten } from "../../widgets/format.js";
import { roundingAmong } from "./digits.js";
import { areCounted, choosing, framed, upright } from "./headings.js";
import { isNumber, type Sheet, sheetOf, withDecimalPoints } from "./sheet.js";

export interface Parsed {
  table: Printed;
  /** What was assumed in reading it, as sentences. */
  notes: string[];
}

export const listed = (names: string[]): string => shorten(names.slice(0, 30).join(", "), 60);

/** The names as given, or undefined if they are only row or column numbers in order. */
function known(
  given: string[] | undefined,
  names: string[],
  noun: string,
  notes: string[],
): string[] | undefined {
  const all = new Set(names);
  const unknown = given?.filter((name) => !all.has(name)) ?? [];
  if (!given) return undefined;
  if (unknown.length > 0 && areCounted(given)) {
    notes.push(`numbers its ${noun}s from ${given[0]}, so they are taken in the model's order.`);
    return undefined;
  }
  // Columns beside all of the actions, such as a state's value, do no harm.
  if (noun === "action" && unknown.length > 0 && names.every((name) => given.includes(name)))
    notes.push(
      `also has the ${unknown.length > 1 ? "columns" : "column"} ${listed(unknown)}, left unread.`,
    );
  else if (unknown.length > 0)
    throw new Error(
      `names the ${noun} “${shorten(unknown[0] ?? "", 30)}”, but the model's are ${listed(names)}. Use those names, or none.`,
    );
  const places = indexOf(given);
  const twice = given.find((name, at) => all.has(name) && places.get(name) !== at);
  if (twice !== undefined) throw new Error(`names the ${noun} “${twice}” twice.`);
  return given;
}

/** A table's cells by state and action. An error's message follows the table's name. */
function arrange(
  { rows, headings, labels }: Sheet,
  layout: PolicyLayout,
  notes: string[],
): string[][] {
  const { states, actions } = layout;
  const needed = choosing(layout);
  const across = known(headings, actions, "action", notes);
  const down = known(labels, states, "state", notes);
  const width = across?.length ?? actions.length;
  const needs = `needs ${count(needed.length, "row")} of ${count(width, "number")}`;
  const fits = (length: number): boolean => length === states.length || length === needed.length;
  const isList = !headings && !labels && (rows.length === 1 || rows.every((it) => it.length === 1));
  if (isList && width > 0) {
    const all = rows.flat();
    if (!fits(all.length / width))
      throw new Error(`${needs}, but has ${count(all.length, "number")} in all.`);
    rows = Array.from({ length: all.length / width }, (_, at) =>
      all.slice(at * width, (at + 1) * width),
    );
  }
  const order = indexOf(down ?? (rows.length === states.length ? states : needed));
  if (
    !down &&
    rows.length === width &&
    rows.every(({ length }) => length !== width && fits(length))
  )
    throw new Error(`${needs}, but has ${rows.length} rows of ${rows[0]?.length}. Transpose it.`);
  if (!down && !fits(rows.length))
    throw new Error(`${needs}, but has ${count(rows.length, "row")}.`);
  const columns = actions.map((action, at) => (across ? across.indexOf(action) : at));
  return layout.uniform.map((even, state) => {
    if (!even.some(Boolean)) return even.map(() => "");
    const [name = "", cells] = [states[state], rows[order.get(states[state] ?? "") ?? -1]];
    if (!cells) throw new Error(`has no row for the state “${name}”.`);
    if (cells.length < width || cells.slice(width).some(Boolean))
      throw new Error(`${needs}, but has ${cells.length} for the state “${name}”.`);
    return columns.map((column, action) => {
      const cell = cells[column] ?? "";
      if (isNumber(cell) && Number.isFinite(Number(cell))) return cell;
      // An action that a state lacks is often left blank or NaN, and one never played is left out.
      if (cell === "" || !even[action]) return "";
      throw new Error(
        `has “${shorten(cell, 30)}” for “${actions[action]}” in the state “${name}”.`,
      );
    });
  });
}

function read(name: "policy" | "gradient", text: string, layout: PolicyLayout): Parsed {
  const sheet = sheetOf(text, new Set([...layout.states, ...layout.actions]));
  const notes: string[] = [];
  const cells = arrange(upright(framed(sheet, layout, name === "policy"), layout), layout, notes);
  const roundingOf = roundingAmong(cells.flat().filter(Boolean));
  return {
    table: {
      values: cells.map((row) => row.map(Number)),
      rounding: cells.map((row) => row.map((cell) => roundingOf(cell || "0"))),
    },
    notes: notes.map((note) => `The ${name} ${note}`),
  };
}

export function parseTable(
  name: "policy" | "gradient",
  pasted: string,
  layout: PolicyLayout,
): Parsed {
  const text = pasted.replace(/−(?=[\d.])/g, "-");
  let cause: Error | undefined;
  // In [0,1; 1,0] the commas only look decimal, which shows when the count is wrong.
  for (const reading of [withDecimalPoints(text), text]) {
    try {
      if (reading !== undefined) return read(name, reading, layout);
    } catch (error) {
      cause ??= error as Error;
    }
  }
  throw new Error(`The ${name} ${cause?.message}`, { cause });
}
