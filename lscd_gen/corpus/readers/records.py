"""In-memory input: data frames, mappings, and ``Document`` and ``Usage`` records."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Protocol

from lscd_gen.corpus.dates import format_year, parse_date
from lscd_gen.corpus.items import Item, Text, UsageRow
from lscd_gen.corpus.readers.tables import iter_table_items, parse_mappings
from lscd_gen.errors import InputError
from lscd_gen.schemas.text import Document, Layout, Usage


class DataFrame(Protocol):
    """A pandas, Polars or Arrow table."""

    @property
    def columns(self) -> Any: ...


def iter_frame_rows(frame: Any) -> Iterable[Mapping[str, Any]]:
    """Return the rows of ``frame`` as mappings. A named pandas index becomes a column."""
    if hasattr(frame, "itertuples"):
        frame = frame.reset_index() if frame.index.name and frame.index.name not in frame.columns else frame
        return (dict(zip(frame.columns, row, strict=True)) for row in frame.itertuples(index=False))
    rows: Iterable[Mapping[str, Any]] = frame.to_dicts() if hasattr(frame, "to_dicts") else frame.to_pylist()
    return rows


def read_mappings(rows: Iterable[Mapping[str, Any]], table_name: str, layout: Layout) -> Iterator[Item]:
    """Convert ``rows`` to items with ``layout``. ``table_name`` appears in error messages."""
    return iter_table_items(parse_mappings(enumerate(rows, 1), table_name, layout), table_name, Text(""))


def convert_record(record: Document | Usage, layout: Layout) -> Text:
    """Return ``record`` as an item, using the date format and group in ``layout``."""
    if isinstance(record, Document):
        text = Text(record.text, record.id)
    else:
        text = UsageRow(
            record.context,
            record.document,
            group=record.period,
            id=record.id,
            word=record.word,
            lemma=record.lemma,
            pos=record.pos,
            span=(record.start, record.end),
            curated=True,
            author=record.author,
        )
    text.date, text.year = record.date or (format_year(record.year) if record.year else ""), record.year
    if record.year is None:
        try:
            text.date, text.year = parse_date(record.date, layout.date_format)
        except InputError as error:
            raise InputError(t"{record.id}: {error}") from None
    text.source, text.metadata = record.source or text.document, record.metadata
    if layout.group:
        text.group = record.metadata.get(layout.group, "")
    return text
