"""A sheet of an Excel workbook, as the CSV that Excel would save."""

import csv
import io
import json
import warnings

from ._error import RiskgradError


def _text(cell: object) -> str:
    """A spreadsheet shows 15 digits, and the rest is the noise of its arithmetic."""
    return "" if cell is None else f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def _sheets(contents: bytes) -> dict[str, list[list[str]]]:
    # It takes a while to import, and few programs need it.
    import openpyxl

    try:
        # Its warnings are about styles and other parts that are not read.
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(contents), read_only=True, data_only=True)
            for sheet in book:
                # Some programs state a size that is too small, and the rest would be left out.
                sheet.reset_dimensions()
            return {sheet.title: [list(map(_text, row)) for row in sheet.values] for sheet in book}
    except Exception as error:
        raise RiskgradError("unreadable", f"the workbook cannot be read: {error}") from error


def read_workbook(contents: bytes, sheet: str | None) -> str:
    """The `sheet` that is named, or else the only one that holds a table."""
    sheets = _sheets(contents)
    tables = [
        name for name, rows in sheets.items() if sum(sum(map(bool, row)) > 1 for row in rows) > 1
    ]
    if sheet is None and len(tables) != 1:
        names = ", ".join(map(json.dumps, tables))
        several = f"the workbook has {len(tables)} sheets with a table; give sheet, one of {names}"
        if tables:
            raise RiskgradError("ambiguous", several, {"field": "sheet"})
        raise RiskgradError("unreadable", "no sheet of the workbook holds a table")
    if sheet is not None and sheet not in sheets:
        names = ", ".join(map(json.dumps, sheets))
        raise RiskgradError(
            "unknown-name",
            f"sheet is {json.dumps(sheet)}, but the workbook has {names}",
            {"field": "sheet", "found": sheet},
        )
    rows = sheets[tables[0] if sheet is None else sheet]
    width = max(map(len, rows), default=0)
    csv.writer(text := io.StringIO()).writerows(row + [""] * (width - len(row)) for row in rows)
    return text.getvalue()
