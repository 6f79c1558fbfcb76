"""The tables of an analysis as an Excel workbook."""

import io

import xlsxwriter

from lscd_gen.errors import InputError
from lscd_gen.export.tables import Table, build_tables
from lscd_gen.report.text import replace_control_characters
from lscd_gen.schemas.findings import Findings

# Excel's limits, less one character for the space after "</r>" and one row for the header.
MAX_CELL_LENGTH = 32_766
MAX_ROW_COUNT = 1_048_575
_DEFAULT_COLUMN_WIDTH = 13
_COLUMN_WIDTHS = {
    "context": 90,
    "definition": 45,
    "model_definition": 45,
    "substitutes": 30,
    "source": 25,
    "types": 22,
}


def serialise_xlsx(findings: Findings) -> bytes:
    """Build a workbook with one sheet per table and one for the signature.

    Args:
        findings: The analysis.

    Returns:
        The contents of the file.

    Raises:
        InputError: If a table exceeds ``MAX_ROW_COUNT``, or a cell exceeds ``MAX_CELL_LENGTH``.
    """
    buffer, tables = io.BytesIO(), build_tables(findings)
    signature = Table(
        ["name", "value"],
        [{"name": name, "value": value} for name, value in findings.signature.model_dump().items()],
    )
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as workbook:
        # A workbook opens on its first sheet. The table of changes has a row for every word.
        for name, table in {"changes": tables["changes"], **tables, "signature": signature}.items():
            _add_sheet(workbook, name, table)
    return buffer.getvalue()


def _add_sheet(workbook: xlsxwriter.Workbook, name: str, table: Table) -> None:
    if len(table.rows) > MAX_ROW_COUNT:
        raise InputError(
            f"The table {name} has {len(table.rows):,} rows; the limit for a sheet is {MAX_ROW_COUNT:,}.",
            f"Use {name}.csv.",
        )
    sheet = workbook.add_worksheet(name)
    sheet.write_row(0, 0, table.columns, workbook.add_format({"bold": True}))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(table.rows), len(table.columns) - 1)
    for column_index, column in enumerate(table.columns):
        sheet.set_column(column_index, column_index, _COLUMN_WIDTHS.get(column, _DEFAULT_COLUMN_WIDTH))
    for row_index, row in enumerate(table.rows, 1):
        for column_index, cell in enumerate(map(row.get, table.columns)):
            if isinstance(cell, int | float):
                sheet.write_number(row_index, column_index, cell)
            elif cell and len(cell) > MAX_CELL_LENGTH:
                raise InputError(
                    f"Row {row_index} of the table {name} has a cell of {len(cell):,} characters; "
                    f"the limit is {MAX_CELL_LENGTH:,}.",
                    f"Use {name}.csv.",
                )
            elif cell:
                # XlsxWriter treats a string from <r> to </r> as rich-text markup and writes it unescaped.
                text = replace_control_characters(cell) + " " * cell.endswith("</r>")
                sheet.write_string(row_index, column_index, text)
