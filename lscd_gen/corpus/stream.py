"""A corpus as a re-readable stream of texts with period labels and exclusion counts."""

import functools
from collections import Counter, deque
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from lscd_gen.config import PathLike
from lscd_gen.corpus.index import IndexedText, TermSelector, open_index
from lscd_gen.corpus.items import Exclusion, Item, Text, UsageRow, compute_fingerprint
from lscd_gen.corpus.language import parse_language_code, resolve_language
from lscd_gen.corpus.language_filter import FOREIGN_REASON, is_foreign_text, select_majority_excerpts
from lscd_gen.corpus.periods import PeriodAssigner, Periods
from lscd_gen.corpus.readers import Source, list_source_paths, normalise_source, open_source
from lscd_gen.corpus.tokens import dehyphenate_text
from lscd_gen.errors import Argument, InputError
from lscd_gen.progress import track_progress
from lscd_gen.schemas.text import IngestionSummary, Layout, Period

DUPLICATE_REASON = "duplicate"
OUTSIDE_PERIODS = ""
"""The label of a dated text that is in no period."""
_PREVIEW_TEXT_COUNT, _PREVIEW_CHARACTER_COUNT = 30, 500_000
_MAX_SKIPPED_FILES = 1_000
_MAX_FINGERPRINTS = 1_000_000
"""Texts beyond this count are not checked for duplicates, but their usages are still deduplicated."""


