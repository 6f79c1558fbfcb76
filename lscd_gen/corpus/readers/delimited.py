"""CSV and TSV parsing, with detection of the delimiter and of quoting."""

import csv
from collections.abc import Iterable, Iterator
from itertools import islice, product
from pathlib import Path

from lscd_gen.corpus.dates import find_year
from lscd_gen.corpus.files import MAX_TEXT_LENGTH, read_lines
from lscd_gen.corpus.readers.columns import Columns
from lscd_gen.errors import InputError
from lscd_gen.schemas.text import Layout

Row = tuple[int, list[str]]
"""A row's one-based line number and its cells."""

MAX_HEADER_ROW = 30
"""Rows searched for the header, which a title or an export description may precede."""


def iter_delimited_rows(path: Path, layout: Layout) -> Iterator[Row]:
    """Return an iterator over the rows of ``path``. ``layout`` gives the encoding and column names."""
    csv.field_size_limit(MAX_TEXT_LENGTH)
    first_lines = [line[:10_000] for line in islice(read_lines(path, layout.encoding), MAX_HEADER_ROW)]

    def score_candidate(candidate: tuple[str, str]) -> tuple[int, int]:
        header = next(csv.reader([candidate[0]], delimiter=candidate[1]), [])
        is_first_line = candidate[0] == first_lines[0]
        return len(Columns.from_header(header, layout).roles), len(header) if is_first_line else 0

    header, delimiter = max(product(first_lines, ",\t;|"), key=score_candidate, default=("", ","))
    if delimiter == "\t" and not _is_quoted(path, layout):
        return iter_unquoted_rows(read_lines(path, layout.encoding))
    return _iter_quoted_rows(path, layout, delimiter, is_padded=f"{delimiter} " in header)


def iter_unquoted_rows(lines: Iterable[str]) -> Iterator[Row]:
    """Split ``lines`` at tabs, treating quotation marks as text."""
    return ((line_number, line.rstrip("\n").split("\t")) for line_number, line in enumerate(lines, 1))


def _is_quoted(path: Path, layout: Layout) -> bool:
    """Return True if the TSV file uses CSV quoting, and False if quotation marks are literal."""
    try:
        for _ in _iter_quoted_rows(path, layout, "\t"):
            pass
    except InputError:
        rows = iter_unquoted_rows(read_lines(path, layout.encoding))
        widths = [len(cells) for _, cells in rows if "".join(cells).strip()]
        # If the unquoted rows also differ in width, the quoting is malformed and its error must be raised.
        return len(set(widths[widths.index(max(widths)) :])) > 1
    return True


def _iter_quoted_rows(path: Path, layout: Layout, delimiter: str, is_padded: bool = False) -> Iterator[Row]:
    # Offsets count the line endings inside a cell as they are written.
    lines = read_lines(path, layout.encoding, newline="")
    row_lines: list[str] = []

    def iter_recorded_lines() -> Iterator[str]:
        for line in lines:
            row_lines.append(line)
            yield line

    line_number = 1
    try:
        for cells in csv.reader(
            iter_recorded_lines(), delimiter=delimiter, strict=True, skipinitialspace=is_padded
        ):
            if len(row_lines) > 1 and _has_merged_rows(row_lines, cells, delimiter):
                raise csv.Error
            yield line_number, cells
            line_number += len(row_lines)
            row_lines.clear()
    except csv.Error:
        raise InputError(
            f"{path}, row {line_number}: a quotation mark opens a cell and does not close it. "
            'Put the whole cell in quotes, and double the quotes inside it ("").'
        ) from None


def _has_merged_rows(lines: list[str], cells: list[str], delimiter: str) -> bool:
    """Return True if a multi-line row is several rows between two unbalanced quotation marks."""

    def is_date(cell: str) -> bool:
        return len(cell) <= 20 and cell.strip('" ')[:1].isdecimal() and find_year(cell) is not None

    def is_row(line: str, date_index: int) -> bool:
        parts = line.rstrip("\r\n").split(delimiter)
        # The text can contain delimiters, so index the date from the end of the row on its side.
        return len(parts) >= len(cells) and is_date(
            parts[date_index if date_index < text_index else date_index - len(cells)]
        )

    text_index = next((index for index, cell in enumerate(cells) if "\n" in cell), 0)
    date_index = next((index for index, cell in enumerate(cells) if is_date(cell)), None)
    if date_index is None:
        return (
            delimiter == "\t" and len(cells) > 1 and all(line.count("\t") == len(cells) - 1 for line in lines)
        )
    return is_row(lines[0], date_index) and is_row(lines[1], date_index)
