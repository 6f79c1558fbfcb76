"""Reader for DWUG directories and DURel tables, which are unquoted TSV regardless of suffix."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from lscd_gen.corpus.encodings import Encoding
from lscd_gen.corpus.files import get_format_suffix, read_lines
from lscd_gen.corpus.items import Item, UsageRow
from lscd_gen.corpus.readers.columns import Columns
from lscd_gen.corpus.readers.delimited import Row, iter_delimited_rows
from lscd_gen.corpus.readers.row_items import exclude_malformed_row, salvage_usage_row
from lscd_gen.corpus.targets import split_tag
from lscd_gen.errors import InputError
from lscd_gen.schemas.text import Layout

SYSTEM_ID_COLUMN = "identifier_system"
"""The DURel tool's own identifier of a usage, which its judgments may refer to."""

_USES_COLUMNS = {"word": "lemma", "id": "identifier", "text": "context"}
_PREPROCESSING_PREFIXES = ("context_", "indexes_")
# A file name, then the numbers of the sentence and the token.
_IDENTIFIER_PATTERN = re.compile(r"(.*[^\W\d].*?)-\d+-\d+")
_MAX_CELL_LINES = 50


def read_dwug_table(
    path: Path,
    required_columns: Sequence[str] = (),
    encoding: Encoding = "utf-8",
    row_errors: list[str] | None = None,
) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each row's location (``FILE, row N``) and its cells by column name.

    Args:
        path: An unquoted TSV file with a header, or the same table saved as CSV.
        required_columns: Columns that the header must have.
        encoding: The file's encoding.
        row_errors: Receives a message for each row with the wrong number of cells. By default it is raised.

    Raises:
        InputError: A column is missing, or a row has the wrong number of cells.
    """
    rows = (row for row in _iter_rows(path, encoding) if "".join(row[1]).strip())
    header = ["_".join(name.lower().split()) for name in next(rows, (0, []))[1]]
    if missing_columns := [name for name in required_columns if name not in header]:
        raise InputError(
            f"{path} has no column {missing_columns[0]!r}. Its first line must name tab-separated columns."
        )
    min_cell_count = max(map(header.index, required_columns), default=0) + 1
    for row_number, cells in rows:
        if len(cells) < min_cell_count or any(cell.strip() for cell in cells[len(header) :]):
            message = f"{path}, row {row_number} has {len(cells)} cells, but the header has {len(header)}"
            if row_errors is None:
                raise InputError(f"{message}.")
            row_errors.append(message)
            continue
        cells += [""] * (len(header) - len(cells))
        # The context is not stripped, since offsets are relative to its start.
        row = {
            name: cell if name == "context" else cell.strip()
            for name, cell in zip(header, cells, strict=False)
        }
        yield f"{path}, row {row_number}", row


def _iter_rows(path: Path, encoding: Encoding) -> Iterator[Row]:
    """Split lines at tabs. Quotation marks are text, except around a cell with a tab or a line break."""
    lines = [line.rstrip("\n") for line in read_lines(path, encoding)]
    header = next(filter(str.strip, lines), "")
    if header.startswith('"') or "\t" not in header:
        yield from iter_delimited_rows(path, Layout(encoding=encoding))
        return
    width, index = header.count("\t") + 1, 0
    while index < len(lines):
        cells, line_count = lines[index].split("\t"), 1
        has_open_quote = any(cell.startswith('"') and cell.count('"') % 2 for cell in cells)
        if has_open_quote and (
            quoted_row := _parse_quoted_row(lines[index : index + _MAX_CELL_LINES], width)
        ):
            cells, line_count = quoted_row
        yield index + 1, cells
        index += line_count


def _parse_quoted_row(lines: list[str], width: int) -> tuple[list[str], int] | None:
    """Return the cells and line count of a quoted row of ``width`` cells at the start of ``lines``."""
    reader = csv.reader((f"{line}\n" for line in lines), delimiter="\t", strict=True)
    try:
        cells = next(reader)
    except csv.Error:
        return None
    has_merged_rows = any(line.count("\t") >= width - 1 for line in lines[1 : reader.line_num])
    return (cells, reader.line_num) if len(cells) == width and not has_merged_rows else None


def find_dwug_files(directory: Path, table_name: str) -> list[Path]:
    """Return each word's ``table_name`` file (``uses``, ``judgments``, ``instances``) in ``directory``."""
    for prefix in ("", "*/", "data/*/"):
        if paths := sorted(directory.glob(f"{prefix}{table_name}.[ct]sv")):
            return paths
    return []


def is_dwug_directory(path: Path, layout: Layout) -> bool:
    """Return True if ``path`` is a directory with DWUG ``uses`` files. ``layout`` is unused."""
    return path.is_dir() and bool(find_dwug_files(path, "uses"))


def read_dwug_directory(directory: Path, layout: Layout) -> Iterator[Item]:
    """Yield the usages of every word in ``directory``, read with ``layout``."""
    return _read_uses_files(find_dwug_files(directory, "uses"), layout)


def is_uses_file(path: Path, layout: Layout) -> bool:
    """Return True if ``path``, read with ``layout``, is a table with the columns of a ``uses`` file."""
    if path.is_dir() or get_format_suffix(path) not in (".csv", ".tsv"):
        return False
    names = {name.strip() for name in next(read_lines(path, layout.encoding), "").lower().split("\t")}
    return names.issuperset(_USES_COLUMNS.values()) and bool(names & {"indexes_target_token", "grouping"})


def read_uses(path: Path, layout: Layout) -> Iterator[Item]:
    """Yield the usages in the ``uses`` file at ``path``, read with ``layout``."""
    return _read_uses_files([path], layout)


def _read_uses_files(paths: Iterable[Path], layout: Layout) -> Iterator[Item]:
    """Yield the usages, then an exclusion for each malformed row. Raise an error if no row is valid."""
    required_columns = [name for role, name in _USES_COLUMNS.items() if role not in layout.columns]
    row_errors: list[str] = []
    first_span_error, has_valid_row = None, False
    for path in paths:
        columns = None
        for location, row in read_dwug_table(path, required_columns, layout.encoding, row_errors):
            columns = columns or _build_uses_columns(list(row), layout, path)
            usage_row, span_error = salvage_usage_row(columns, list(row.values()), location)
            first_span_error, has_valid_row = first_span_error or span_error, has_valid_row or not span_error
            if usage_row.id and usage_row.word:
                yield _apply_identifier(usage_row)
            else:
                row_errors.append(f"{location}: the identifier or the lemma is empty")
    if not has_valid_row and (first_span_error or row_errors):
        raise first_span_error or InputError(f"{row_errors[0]}.")
    for index, message in enumerate(row_errors):
        yield exclude_malformed_row(f"{message}.", is_first=index == 0)


def _build_uses_columns(header: list[str], layout: Layout, path: Path) -> Columns:
    Columns.from_header(header, layout).validate_overrides(path)
    columns = Columns.from_header(
        header, layout.model_copy(update={"columns": _USES_COLUMNS | layout.columns})
    )
    metadata_indices = tuple(
        index for index in columns.metadata_indices if not header[index].startswith(_PREPROCESSING_PREFIXES)
    )
    return replace(columns, metadata_indices=metadata_indices)


def _apply_identifier(row: UsageRow) -> UsageRow:
    """Derive the document and source of ``row`` from its identifier, and its tag from its lemma."""
    match = _IDENTIFIER_PATTERN.fullmatch(row.id)
    row.document = row.document or (match[1] if match else "")
    row.source = row.source or row.document or row.id
    row.pos, row.curated = split_tag(row.word)[1] or row.pos, True
    return row
