"""An index of usages that other tables reference by identifier, so none may be dropped or renamed."""

import unicodedata
from collections import Counter
from dataclasses import dataclass, field

from lscd_gen.corpus.items import Exclusion, Text, UsageRow
from lscd_gen.corpus.language import detect_language, resolve_language
from lscd_gen.corpus.periods import Periods
from lscd_gen.corpus.readers import Source, open_source
from lscd_gen.corpus.readers.columns import strip_decimal_zero
from lscd_gen.corpus.readers.dwug import SYSTEM_ID_COLUMN
from lscd_gen.corpus.readers.row_items import MALFORMED_ROW_REASON
from lscd_gen.corpus.spans import find_first_hit, get_matcher, validate_span
from lscd_gen.corpus.stream import DUPLICATE_REASON, Corpus
from lscd_gen.corpus.targets import split_tag
from lscd_gen.corpus.usage_tables import build_usage
from lscd_gen.errors import InputError
from lscd_gen.schemas.text import Concordance, Layout, Usage

type _Entries = dict[str, dict[str, int | str]]
"""Identifier → word → index into ``usages``, or an error message."""


@dataclass
class UsageIndex:
    """Usages, with lookup by identifier and word."""

    language: str
    usages: list[Usage] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    """The count of rows that are not in ``usages``, by reason."""
    _entries: _Entries = field(default_factory=dict)
    _system_entries: _Entries = field(default_factory=dict)

    def find_pair(self, first_id: str, second_id: str, word: str, location: str) -> tuple[int, int] | str:
        """Look up a pair of usages.

        Args:
            first_id: The identifier of the first usage.
            second_id: The identifier of the second usage.
            word: The lemma, which disambiguates identifiers. May be empty.
            location: The pair's file and row.

        Returns:
            Two indices into ``usages``, or an error message that includes a location.
        """
        # Identifiers are read without the ".0" that a spreadsheet appends to integers.
        ids = [name if name in self._entries else strip_decimal_zero(name) for name in (first_id, second_id)]
        if not all(map(self._entries.__contains__, ids)) and all(map(self._system_entries.__contains__, ids)):
            entries = self._system_entries
        else:
            entries = self._entries
        first, second = (_find_usage(entries, identifier, word, location) for identifier in ids)
        if isinstance(first, str):
            return first
        if isinstance(second, str):
            return second
        if self.usages[first].word != self.usages[second].word:
            return f"{location}: the two usages are of different words"
        return first, second

    def add_usage(self, row: UsageRow, usage_or_error: Usage | str) -> None:
        """Register ``usage_or_error`` under the identifiers of ``row``.

        An identifier that two different usages of a word share is ambiguous, so neither can be looked up.
        """
        entries_by_word = self._entries.setdefault(row.id, {})
        if (earlier_entry := entries_by_word.get(row.word)) is not None:
            if isinstance(earlier_entry, int) and self.usages[earlier_entry] == usage_or_error:
                self.left_out[DUPLICATE_REASON] += 1
                return
            usage_or_error = f"an earlier usage of {row.word} has the identifier {row.id!r} too"
        if isinstance(usage_or_error, str):
            entries_by_word[row.word] = f"{_get_location(row)}: {usage_or_error}"
            self.left_out[MALFORMED_ROW_REASON] += 1
        else:
            entries_by_word[row.word] = len(self.usages)
            self.usages.append(usage_or_error)
        if system_id := row.metadata.get(SYSTEM_ID_COLUMN):
            self._system_entries.setdefault(system_id, {})[row.word] = entries_by_word[row.word]

    def assign_periods(self, periods: Periods = None, group: str = "") -> Concordance:
        """Return a concordance of the usages within ``periods``. ``group`` is as in ``Layout``."""
        records = [
            usage.model_copy(update={"metadata": {group: usage.period}}) if group else usage
            for usage in self.usages
        ]
        corpus = Corpus(records, periods, self.language, Layout(group=group))
        labelled_rows = [
            (label, row) for label, row in corpus.iter_texts("Reading") if isinstance(row, UsageRow)
        ]
        labels = {(row.word, row.id): label for label, row in labelled_rows}
        usages = [
            usage.model_copy(update={"period": labels[usage.word, usage.id]})
            for usage in self.usages
            if (usage.word, usage.id) in labels
        ]
        summary = corpus.build_summary("usages")
        totals = {
            "read": summary.read + self.left_out.total(),
            "left_out": dict(self.left_out + Counter(summary.left_out)),
        }
        return Concordance(
            words=list(dict.fromkeys(usage.word for usage in usages)),
            periods=corpus.get_periods(),
            usages=usages,
            language=self.language,
            account=summary.model_copy(update=totals),
        )


