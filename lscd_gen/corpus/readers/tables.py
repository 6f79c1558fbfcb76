"""Format-independent table parsing, and conversion of table rows to items."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any

from lscd_gen.corpus.files import read_lines
from lscd_gen.corpus.items import Exclusion, Item, NoTextError, Text
from lscd_gen.corpus.language import fold_word
from lscd_gen.corpus.readers.columns import Columns
from lscd_gen.corpus.readers.context_pairs import has_contexts, split_pair
from lscd_gen.corpus.readers.delimited import MAX_HEADER_ROW, Row, iter_delimited_rows
from lscd_gen.corpus.readers.posts import iter_posts
from lscd_gen.corpus.readers.row_items import build_item, exclude_malformed_row
from lscd_gen.errors import Argument, InputError
from lscd_gen.schemas.text import Layout

Table = Iterator[tuple[str, Columns, list[str]]]
"""Each row's location, columns and cells."""

_ERROR_HEADER = ("<error>",)
"""The header of a row that could not be parsed. Its only cell is the error message."""
_MAX_CACHED_HEADERS = 1000


def has_table_header(path: Path, layout: Layout) -> bool:
    """Return True if ``path``, read with ``layout``, has a TSV header. Spreadsheets save TSV as .txt."""
    lines = islice(read_lines(path, layout.encoding), MAX_HEADER_ROW)
    headers = (
        Columns.from_header(line.split("\t"), layout) for line in lines if "\t" in line and len(line) < 1000
    )
    return any(header.has_text and len(header.roles) > 1 for header in headers)


def iter_table_items(table: Table, table_name: object, defaults: Text) -> Iterator[Item]:
    """Convert rows to items.

    Args:
        table: The parsed rows.
        table_name: The table's name in error messages.
        defaults: Metadata from the file's path, used where the table has no such column.

    Raises:
        NoTextError: The table has no text column.
    """
    table = _iter_pair_sides(table)
    first_rows = list(islice(table, MAX_HEADER_ROW))
    if not first_rows:
        return
    # Rows of JSON need not all have the same fields.
    widest_columns = max((columns for _, columns, _ in first_rows), key=lambda columns: len(columns.roles))
    if widest_columns.has_text or "text" in widest_columns.layout.columns:
        widest_columns.validate_overrides(table_name)
    if not widest_columns.has_text:
        raise NoTextError(
            f"{table_name} has no column of text.",
            t"Specify it with {Argument('columns', {'text': 'NAME'})}.",
            f"The columns are: {', '.join(widest_columns.names)[:300]}.",
        )
    _validate_word_column(first_rows, table_name)
    # A concordance's file name has its export date, and a table with periods needs no year.
    uses_default_date = not widest_columns.roles.keys() & {"date", "hit", "period"}
    is_published = _is_published(widest_columns)
    malformed_count, years = 0, set()
    for row_index, (location, columns, cells) in enumerate(chain(first_rows, table)):
        try:
            if columns.names == _ERROR_HEADER:
                raise InputError(cells[0])
            if not columns.has_text:
                yield Exclusion("empty")
                continue
            item = build_item(columns, cells, location, defaults.source)
        except InputError as error:
            malformed_count += 1
            # If every row is malformed, the table needs another option.
            if not is_published or malformed_count == row_index + 1 == len(first_rows):
                raise
            yield exclude_malformed_row(error, is_first=malformed_count == 1)
            continue
        if item.year is not None:
            years.add(item.year if item.date.isdecimal() else 0)
        item.group = item.group or defaults.group
        if uses_default_date and item.year is None:
            item.date, item.year = defaults.date, defaults.year
        yield item
    if years and all(10 <= year < 100 for year in years) and not widest_columns.layout.date_format:
        raise InputError(
            f"All years in {table_name} have two digits, such as {min(years)}, so their century is unknown.",
            t"For 19{min(years)}, pass {Argument('date_format', '%y')}.",
            t"For AD {min(years)}, pass {Argument('date_format', '%Y')}.",
        )


def _is_published(columns: Columns) -> bool:
    """Return True for a data set that users do not edit, so that a malformed row is skipped."""
    # TempoWiC names its offsets text_start and text_end.
    return columns.is_post_table or columns.is_shared_task or "textstart" in columns.indices


def _iter_pair_sides(table: Table) -> Table:
    """Yield each row of ``table``, or its two sides if it has two contexts."""
    for location, columns, cells in table:
        if columns.has_text or not has_contexts(columns.indices, columns.layout):
            yield location, columns, cells
            continue
        row = {name: cells[index] for name, index in columns.indices.items()}
        for side_columns, side_cells in split_pair(row, columns.layout):
            yield location, side_columns, side_cells