class Corpus:
    """A corpus that can be iterated repeatedly and keeps one text in memory at a time.

    Args:
        source: Paths, a data frame or records.
        periods: Spans or a step. Defaults to the input's groups, or else to a split at the median year.
        language: ISO 639 code. By default, the majority language of the whole input.
        layout: Columns, encoding and date format of the input.
        cache: The cache directory, which holds the index of a large input.

    Raises:
        InputError: An argument is invalid, or the input has no text.
    """

    def __init__(
        self,
        source: Source,
        periods: Periods = None,
        language: str | None = None,
        layout: Layout | None = None,
        cache: PathLike | None = None,
    ) -> None:
        layout = layout or Layout()
        self._period_assigner = PeriodAssigner(periods, is_grouped=bool(layout.group))
        source = normalise_source(source)
        # Opening a directory inspects every file, which an index makes unnecessary.
        open_input = self._open_input = functools.cache(lambda: open_source(source, layout))
        self._read_items: Callable[[], Iterator[Item]] = lambda: map(
            _normalise_item, open_input().iter_items()
        )
        language = parse_language_code(language) if language else None
        paths = list_source_paths(source)
        self._index = open_index(paths, layout, language, self._read_items, cache) if paths else None
        self._exclusion_counts: Counter[str] = Counter()
        self._skipped_files: dict[str, str] = {}
        self._is_labelled = False
        self._labels: list[str | None] = []
        """The period label of each item, or None if the item is excluded."""
        preview = self._read_preview()
        if not preview:
            raise InputError("The input holds no text.")
        self.is_usage_list = isinstance(preview[0], UsageRow)
        needs_median = self._period_assigner.is_unspecified and not any(text.group for text in preview)
        years: list[int] = []

        def scan_texts() -> Iterator[str]:
            for text in self._iter_texts():
                if needs_median and text.year is not None:
                    years.append(text.year)
                yield text.text

        # One pass finds both the language and the median year.
        texts = scan_texts()
        if self._index:
            self.language = self._index.language
        else:
            self.language = resolve_language(language, () if language else select_majority_excerpts(texts))
        self._default_group = ""
        if needs_median:
            deque(texts, maxlen=0)
            self._period_assigner.split_at_median(years)
            self._default_group = "all" if self.is_usage_list and not years else ""

    @property
    def word_list(self) -> Path | None:
        """The file of target words that is distributed with the input, if any."""
        return self._open_input().word_list

    def iter_texts(
        self,
        description: str,
        text_indices: Container[int] | None = None,
        on_outside_text: Callable[[Text], None] | None = None,
    ) -> Iterator[tuple[str, Text]]:
        """Yield the period label and text of each included item.

        Args:
            description: The label of the progress bar.
            text_indices: Indices into this stream to yield. Defaults to all.
            on_outside_text: Receives each dated text outside the periods, which a later text may reprint.
        """
        text_index = 0
        for label, entry in self.iter_entries(description):
            if label != OUTSIDE_PERIODS:
                if text_indices is None or text_index in text_indices:
                    yield label, self.load_text(entry)
                text_index += 1
            elif on_outside_text:
                on_outside_text(self.load_text(entry))

    def iter_entries(
        self, description: str, select_terms: TermSelector | None = None
    ) -> Iterator[tuple[str, Text]]:
        """Yield the label and entry of each text that is included or ``OUTSIDE_PERIODS``.

        An entry is an ``IndexedText`` if the corpus has an index. Pass it to ``load_text`` for its content.

        Args:
            description: The label of the progress bar.
            select_terms: Selects the terms whose positions an ``IndexedText`` has.
        """
        items = self._iter_items(select_terms)
        if self._is_labelled:
            labelled_items: Iterable[tuple[str | None, Item]] = zip(self._labels, items, strict=False)
            total: int | None = len(self._labels)
        else:
            labelled_items = self._label_items(items)
            total = self._index.item_count if self._index else self._open_input().estimated_size
        for label, item in track_progress(labelled_items, description, total, " texts"):
            if label is not None and isinstance(item, Text):
                yield label, item

    def load_text(self, entry: Text) -> Text:
        """Return the dehyphenated text of an ``entry`` from ``iter_entries``."""
        if self._index and isinstance(entry, IndexedText):
            return self._index.load_text(entry)
        if entry.tokens is None and not self.is_usage_list:
            return replace(entry, text=dehyphenate_text(entry.text, self.language))
        return entry

    def record_exclusion(self, reason: str) -> None:
        """Count one item as excluded for ``reason``."""
        self._exclusion_counts[reason] += 1

    def get_periods(self) -> list[Period]:
        """Return the periods in order. Requires one complete pass of ``iter_texts``.

        Raises:
            InputError: A requested period has no text in the corpus's language.
        """
        try:
            return self._period_assigner.get_periods()
        except InputError as error:
            if not (foreign_count := self._exclusion_counts[FOREIGN_REASON]):
                raise
            cause = f"Texts that are not in the language {self.language!r} are left out: {foreign_count:,}."
            raise InputError(
                t"{cause} {error}" if any(self._labels) else cause,
                t"To analyse those texts, set {Argument('language')} to their language.",
            ) from None

    def build_summary(self, unit: str, left_out_usages: Mapping[str, int] | None = None) -> IngestionSummary:
        """Return the counts of read, used and excluded items in ``unit``, and the ``left_out_usages``."""
        item_count = len(self._labels)
        return IngestionSummary(
            unit=unit,
            read=item_count,
            used=item_count - self._exclusion_counts.total(),
            left_out=dict(self._exclusion_counts),
            skipped_files=self._skipped_files,
            left_out_usages=dict(left_out_usages or {}),
            language=self.language,
        )

    def _iter_items(self, select_terms: TermSelector | None = None) -> Iterator[Item]:
        return self._index.iter_entries(select_terms) if self._index else self._read_items()

    def _iter_texts(self) -> Iterator[Text]:
        return (item for item in self._iter_items() if isinstance(item, Text))

    def _read_preview(self) -> list[Text]:
        """Return enough initial texts to detect the input type and its groups."""
        preview, length = [], 0
        for text in self._iter_texts():
            preview.append(text)
            length += text.entry.length if isinstance(text, IndexedText) else len(text.text)
            if len(preview) == _PREVIEW_TEXT_COUNT or length > _PREVIEW_CHARACTER_COUNT:
                break
        return preview

    def _label_items(self, items: Iterable[Item]) -> Iterator[tuple[str | None, Item]]:
        first_years: dict[int, int] = {}
        for item in items:
            label = None
            if isinstance(item, Exclusion):
                self.record_exclusion(item.reason)
                if item.source and len(self._skipped_files) < _MAX_SKIPPED_FILES:
                    self._skipped_files[item.source] = item.reason
            elif isinstance(item, UsageRow) != self.is_usage_list:
                raise InputError(
                    f"The input mixes running text and lists of usages ({item.location or item.source}).",
                    "Pass only one type.",
                )
            elif self._is_foreign(item):
                self.record_exclusion(FOREIGN_REASON)
            else:
                label = self._label_text(item, first_years)
            self._labels.append(label)
            yield label, item
        self._is_labelled = True

    def _is_foreign(self, text: Text) -> bool:
        if isinstance(text, IndexedText):
            return text.entry.is_foreign
        return not (isinstance(text, UsageRow) and text.curated) and is_foreign_text(text.text, self.language)

    def _label_text(self, text: Text, first_years: dict[int, int]) -> str | None:
        text.group = text.group or self._default_group
        label = self._period_assigner.assign_period(text)
        if label is None:
            self.record_exclusion(self._period_assigner.get_exclusion_reason(text))
            return None if text.year is None else OUTSIDE_PERIODS
        if not self.is_usage_list:
            key = text.entry.fingerprint if isinstance(text, IndexedText) else compute_fingerprint(text.text)
            year = text.year or 0
            first_year = first_years.get(key)
            if first_year is not None:
                self.record_exclusion(DUPLICATE_REASON)
                # An original that is read after its reprint is still searched, and takes precedence.
                if first_year <= year:
                    return None
            if len(first_years) < _MAX_FINGERPRINTS:
                first_years[key] = year
        return label


def _normalise_item(item: Item) -> Item:
    if isinstance(item, Text) and (not item.text or item.text.isspace()):
        return Exclusion("empty")
    return _derive_author(_replace_surrogates(item))


def _derive_author(item: Item) -> Item:
    if isinstance(item, Text) and not item.author:
        values = (value for name, value in item.metadata.items() if name.lower() == "author")
        item.author = " ".join(next(values, "").split())
    return item


def _replace_surrogates(item: Item) -> Item:
    """Replace lone surrogates (from JSON or file names), which cannot be saved. Offsets are preserved."""

    def sanitise_string(text: str) -> str:
        return text if text.isascii() else text.encode(errors="replace").decode()

    if isinstance(item, Exclusion):
        return item._replace(source=sanitise_string(item.source))
    if isinstance(item, Text):
        names = ("text", "document", "date", "group", "source", "author")
        for name in (*names, "id", "word", "lemma") if isinstance(item, UsageRow) else names:
            if not (value := getattr(item, name)).isascii():
                setattr(item, name, sanitise_string(value))
        if not "".join([*item.metadata, *item.metadata.values()]).isascii():
            item.metadata = {
                sanitise_string(name): sanitise_string(value) for name, value in item.metadata.items()
            }
    return item
