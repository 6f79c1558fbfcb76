"""Reading a dictionary with one sense per row: delimited text, a workbook, or records in memory."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from lscd_gen.corpus.encodings import Encoding
from lscd_gen.corpus.readers.binary_tables import iter_sheets
from lscd_gen.corpus.readers.delimited import MAX_HEADER_ROW, Row, iter_delimited_rows
from lscd_gen.corpus.readers.tables import format_cell
from lscd_gen.errors import InputError
from lscd_gen.schemas.dictionary import ListedSense
from lscd_gen.schemas.text import Layout

_COLUMN_NAMES = {
    "headword": ("headword", "word", "lemma"),
    "definition": ("definition", "gloss", "meaning"),
    "id": ("sense_id", "senseid", "id", "sense"),
    "pos": ("pos", "part_of_speech"),
    "example": ("example", "quotation"),
}
"""Field → its accepted column names, in order of preference."""


def iter_delimited_senses(path: Path, encoding: Encoding) -> Iterator[ListedSense]:
    """Yield the senses in the CSV or TSV file at ``path``, decoded with ``encoding``."""
    yield from _iter_table_senses(
        iter_delimited_rows(path, Layout(encoding=encoding)), f"The dictionary {path}"
    )


def iter_workbook_senses(path: Path, encoding: Encoding) -> Iterator[ListedSense]:
    """Yield the senses in the sheets of ``path`` with a dictionary header. ``encoding`` is unused."""
    sheets = [list(enumerate(([*map(format_cell, row)] for row in rows), 1)) for _, rows in iter_sheets(path)]
    # If no sheet has a header, reading the first raises the error that names the missing columns.
    for rows in [rows for rows in sheets if _find_header(rows)] or sheets[:1]:
        yield from _iter_table_senses(rows, f"The dictionary {path}")


def iter_record_senses(records: Sequence[Any]) -> Iterator[ListedSense]:
    """Yield the ``ListedSense``s among ``records``, then a sense for each mapping of column names."""
    yield from (record for record in records if isinstance(record, ListedSense))
    if rows := [record for record in records if isinstance(record, Mapping)]:
        header = list(dict.fromkeys(name for row in rows for name in row))
        cells = [[*map(str, header)], *([format_cell(row.get(name)) for name in header] for row in rows)]
        yield from _iter_table_senses(enumerate(cells), "The dictionary")


def _find_header(rows: Sequence[Row]) -> tuple[int, dict[str, int]] | None:
    """Return the index of the header, which may follow a title, and each field's column index."""
    for row_index, (_, cells) in enumerate(rows[:MAX_HEADER_ROW]):
        header = ["_".join(name.lower().split()) for name in cells]
        candidates = ((field, name) for field, names in _COLUMN_NAMES.items() for name in reversed(names))
        columns = {field: header.index(name) for field, name in candidates if name in header}
        if columns.keys() >= {"headword", "definition"}:
            return row_index, columns
    return None


def _iter_table_senses(table: Iterable[Row], source_name: str) -> Iterator[ListedSense]:
    rows = [row for row in table if "".join(row[1]).strip()]
    if not (header := _find_header(rows)):
        headwords, definitions = (" or ".join(_COLUMN_NAMES[field]) for field in ("headword", "definition"))
        raise InputError(f"{source_name} needs a column named {definitions}, and one named {headwords}.")
    header_index, columns = header
    headword, column_count = "", len(rows[header_index][1])
    for row_number, cells in rows[header_index + 1 :]:
        if "".join(cells[column_count:]).strip():
            raise InputError(
                f"{source_name}, row {row_number} has more cells than the header's {column_count}.",
                "Enclose its definition in double quotes.",
            )
        row = defaultdict(
            str, {field: cells[index] for field, index in columns.items() if index < len(cells)}
        )
        # An empty headword cell continues the previous row's entry.
        headword = row["headword"].strip() or headword
        yield ListedSense(
            id=row["id"],
            headword=headword,
            definition=row["definition"],
            pos=row["pos"],
            examples=[row["example"]],
        )
