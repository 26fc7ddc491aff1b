// Cells copied from a spreadsheet, pasted over the table of outcomes.

import { tsvParseRows } from "d3-dsv";
import { parseNumber, type Transition } from "../../../api/bindings.js";
import { MOST_EDITABLE_OUTCOMES } from "../../../engine/service.js";
import type { Draft } from "../../../experiment/document.js";
import { retypeOutcomes } from "../../../experiment/draft.js";
import type { Sense } from "../../../experiment/sense.js";

export const FIELDS = ["from", "action", "to", "probability", "cost"] as const;

/** What may be known of a probability. A blank cell takes it away. */
export const OBSERVED = ["count", "lower", "upper"] as const;

export type Observed = (typeof OBSERVED)[number];
type Column = (typeof FIELDS)[number] | Observed | "reward" | undefined;

const isObserved = (column: Column): column is Observed => OBSERVED.some((each) => each === column);

function columnNamed(heading: string): Column {
  const name = heading.toLowerCase().replace(/^id(state)?/, "");
  return [...FIELDS, ...OBSERVED, "reward" as const].find((field) => field === name);
}

/**
 * Fills down and right from a cell, adding rows as needed. If the first row has headings, they say
 * which column is which. `observed` are the columns that the table has after the cost. Throws if a cell cannot be used.
 */
export function paste(
  draft: Draft,
  text: string,
  firstRow: number,
  firstColumn: number,
  sense: Sense,
  observed: Observed[],
): Draft {
  const rows = tsvParseRows(text)
    .map((row) => row.map((cell) => cell.trim()))
    .filter((row) => row.some(Boolean));
  const headings = rows[0]?.map(columnNamed) ?? [];
  const hasHeadings = headings.includes("probability") || headings.includes("count");
  const columns: Column[] = hasHeadings
    ? headings
    : [...FIELDS, ...observed]
        .slice(firstColumn)
        .map((field) => (field === "cost" && sense.isReward ? "reward" : field));
  if (firstRow + rows.length > MOST_EDITABLE_OUTCOMES + 1) {
    throw new Error(
      `the table holds at most ${MOST_EDITABLE_OUTCOMES} outcomes; import larger models as a file`,
    );
  }
  const transitions = [...draft.transitions];
  rows.slice(Number(hasHeadings)).forEach((cells, offset) => {
    const where = `row ${offset + 1 + Number(hasHeadings)} of the paste`;
    const outcome: Transition = {
      from: "",
      action: "",
      to: "",
      probability: 1,
      cost: 0,
      ...transitions[firstRow + offset],
    };
    columns.forEach((column, at) => {
      const cell = cells[at];
      if (column === undefined || cell === undefined) return;
      if (column === "from" || column === "action" || column === "to") outcome[column] = cell;
      else if (cell === "" && isObserved(column)) delete outcome[column];
      else {
        const number = cell === "" && column !== "probability" ? 0 : parseNumber(cell);
        if (number === undefined)
          throw new Error(`${where}: the ${column} "${cell}" is not a number`);
        outcome[column === "reward" ? "cost" : column] = column === "reward" ? 0 - number : number;
      }
    });
    const blank = FIELDS.find((field) => outcome[field] === "");
    if (blank) throw new Error(`${where}: "${blank}" is empty`);
    transitions[firstRow + offset] = outcome;
  });
  return retypeOutcomes(draft, transitions);
}
