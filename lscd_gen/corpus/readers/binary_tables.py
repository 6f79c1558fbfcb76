"""Excel workbooks and Parquet files."""

import re
import zipfile
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from lscd_gen.corpus.files import build_compression_error, get_max_decompressed_size
from lscd_gen.corpus.readers.archives import ARCHIVE_ERRORS, check_zip_size
from lscd_gen.corpus.readers.tables import Table, format_cell, parse_grid, parse_mappings
from lscd_gen.errors import InputError
from lscd_gen.schemas.text import Layout

MAX_SHEET_CELLS = 50_000_000
"""Limit on the bounding box of a sheet's values, which is loaded into memory."""

_NONEMPTY_CELL_PATTERN = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>')


def iter_sheets(path: Path) -> Iterator[tuple[str, list[list[Any]]]]:
    """Yield the name and rows of each sheet of the workbook at ``path``."""
    try:
        with zipfile.ZipFile(path) as archive:
            check_zip_size(path, archive)
            for name in archive.namelist():
                if "worksheets/" in name and _count_spanned_cells(archive.read(name)) > MAX_SHEET_CELLS:
                    raise InputError(
                        f"A sheet of {path} spans over {MAX_SHEET_CELLS:,} cells. Clear its stray cells."
                    )
        with CalamineWorkbook.from_path(path) as workbook:
            for name in workbook.sheet_names:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
                rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
                # A vertically merged cell applies to all its rows.
                for (top, left), (bottom, _) in sheet.merged_cell_ranges:
                    for row in rows[top + 1 : bottom + 1]:
                        row[left : left + 1] = rows[top][left : left + 1]
                yield name, rows
    except (*ARCHIVE_ERRORS, CalamineError) as error:
        raise InputError(f"Can't read {path} as an Excel workbook: {error}.") from error


def _count_spanned_cells(sheet: bytes) -> int:
    height = width = 0
    for cell in _NONEMPTY_CELL_PATTERN.finditer(sheet):
        column = sum((letter - ord("A") + 1) * 26**index for index, letter in enumerate(cell[1][::-1]))
        height, width = max(height, int(cell[2])), max(width, column)
    return height * width


def iter_parquet_rows(path: Path) -> Iterator[dict[str, Any]]:
    """Yield each row of the Parquet file at ``path`` as a dict."""
    # Importing Arrow takes longer than reading a small table.
    import pyarrow
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            row_groups = map(file.metadata.row_group, range(file.num_row_groups))
            remaining_size = get_max_decompressed_size(path)
            if sum(group.total_byte_size for group in row_groups) > remaining_size:
                raise build_compression_error(path)
            for batch in file.iter_batches(batch_size=64):
                for row in batch.to_pylist():
                    # Dictionary encoding stores a repeated value once, so the metadata understates the size.
                    if (
                        remaining_size := remaining_size
                        - sum(len(value) for value in row.values() if isinstance(value, str))
                    ) < 0:
                        raise build_compression_error(path)
                    yield row
    except (OSError, UnicodeError, OverflowError, pyarrow.ArrowException) as error:
        raise InputError(f"Can't read {path} as Parquet: {error}") from error


def parse_workbook_table(path: Path, layout: Layout) -> Table:
    """Parse each sheet of ``path`` that has a text column under ``layout``, else the first non-empty one."""
    fallback: Table | None = None
    has_text_sheet = False
    for name, rows in iter_sheets(path):
        numbered_rows = ((row_number, [*map(format_cell, row)]) for row_number, row in enumerate(rows, 1))
        table = parse_grid(numbered_rows, f"{path}, sheet {name!r}", layout)
        for first_row in islice(table, 1):
            if first_row[1].has_text:
                has_text_sheet = True
                yield from chain([first_row], table)
            fallback = fallback or chain([first_row], table)
    if fallback and not has_text_sheet:
        yield from fallback


def parse_parquet_table(path: Path, layout: Layout) -> Table:
    """Parse the Parquet file at ``path`` with ``layout``."""
    return parse_mappings(enumerate(iter_parquet_rows(path), 1), path, layout)
