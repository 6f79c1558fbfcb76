"""Conversion of one table row to running text or a usage."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from lscd_gen.corpus.dates import find_year, format_year
from lscd_gen.corpus.items import Exclusion, Text, UsageRow, compute_fingerprint
from lscd_gen.corpus.readers.columns import Columns, parse_span, strip_decimal_zero
from lscd_gen.corpus.readers.contexts import Span, align_context, extract_marked_word, join_concordance_line
from lscd_gen.corpus.readers.document_metadata import apply_metadata_row
from lscd_gen.corpus.readers.posts import clean_post_cell, clean_post_text
from lscd_gen.corpus.targets import normalise_pos_tag
from lscd_gen.errors import InputError

MALFORMED_ROW_REASON = "malformed rows"

_MISSING_OFFSETS_PATTERN = re.compile(r"(?:[\s:?–-]|nan|n/?a|null|none)*", re.I)
_TITLE_COLUMN_NAMES = ("book", "booktitle", "work", "worktitle", "title", "titel", "titre", "título")


def build_item(columns: Columns, cells: Sequence[str], location: str, default_source: str) -> Text:
    """Convert a row to an item.

    Args:
        columns: The table's columns.
        cells: The row's values.
        location: The file and row, for error messages.
        default_source: The source of a row that specifies none.

    Returns:
        A ``UsageRow`` if the columns name or mark a word, otherwise running text.

    Raises:
        InputError: The date or the offsets are malformed.
    """
    if columns.is_post_table:
        cells = [clean_post_cell(cell) for cell in cells]
    if columns.roles.keys() & {"word", "hit", "offsets", "start"}:
        return build_usage_row(columns, cells, location, default_source)
    text = cells[columns.roles["text"]].replace("\r\n", "\n")
    if columns.is_post_table:
        # A Reddit submission often has only its title.
        title = columns.get_named_cell(cells, ("title",)) if "selftext" in columns.indices else ""
        text = clean_post_text(f"{title}\n\n{text}".strip())
    document, row_id = (strip_decimal_zero(columns.get_cell(cells, role)) for role in ("document", "id"))
    item = Text(text, source=document or row_id or default_source, location=location)
    apply_metadata_row(item, columns, cells, location)
    item.document = (
        document or _build_work_name(item, columns, cells) or row_id or f"{compute_fingerprint(text):016x}"
    )
    return item


def build_usage_row(columns: Columns, cells: Sequence[str], location: str, default_source: str) -> UsageRow:
    """Convert a row to a usage. The parameters are those of ``build_item``."""
    document, row_id = (strip_decimal_zero(columns.get_cell(cells, role)) for role in ("document", "id"))
    text, span = _extract_context(columns, cells, location)
    row = UsageRow(
        text,
        source=document or default_source,
        location=location,
        id=row_id,
        word=columns.get_cell(cells, "word"),
        lemma=columns.get_cell(cells, "lemma"),
        pos=normalise_pos_tag(columns.get_cell(cells, "pos")),
        span=span,
        curated=columns.is_shared_task,
    )
    apply_metadata_row(row, columns, cells, location)
    row.document = document or _build_work_name(row, columns, cells)
    if "hit" in columns.roles:
        reference = columns.get_cell(cells, "source")
        row.document = row.document or reference
        years = (find_year(re.sub(r"#\d+", "", name)) for name in (reference, document))
        if not columns.date_indices and (year := next(filter(None, years), None)):
            row.date, row.year = format_year(year), year
    return row


def salvage_usage_row(
    columns: Columns, cells: Sequence[str], location: str
) -> tuple[UsageRow, InputError | None]:
    """Convert a row that other rows refer to, even if its date or offsets are malformed.

    The parameters are those of ``build_item``.

    Returns:
        The usage, and the error in its offsets if any; its span is then empty. A malformed date is omitted.
    """
    span_error = None
    try:
        _parse_offsets(columns, cells, location)
    except InputError as error:
        span_error = error
        roles = {
            role: index for role, index in columns.roles.items() if role not in ("offsets", "start", "end")
        }
        columns = replace(columns, roles=roles)
    try:
        row = build_usage_row(columns, cells, location, "")
    except InputError:
        row = build_usage_row(replace(columns, date_indices=()), cells, location, "")
        if not row.group:
            _log_warning_once(f"Unreadable dates in {location.rpartition(', row')[0]} are omitted.")
    if span_error:
        row.span = (0, 0)
    return row, span_error


def exclude_malformed_row(error: object, is_first: bool) -> Exclusion:
    """Return the exclusion for a row with ``error``. If ``is_first`` in its input, log it as a warning."""
    if is_first:
        _log_warning_once(f"Skipping malformed rows. The first is {error}")
    return Exclusion(MALFORMED_ROW_REASON)


@lru_cache(maxsize=64)
def _log_warning_once(message: str) -> None:
    """Log ``message``. The cache suppresses repeats, since a corpus is read in several passes."""
    logging.getLogger(__name__).warning(message)


def _build_work_name(item: Text, columns: Columns, cells: Sequence[str]) -> str:
    """Return the document name that rows with the same title, author and date share, if there is a title."""
    title = "" if "document" in columns.layout.columns else columns.get_named_cell(cells, _TITLE_COLUMN_NAMES)
    if not any(map(str.isalnum, title)) or title.lower() in ("na", "n/a", "untitled", "unknown"):
        return ""
    return ", ".join(filter(None, (item.metadata.get("author"), title, item.date or item.group)))


def _extract_context(columns: Columns, cells: Sequence[str], location: str) -> tuple[str, Span | None]:
    if "hit" in columns.roles:
        left, hit, right = (columns.get_cell(cells, role) for role in ("left", "hit", "right"))
        return join_concordance_line(left, hit, right, bool(columns.roles.keys() & {"left", "right"}))
    text, span = cells[columns.roles["text"]], _parse_offsets(columns, cells, location)
    if span:
        return align_context(text, span, columns.get_cell(cells, "word"))
    return extract_marked_word(clean_post_text(text) if columns.is_post_table else text)


def _parse_offsets(columns: Columns, cells: Sequence[str], location: str) -> Span | None:
    span_text = columns.get_cell(cells, "offsets") or " ".join(
        strip_decimal_zero(columns.get_cell(cells, role)) for role in ("start", "end")
    )
    return None if _MISSING_OFFSETS_PATTERN.fullmatch(span_text) else parse_span(span_text, location)