def _validate_word_column(rows: list[tuple[str, Columns, list[str]]], table_name: object) -> None:
    """Reject a word column whose values are absent from the texts: "target" may contain class labels."""
    pairs = [
        (columns.get_cell(cells, "word"), columns.get_cell(cells, "text"))
        for _, columns, cells in rows
        if columns.roles.keys() >= {"word", "text"} and "word" not in columns.layout.columns
    ]
    if len(pairs) > 1 and not any(
        word[:1].isalpha() and fold_word(word)[:2] in fold_word(text) for word, text in pairs
    ):
        raise InputError(
            f"{table_name} has a word column whose values do not occur in the texts.",
            t"If the rows are whole documents, pass {Argument('columns', {'word': ''})}.",
            t"To use another column, pass {Argument('columns', {'word': 'NAME'})}.",
        )


def parse_grid(rows: Iterator[Row], table_name: object, layout: Layout) -> Table:
    """Yield the ``rows`` of ``table_name`` below its header, with roles from ``layout``.

    Empty rows and repeated headers are skipped.
    """
    nonempty_rows = (row for row in rows if any(cell.strip() for cell in row[1]))
    first_rows = list(islice(nonempty_rows, MAX_HEADER_ROW))
    if not first_rows:
        return
    headers = [Columns.from_header(cells, layout) for _, cells in first_rows]
    header_index = max(
        range(len(headers)), key=lambda index: (headers[index].has_text, len(headers[index].roles))
    )
    columns, header = headers[header_index], first_rows[header_index][1]
    for part in (first_rows[header_index + 1 :], nonempty_rows):
        for row_number, cells in part:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise InputError(
                    f"{table_name}, row {row_number} has {len(cells)} cells, "
                    f"but the header has {len(header)}.",
                    "Quote any cell that contains the delimiter.",
                )
            if cells != header:
                yield f"{table_name}, row {row_number}", columns, cells + [""] * (len(header) - len(cells))


def parse_mappings(rows: Iterable[tuple[int, object]], table_name: object, layout: Layout) -> Table:
    """Yield the numbered mapping ``rows`` of ``table_name``, flattened, with roles from ``layout``.

    A row that is an ``InputError`` is raised, unless the table is a published data set.
    """
    columns_by_header: dict[tuple[str, ...], Columns] = {}
    is_published = False
    for row_number, record in rows:
        location = f"{table_name}, row {row_number}"
        for row in iter_posts(record):
            if isinstance(row, InputError):
                if not is_published:
                    raise row
                yield location, Columns.from_header(_ERROR_HEADER, layout), [str(row)]
                continue
            if not isinstance(row, Mapping):
                raise NoTextError(f'{location} is not an object such as {{"date": …, "text": …}}.')
            flat_row = flatten_mapping(row)
            header = tuple(flat_row)
            if header not in columns_by_header:
                if len(columns_by_header) == _MAX_CACHED_HEADERS:
                    columns_by_header.clear()
                columns_by_header[header] = Columns.from_header(header, layout)
                is_published = is_published or _is_published(columns_by_header[header])
            yield location, columns_by_header[header], list(flat_row.values())


def flatten_mapping(row: Mapping[Any, Any]) -> dict[str, str]:
    """Return the cells of ``row`` and of its nested objects. In a pair, ``tweet1.text`` becomes ``text1``."""
    objects = {str(key): value for key, value in row.items() if isinstance(value, dict)}
    nested_values: dict[str, Any] = {}
    for key, value in objects.items():
        is_side = key[-1:] in ("1", "2") and objects.keys() >= {f"{key[:-1]}1", f"{key[:-1]}2"}
        nested_values |= {f"{name}{key[-1] if is_side else ''}": cell for name, cell in value.items()}
    return {
        str(key): format_cell(value)
        for key, value in {**nested_values, **row}.items()
        if not isinstance(value, dict)
    }


def format_cell(value: object) -> str:
    """Return ``value`` as a string. Missing values become empty strings."""
    if isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        return "\n\n".join(value)
    text = str(value)
    return "" if text in ("None", "nan", "NaT", "<NA>") else text


def parse_delimited_table(path: Path, layout: Layout) -> Table:
    """Parse the CSV or TSV file at ``path`` with ``layout``."""
    return parse_grid(iter_delimited_rows(path, layout), path, layout)