def _find_usage(entries: _Entries, identifier: str, word: str, location: str) -> int | str:
    # Exported tables prefix an apostrophe to cells that a spreadsheet would evaluate as formulas.
    entries_by_word = entries.get(identifier) or entries.get(identifier.removeprefix("'"), {})
    if word in entries_by_word:
        return entries_by_word[word]
    if len(entries_by_word) > 1:
        words = " and ".join(entries_by_word)
        return f"{location}: {identifier!r} is a usage of {words}, and no lemma says which"
    return next(iter(entries_by_word.values()), f"{location}: there is no usage {identifier!r}")


def read_usage_rows(
    source: Source, layout: Layout | None = None, left_out: Counter[str] | None = None
) -> list[UsageRow]:
    """Read usages that each have an identifier and a lemma.

    Args:
        source: Paths, a data frame or records.
        layout: Columns, encoding and date format of the input.
        left_out: Receives the count of skipped rows by reason.

    Raises:
        InputError: The input has no usages, or a row lacks its identifier or lemma.
    """
    rows = []
    for item in open_source(source, layout or Layout()).iter_items():
        if isinstance(item, UsageRow) and item.id and item.word:
            rows.append(item)
        elif not isinstance(item, Exclusion):
            location = item.location or item.source
            raise InputError(
                f"{location}: each usage needs an identifier and a lemma, as in a DWUG uses.csv."
            )
        elif left_out is not None:
            left_out[item.reason] += 1
    if not rows:
        raise InputError("The input holds no usages.")
    return rows


def build_usage_index(rows: list[UsageRow], language: str | None, needs_offsets: bool = True) -> UsageIndex:
    """Index already judged usages, whatever their offsets mark.

    Args:
        rows: The usages. One without valid offsets is marked at the first form of its lemma.
        language: ISO 639 code. Detected if None.
        needs_offsets: If the lemma is not found either, True skips the row and False marks its whole context.
    """
    usage_index = UsageIndex(_resolve_row_language(rows, language))
    for row in rows:
        span, span_error = row.span, _describe_span_error(row)
        if span_error:
            span = find_first_hit(row.text, (row.lemma or split_tag(row.word)[0],), usage_index.language)
        if not (span or needs_offsets):
            row.text = row.text if row.text.strip() else row.word
            span = (0, len(row.text))
        usage_index.add_usage(row, build_usage(row, row.word, span, row.group) if span else span_error)
    return usage_index


def build_validated_usage_index(rows: list[UsageRow], language: str | None) -> UsageIndex:
    """Index ``rows`` for a model: offsets must mark the lemma. ``language`` is detected if None."""
    usage_index = UsageIndex(_resolve_row_language(rows, language))
    for row in rows:
        usage_index.add_usage(row, validate_usage(row, usage_index.language))
    return usage_index


def validate_usage(row: UsageRow, language: str) -> Usage | str:
    """Return the usage in ``row``, or an error message if its offsets miss the lemma in ``language``."""
    lemma = row.lemma or split_tag(row.word)[0]
    if not row.span:
        hits, _ = get_matcher((lemma,), language).find_hits(Text(row.text))
        if len(hits) != 1:
            return f"{lemma!r} is {len(hits)} times in the text, and no offsets mark it"
        return build_usage(row, row.word, (hits[0].start, hits[0].end), row.group)
    # A dictionary marks vowels or stress that running text leaves out, as in Arabic and Russian.
    bare_lemma = "".join(letter for letter in lemma if not unicodedata.combining(letter))
    if span := validate_span(row, lemma, language) or validate_span(row, bare_lemma, language):
        return build_usage(row, row.word, span, row.group)
    return _describe_span_error(row) or f"the offsets mark {row.text[slice(*row.span)][:40]!r}, not {lemma!r}"


def detect_word_language(rows: list[UsageRow]) -> str:
    """Return the language of the untranslated ``rows``, or an empty string if none is a translation."""
    texts = [row.text for row in rows if not _is_translation(row)]
    return detect_language(texts[:50]) if 0 < len(texts) < len(rows) else ""


def _is_translation(row: UsageRow) -> bool:
    return bool(row.lemma) and row.lemma != split_tag(row.word)[0]


def _resolve_row_language(rows: list[UsageRow], language: str | None) -> str:
    # In cross-lingual pairs the lemma is English, and the model must support the other language.
    cross_lingual_rows = list(filter(_is_translation, rows))
    rows = cross_lingual_rows or rows
    return resolve_language(language, (row.text for row in rows[:: max(1, len(rows) // 50)]))


def _describe_span_error(row: UsageRow) -> str:
    if not row.span:
        return f"{row.word!r} is not marked in the text"
    start, end = row.span
    if 0 <= start < end <= len(row.text):
        return ""
    return f"the offsets {start}:{end} are outside the {len(row.text)} characters of the text"


def _get_location(row: UsageRow) -> str:
    return row.location or f"Usage {row.id}"
