"""Tables of usage pairs: DURel instances and judgments."""

import logging
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from lscd_gen.corpus.files import get_format_suffix, read_lines
from lscd_gen.corpus.readers import DataFrame, iter_frame_rows
from lscd_gen.corpus.readers.columns import normalise_column_name
from lscd_gen.corpus.readers.context_pairs import has_contexts, is_wic, iter_wic_rows
from lscd_gen.corpus.readers.dwug import find_dwug_files, read_dwug_table
from lscd_gen.corpus.readers.registry import TABLE_PARSERS
from lscd_gen.corpus.readers.tables import flatten_mapping
from lscd_gen.corpus.usage_index import UsageIndex
from lscd_gen.errors import InputError
from lscd_gen.schemas.reading import Judgment
from lscd_gen.schemas.text import Layout

PairTable = str | PathLike[str] | DataFrame | Iterable[Judgment | Mapping[str, Any]]
PairRows = Iterator[tuple[str, dict[str, str]]]
IDENTIFIER_COLUMNS = ("identifier1", "identifier2")
_STRIPPED_COLUMNS = (*IDENTIFIER_COLUMNS, "lemma", "annotator")
_MAX_OFF_SCALE_SHARE = 0.02
"""More judgments outside 1 to 4 indicate another scale, on which the remaining ones would be misread."""


class Rating(NamedTuple):
    """One annotator's judgment of two usages, identified by their list indices."""

    first: int
    second: int
    annotator: str
    value: float


def read_ratings(
    table: PairTable,
    usage_index: UsageIndex,
    layout: Layout | None = None,
    row_errors: list[str] | None = None,
) -> list[Rating]:
    """Read judgments and resolve their identifiers. Invalid rows are skipped, with a warning.

    Args:
        table: A file, a DWUG directory, a data frame or records.
        usage_index: The usages that the judgments refer to.
        layout: The encoding of text files.
        row_errors: Receives a message for each skipped row.

    Returns:
        The ratings in input order.

    Raises:
        InputError: No row is valid, or the judgments are on another scale.
    """
    ratings, scale_errors = [], []
    row_errors = [] if row_errors is None else row_errors
    required_columns = (*IDENTIFIER_COLUMNS, "judgment")
    for location, row in iter_pair_rows(table, "judgments", required_columns, layout, row_errors):
        value = _parse_judgment(row["judgment"])
        pair = usage_index.find_pair(row["identifier1"], row["identifier2"], row.get("lemma", ""), location)
        if value != 0 and not 1 <= value <= 4:
            row_errors.append(
                f"{location}: the judgment {row['judgment'][:20]!r} is not 1 to 4, or 0 for 'cannot decide'"
            )
            if not math.isnan(value):
                scale_errors.append(row_errors[-1])
        elif not isinstance(pair, str):
            ratings.append(Rating(*pair, row.get("annotator", ""), value))
        # `annotate` omits an invalid usage and writes the judgment 0 for its pairs.
        elif value:
            row_errors.append(pair)
    if len(scale_errors) > max(1, _MAX_OFF_SCALE_SHARE * len(ratings)):
        raise InputError(f"{scale_errors[0]}.", f"{len(scale_errors):,} judgments are off that scale.")
    if not ratings:
        raise InputError(f"{row_errors[0]}." if row_errors else "There are no judgments of these usages.")
    if row_errors:
        logging.getLogger(__name__).warning(describe_skipped_judgments(row_errors))
    return ratings


def describe_skipped_judgments(row_errors: Sequence[str]) -> str:
    """Return a sentence with the count of ``row_errors`` and the first of them."""
    return f"Invalid judgments were skipped: {len(row_errors):,}. The first: {row_errors[0]}."


def iter_pair_rows(
    table: PairTable,
    table_name: str,
    required_columns: Sequence[str],
    layout: Layout | None = None,
    row_errors: list[str] | None = None,
) -> PairRows:
    """Yield each row's location and its cells by normalised column name.

    Args:
        table: A file, a DWUG directory, a data frame or records.
        table_name: The stem of the files to read in a directory.
        required_columns: Columns that every row must have.
        layout: The encoding and column names.
        row_errors: As in ``read_dwug_table``.
    """
    if isinstance(table, str | PathLike):
        path = Path(table).expanduser()
        files = find_dwug_files(path, table_name) if path.is_dir() else [path]
        if not files:
            raise InputError(f"{path} has no {table_name}.csv, either directly or in its word directories.")
        for file in files:
            yield from _read_pair_file(file, required_columns, layout or Layout(), row_errors)
        return
    for row_number, record in enumerate(iter_frame_rows(table) if hasattr(table, "columns") else table, 1):
        cells = flatten_mapping(record.model_dump() if isinstance(record, Judgment) else dict(record))
        yield _build_row(f"The {table_name}, row {row_number}", cells, cells.values(), required_columns)


def _read_pair_file(
    path: Path, required_columns: Sequence[str], layout: Layout, row_errors: list[str] | None
) -> PairRows:
    suffix = get_format_suffix(path)
    header = next(read_lines(path, layout.encoding), "").lower() if suffix in (".csv", ".tsv", ".txt") else ""
    if "\t" in header and _is_durel_header(header.split(), layout):
        return read_dwug_table(path, required_columns, layout.encoding, row_errors)
    if header and is_wic(path, layout.encoding):
        return iter_wic_rows(path, layout.encoding)
    # MCL-WiC keeps JSON in files named .data and .gold.
    parse_table = TABLE_PARSERS.get(
        suffix, TABLE_PARSERS[".json" if suffix in (".data", ".gold") else ".csv"]
    )
    return (
        _build_row(location, columns.names, cells, required_columns)
        for location, columns, cells in parse_table(path, layout)
    )


def _is_durel_header(header: list[str], layout: Layout) -> bool:
    names = set(map(normalise_column_name, header))
    return "indexes_target_token" in header or (
        IDENTIFIER_COLUMNS[0] in header and not has_contexts(names, layout)
    )


def _build_row(
    location: str, names: Iterable[str], cells: Iterable[str], required_columns: Sequence[str]
) -> tuple[str, dict[str, str]]:
    row = {normalise_column_name(name): value for name, value in zip(names, cells, strict=False)}
    if missing_columns := [name for name in required_columns if name not in row]:
        raise InputError(f"{location} has no column {missing_columns[0]!r}.")
    # Contexts are not stripped, since offsets are relative to their start.
    return location, {
        name: value if name not in _STRIPPED_COLUMNS else value.strip() for name, value in row.items()
    }


def _parse_judgment(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return math.nan
