"""Corpus counts from Google Books n-gram files.

A line of the 2009 and 2012 releases is ``ngram TAB year TAB matches``, then one or two further counts. A line
of the 2020 release is the n-gram, then ``TAB year,matches,volumes`` for each year.
"""

import os
import re
from array import array
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import batched, combinations
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any
from weakref import finalize

import numpy as np
from scipy import sparse

from lscd_gen.corpus.files import open_file, read_lines
from lscd_gen.corpus.items import Text
from lscd_gen.corpus.language import fold_word
from lscd_gen.corpus.periods import PeriodAssigner, Periods
from lscd_gen.errors import Argument, InputError
from lscd_gen.progress import track_progress
from lscd_gen.schemas.arrays import Integers, Mask
from lscd_gen.schemas.text import Period
from lscd_gen.scoring.corpus_counts import (
    UNCOUNTED_ROW,
    CorpusCounts,
    CountedVocabulary,
    count_pairs,
    select_vocabulary,
)

type NgramRecord = tuple[list[str], list[tuple[int, int]]]
"""An n-gram's tokens, and its (year, matches) pairs."""

_LINE_PATTERN = re.compile(
    r"[^\t ]+(?: [^\t ]+){0,4}(?:\t\d{4}(?:\t\d{1,15}){2,3}|(?:\t\d{4},\d{1,15},\d{1,15})+)", re.ASCII
)
# An n-gram with a part-of-speech tag or a placeholder repeats the counts of untagged n-grams.
_TAG_PATTERN = re.compile(r"_(?:NOUN|VERB|ADJ|ADV|PRON|DET|ADP|NUM|CONJ|PRT|X|\.|START|END|ROOT)_?(?: |$)")
_AUXILIARY_FILE_PATTERN = re.compile(r"^\.|total_?counts|readme|licen[cs]e", re.I)
_MAX_TRACKED_WORDS = 1_000_000
"""Beyond this count, the rarer half of the words is dropped while the vocabulary is selected."""
_LINES_PER_CHUNK = 5_000
_MAX_LINE_BYTES = 100_000


def find_ngram_files(source: object) -> list[Path]:
    """Return the files of ``source`` if it is one or more paths of n-gram files or their directories.

    Any other ``source`` yields an empty list.
    """
    parts: Sequence[Any] = source if isinstance(source, list | tuple) else [source]
    if not all(isinstance(part, str | os.PathLike) for part in parts):
        return []
    paths = [Path(part).expanduser() for part in parts]
    files = [
        file
        for path in paths
        for file in (sorted(path.glob("*")) if path.is_dir() else [path])
        if not _AUXILIARY_FILE_PATTERN.search(file.name)
    ]
    return list(dict.fromkeys(files)) if all(map(_is_ngram_file, files)) else []


def count_ngrams(
    paths: Sequence[Path], periods: Periods, spellings: Mapping[str, Sequence[str]], needs_cooccurrences: bool
) -> tuple[CorpusCounts, list[Period]]:
    """Count case-folded word forms: frequencies in the shortest n-grams, co-occurrences in the longest.

    Args:
        paths: The n-gram files.
        periods: Spans of years or a step. Defaults to a split at the median year.
        spellings: The spellings of each target.
        needs_cooccurrences: Whether co-occurrences will be requested.

    Returns:
        The counts, in which each year is a document, and the periods.

    Raises:
        InputError: A line is malformed, a period is empty, or 1-grams must supply co-occurrences.
    """
    assigner = PeriodAssigner(periods)
    target_forms = {name: list(map(fold_word, forms)) for name, forms in spellings.items()}
    required_forms = {form for forms in target_forms.values() for form in forms}
    totals, all_years, orders = _scan_files(paths, required_forms)
    if not orders:
        raise InputError(f"{paths[0]} has no n-gram without a part-of-speech tag.")
    if needs_cooccurrences and max(orders) == 1:
        raise InputError(
            f"{paths[0]} has only 1-grams, which contain no co-occurrences.",
            t"Pass {Argument('method', 'frequency')}, or use 5-gram files.",
        )
    if assigner.is_unspecified:
        assigner.split_at_median(all_years)
    labels = {year: assigner.assign_period(Text("", year=year)) for year in sorted(all_years)}
    resolved_periods = assigner.get_periods()
    index_by_label = {period.label: index for index, period in enumerate(resolved_periods)}
    period_by_year = {year: index_by_label[label] for year, label in labels.items() if label}
    document_by_year = {year: index for index, year in enumerate(period_by_year)}

    id_by_word = {word: index for index, word in enumerate(totals)}
    target_ids = {
        name: [id_by_word[form] for form in forms if form in id_by_word]
        for name, forms in target_forms.items()
    }
    vocabulary, word_rows = select_vocabulary(
        list(totals), np.array(list(totals.values()), float), target_ids
    )
    row_by_word = dict(zip(totals, word_rows.tolist(), strict=True))
    counts = np.zeros((len(document_by_year), len(vocabulary.words) + 1))
    pair_store = _NgramStore(vocabulary)
    for records in batched(_iter_records(paths, "Counting"), _LINES_PER_CHUNK, strict=False):
        tables = {
            order: _encode_records(records, order, row_by_word, document_by_year)
            for order in {min(orders), max(orders)}
        }
        documents, matches, *word_columns = tables[min(orders)].T
        for rows in word_columns:
            # UNCOUNTED_ROW selects the extra last column, which only adds to the document sizes.
            np.add.at(counts, (documents, rows), matches)
        if needs_cooccurrences:
            pair_store.append_table(tables[max(orders)])
    corpus = CorpusCounts(
        vocabulary,
        sparse.csr_array(counts[:, :-1]),
        counts.sum(1),
        np.array(list(period_by_year.values())),
        len(resolved_periods),
        pair_store.iter_pair_counts,
    )
    return corpus, resolved_periods


