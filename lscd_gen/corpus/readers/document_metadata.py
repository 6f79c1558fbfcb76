"""Application of a document's attributes or metadata row, including its author."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from lscd_gen.corpus.dates import parse_date
from lscd_gen.corpus.items import Text
from lscd_gen.corpus.readers.columns import (
    COLUMN_NAMES_BY_ROLE,
    Columns,
    apply_attributes,
    normalise_column_name,
)
from lscd_gen.errors import InputError
from lscd_gen.schemas.text import Layout

# Texts without a known author must not count as the work of one person.
_UNKNOWN_AUTHOR_PATTERN = re.compile(r"[\W_]*(anon(ym\w*)?|unknown|unbekannt|n\W*a|none)?[\W_]*", re.I)
# A full name is preferred because a surname can be shared.
_AUTHOR_COLUMN_SUFFIXES = ("fullname", "full", "name", "", "id")
_DATE_ALIASES = ("datefrom", "dateiso", "from", "when")
"""Korp, and ParlaMint before version 3, give the start of a range."""


@dataclass(slots=True)
class FileMetadata(Text):
    """An empty text with the metadata of a file."""

    table_fields: frozenset[str] = frozenset()
    """Those of ``date``, ``source`` and ``author`` that a metadata table gives. They override the file's."""


def has_table_field(text: Text, name: str) -> bool:
    """Return True if a metadata table gives the field ``name`` of ``text``."""
    return isinstance(text, FileMetadata) and name in text.table_fields


def apply_embedded_metadata(
    text: Text, title: str = "", author: str = "", date: str = "", fallback_date: str = ""
) -> Text:
    """Apply the metadata inside a file, where no metadata table overrides it.

    Args:
        text: The text to modify and return.
        title: Its source, unless empty.
        author: Its author, unless empty.
        date: Its date, unless it has no year.
        fallback_date: Its date if it has none yet.
    """
    if title.strip() and not has_table_field(text, "source"):
        text.source = " ".join(title.split())[:200]
    if not has_table_field(text, "author"):
        set_author(text, author)
    date = date or (fallback_date if text.year is None else "")
    if date and not has_table_field(text, "date"):
        # A text that stays undated is counted in the summary.
        with suppress(InputError):
            display_date, year = parse_date(date)
            if year is not None:
                text.date, text.year = display_date, year
    return text


def set_author(text: Text, author: str) -> None:
    """Store ``author`` in the metadata of ``text``, unless it is empty or a placeholder."""
    if not _UNKNOWN_AUTHOR_PATTERN.fullmatch(author):
        text.metadata = text.metadata | {"author": " ".join(author.split())[:200]}


def apply_metadata_row(text: Text, columns: Columns, cells: Sequence[str], location: str) -> Text:
    """Apply the ``cells`` of a table row with ``columns`` at ``location`` to ``text``; return it."""
    columns.apply_metadata(text, cells, location)
    _apply_author(text, dict(zip(columns.names, cells, strict=False)), columns.layout)
    return text


def apply_file_row(text: FileMetadata, columns: Columns, cells: Sequence[str], location: str) -> None:
    """Call ``apply_metadata_row`` with these arguments, and record the fields that the row gives."""
    apply_metadata_row(text, columns, cells, location)
    values = {
        "date": text.date,
        "source": columns.get_cell(cells, "source"),
        "author": text.metadata.get("author"),
    }
    text.table_fields = frozenset(filter(values.get, values))


def apply_document_attributes(
    text: Text, attributes: Mapping[str, str], layout: Layout, location: str
) -> Text:
    """Apply a document's ``attributes`` at ``location`` to ``text``, as ``layout`` maps them; return it."""
    if not attributes.get("date") and (alias := next(filter(attributes.get, _DATE_ALIASES), None)):
        date = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", attributes[alias])
        # Korp encodes a year without a day as a range from 1 January to 31 December.
        is_whole_year = date.endswith("-01-01") and attributes.get("dateto", "").endswith("1231")
        if "year" not in attributes or not is_whole_year:
            attributes = {**attributes, "date": date[:4] if is_whole_year else date}
    apply_attributes(text, attributes, layout, location)
    _apply_author(text, attributes, layout)
    return text


def _apply_author(text: Text, values: Mapping[str, str], layout: Layout) -> None:
    names = _list_author_columns(tuple(values), layout.columns.get("author"))
    set_author(text, next((values[name] for name in names if values[name].strip("-_ ")), ""))


@lru_cache(maxsize=256)
def _list_author_columns(header: tuple[str, ...], override: str | None) -> list[str]:
    names = {normalise_column_name(name): name for name in header}
    candidates = (
        [
            role + suffix
            for role in COLUMN_NAMES_BY_ROLE["author"].split()
            for suffix in _AUTHOR_COLUMN_SUFFIXES
        ]
        if override is None
        else [normalise_column_name(override)]
    )
    return [names[candidate] for candidate in candidates if candidate and candidate in names]
