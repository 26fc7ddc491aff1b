// A sheet of an Excel workbook, as the CSV that Excel would save.

import { csvFormatRows } from "d3-dsv";
import { readXlsx } from "hucre/xlsx";
import type { Question } from "./bindings.js";
import { failure } from "./error.js";

/** A cell as text. A spreadsheet shows 15 digits, and the rest is the noise of its arithmetic. */
function cellText(cell: unknown): string {
  if (cell instanceof Date) return cell.toISOString();
  if (typeof cell === "number" && !Number.isInteger(cell))
    return String(Number(cell.toPrecision(15)));
  return String(cell ?? "");
}

function holdsTable(rows: unknown[][]): boolean {
  return rows.filter((row) => row.filter((cell) => cellText(cell)).length > 1).length > 1;
}

/**
 * One sheet of an `.xlsx` workbook as CSV, for `Model.fromCSV`, `Model.fromLog` or `readPolicy`.
 *
 * @param bytes The file.
 * @param options The name of the `sheet`. It is needed only if several hold a table.
 * @throws If the file cannot be read, or the sheet is not there or is not settled.
 * @example
 * const open = async (bytes) => Model.fromLog(await readWorkbook(bytes), { discount: 0.95 });
 */
export async function readWorkbook(
  bytes: Uint8Array | ArrayBuffer,
  options?: { sheet?: string | undefined },
): Promise<string> {
  const { sheets } = await readXlsx(bytes).catch((cause: Error) => {
    throw failure("unreadable", `the workbook cannot be read: ${cause.message}`, {}, { cause });
  });
  const wanted = options?.sheet;
  const found = sheets.filter(({ name, rows }) =>
    wanted === undefined ? holdsTable(rows) : name === wanted,
  );
  const [first, second] = found;
  if (first && !second) return csvFormatRows(first.rows.map((row) => Array.from(row, cellText)));
  const names = (first ? found : sheets).map(({ name }) => JSON.stringify(name)).join(", ");
  if (wanted !== undefined)
    throw failure(
      "unknown-name",
      `sheet is ${JSON.stringify(wanted)}, but the workbook has ${names}`,
      { field: "sheet", found: wanted },
    );
  if (!first) throw failure("unreadable", "no sheet of the workbook holds a table");
  const question: Question = {
    text: `the workbook has ${found.length} sheets with a table`,
    answers: found.map(({ name }) => ({ label: name, option: "sheet", value: name })),
  };
  const message = `${question.text}; give sheet, one of ${names}`;
  throw Object.assign(failure("ambiguous", message, { field: "sheet" }), { question });
}