class _NgramStore:
    """Encoded n-grams in a temporary file, so that no period needs the input to be parsed again."""

    def __init__(self, vocabulary: CountedVocabulary) -> None:
        self._vocabulary = vocabulary
        self._file = TemporaryFile()  # noqa: SIM115
        self._offsets: list[int] = []
        finalize(self, self._file.close)

    def append_table(self, table: Integers) -> None:
        self._offsets.append(self._file.seek(0, os.SEEK_END))
        np.save(self._file, table)

    def iter_pair_counts(self, is_selected: Mask) -> Iterator[sparse.csr_array]:
        for offset in self._offsets:
            self._file.seek(offset)
            table = np.load(self._file)
            _, matches, *word_columns = table[is_selected[table[:, 0]]].T
            first, second = np.hstack(list(combinations(word_columns, 2)))
            yield count_pairs(first, second, np.resize(matches, len(first)), self._vocabulary)


def _is_ngram_file(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        with open_file(path) as file:
            line = file.readline(_MAX_LINE_BYTES).decode(errors="replace")
    except InputError:  # The corpus readers report an unreadable file.
        return False
    return bool(_LINE_PATTERN.fullmatch(line.rstrip("\r\n")))


def _iter_records(paths: Sequence[Path], task: str) -> Iterator[NgramRecord]:
    for path in paths:
        for line_number, raw_line in enumerate(track_progress(read_lines(path), task, unit=" lines"), 1):
            if not (line := raw_line.rstrip("\r\n")):
                continue
            if not _LINE_PATTERN.fullmatch(line):
                raise InputError(f"{path}, line {line_number} is not an n-gram with counts: {line[:60]!r}.")
            ngram, *cells = line.split("\t")
            if not _TAG_PATTERN.search(ngram):
                entries = [cell.split(",") for cell in cells] if "," in cells[0] else [cells]
                yield fold_word(ngram).split(" "), [(int(entry[0]), int(entry[1])) for entry in entries]


def _scan_files(paths: Sequence[Path], required_forms: set[str]) -> tuple[Counter[str], set[int], set[int]]:
    """Return the approximate totals of the frequent and required words, the years, and the n-gram orders."""
    totals: Counter[str] = Counter()
    years: set[int] = set()
    orders: set[int] = set()
    for tokens, entries in _iter_records(paths, "Reading"):
        orders.add(len(tokens))
        years.update(year for year, _ in entries)
        match_count = sum(matches for _, matches in entries)
        for token in tokens:
            if token in required_forms or any(map(str.isalpha, token)):
                totals[token] += match_count
        if len(totals) > _MAX_TRACKED_WORDS + len(required_forms):
            required_totals = {form: totals[form] for form in required_forms if form in totals}
            totals = Counter(dict(totals.most_common(_MAX_TRACKED_WORDS // 2)) | required_totals)
    return totals, years, orders


def _encode_records(
    records: Sequence[NgramRecord], order: int, row_by_word: dict[str, int], document_by_year: dict[int, int]
) -> Integers:
    """Return a row of document, matches and word rows for each year of each n-gram of length ``order``."""
    cells = array("q")
    for tokens, entries in records:
        if len(tokens) == order:
            rows = [row_by_word.get(token, UNCOUNTED_ROW) for token in tokens]
            for year, matches in entries:
                if year in document_by_year:
                    cells.extend((document_by_year[year], matches, *rows))
    return np.asarray(cells).reshape(-1, order + 2)
