"""Classification of hits as independent evidence of a word, or as duplicates, names or foreign text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO

import numpy as np
from numpy.typing import NDArray

from lscd_gen.corpus.formulas import find_formula_hits
from lscd_gen.corpus.hit_table import NO_PERIOD, RECORD_DTYPE, UNKNOWN_CASE_STYLE, HitTable
from lscd_gen.corpus.items import Text
from lscd_gen.corpus.language_filter import FOREIGN_REASON, is_foreign_passage
from lscd_gen.corpus.names import NOUN_CAPITALISING_LANGUAGES, NameCue, NameRecogniser
from lscd_gen.corpus.near_duplicates import group_near_duplicates
from lscd_gen.corpus.parallel import map_tasks
from lscd_gen.corpus.passages import PassageList
from lscd_gen.corpus.stream import DUPLICATE_REASON
from lscd_gen.corpus.targets import Target
from lscd_gen.schemas.arrays import Mask

NAME_SAMPLE_SIZE = 5
"""The usages in names that are quoted per word and period."""
MAX_COMMON_SHARE_OF_NAME, MAX_COMMON_HITS_OF_NAME = 0.1, 10
"""A word is a name itself if its hits as a common word are below both limits."""
_MAX_SPOOLED_BYTES = 32_000_000


class HitStatus(IntEnum):
    """The classification of a hit. Only the first two are sampled and counted as occurrences."""

    USABLE = 0
    FORMULA = 1
    NAME = 2
    DUPLICATE = 3
    FOREIGN = 4
    OUTSIDE_PERIODS = 5


EXCLUSION_REASONS = {
    HitStatus.NAME: "in names",
    HitStatus.DUPLICATE: DUPLICATE_REASON,
    HitStatus.FOREIGN: FOREIGN_REASON,
}


class HitClassifier:
    """Collects hits in ``language``, then classifies them word by word. Use ``open_hit_classifier``."""

    def __init__(self, language: str, passage_file: IO[bytes]) -> None:
        self._language, self._passage_file = language, passage_file
        self._names = NameRecogniser(language)
        self._records: dict[str, bytearray] = defaultdict(bytearray)
        self._passage_extents: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self._period_indices: dict[str | None, int] = {None: NO_PERIOD}
        self.forms: dict[str, dict[int, str]] = defaultdict(dict)
        """Word → the hash in a record → the form."""

    def get_period_index(self, label: str | None) -> int:
        """Return the index of the period ``label`` in hit records. None is outside the periods."""
        return self._period_indices.setdefault(label, len(self._period_indices))

    def needs_texts(self, period: int) -> bool:
        """Return whether ``observe_text`` still counts texts of ``period``."""
        return self._names.needs_texts(period)

    def observe_text(self, text: Text, period: int) -> None:
        """Count ``text`` towards the capitalisation habits of ``period``, with or without hits."""
        self._names.observe_text(text.text, period)

    def add_table(self, table: HitTable) -> None:
        """Append the hits in ``table``. Call before ``classify_hits``."""
        for word, records in table.records.items():
            self._records[word] += records
            self.forms[word] |= table.forms[word]
            offset = self._passage_file.tell()
            self._passage_extents[word].append((offset, self._passage_file.write(table.passages[word])))

    def get_records(self, word: str) -> NDArray[np.void]:
        """Return the hits of ``word`` in the order added, with the fields of ``RECORD_DTYPE``."""
        return np.frombuffer(self._records[word], RECORD_DTYPE)

    def classify_hits(
        self, targets: Sequence[Target], may_be_names: bool = True
    ) -> dict[str, NDArray[np.uint8]]:
        """Return, by the name of each of ``targets``, the ``HitStatus`` of its hits in the order added.

        If ``may_be_names``, the names of a target that is capitalised or nearly always a name are usable.
        """
        tasks = ((self.get_records(target.name), self._read_passages(target.name)) for target in targets)
        results = map_tasks(partial(_classify_passages, self._language), tasks)
        statuses_by_word = {}
        for target, ((records, _), statuses) in zip(targets, results, strict=True):
            indices = np.flatnonzero(statuses <= HitStatus.FORMULA)
            is_name = self._find_names(records[indices])
            if not (may_be_names and self._is_name_target(target, records["cue"][indices], is_name)):
                statuses[indices[is_name]] = HitStatus.NAME
            statuses_by_word[target.name] = statuses
        return statuses_by_word

    def _read_passages(self, word: str) -> bytes:
        parts = []
        for offset, size in self._passage_extents[word]:
            self._passage_file.seek(offset)
            parts.append(self._passage_file.read(size))
        return b"".join(parts)

    def _find_names(self, records: NDArray[np.void]) -> Mask:
        period_styles = np.array(list(map(self._names.capitalises_nouns, range(len(self._period_indices)))))
        styles = records["capitalises_nouns"]
        capitalises_nouns = np.where(styles == UNKNOWN_CASE_STYLE, period_styles[records["period"]], styles)
        return self._names.find_names(
            records["cue"], records["period"], records["document"], capitalises_nouns == 0
        )

    def _is_name_target(self, target: Target, cues: NDArray[np.int64], is_name: Mask) -> bool:
        if self._language in NOUN_CAPITALISING_LANGUAGES:
            is_common = ~is_name
        elif target.spellings[0][0].isupper():
            return True
        else:
            is_common = ~is_name & ((cues == NameCue.COMMON) | (cues >= NameCue.AFTER_DETERMINER))
        max_count = min(MAX_COMMON_HITS_OF_NAME, MAX_COMMON_SHARE_OF_NAME * len(cues))
        return target.pos == "name" or bool(is_common.sum() < max_count and 2 * is_name.sum() > len(cues))


@contextmanager
def open_hit_classifier(language: str) -> Iterator[HitClassifier]:
    """Yield a classifier for ``language`` whose passages are in a temporary file until the block ends."""
    with SpooledTemporaryFile(_MAX_SPOOLED_BYTES) as file:
        yield HitClassifier(language, file)


def _classify_passages(language: str, hits: tuple[NDArray[np.void], bytes]) -> NDArray[np.uint8]:
    """Return the status, apart from names, of one word's ``hits``: their records and serialised passages."""
    records, passages = hits[0], PassageList(hits[1])
    is_outside = records["period"] == NO_PERIOD
    statuses: NDArray[np.uint8] = np.full(len(records), HitStatus.DUPLICATE, np.uint8)
    statuses[is_outside] = HitStatus.OUTSIDE_PERIODS
    # The earliest hit in each group of copies is the original.
    indices = np.lexsort((records["key"], records["document"], is_outside, records["year"]))
    indices = indices[np.sort(np.unique(records["key"][indices], return_index=True)[1])]
    indices = indices[np.unique(group_near_duplicates(passages, indices.tolist(), language))]
    indices = indices[~is_outside[indices]]
    is_formula = records["is_heading"] == 1
    is_formula[list(find_formula_hits(passages, records["document"].tolist()))] = True
    statuses[indices] = np.where(is_formula[indices], HitStatus.FORMULA, HitStatus.USABLE)
    is_foreign = (is_foreign_passage(words, language) for words in passages.iter_words(indices.tolist()))
    statuses[indices[np.fromiter(is_foreign, bool)]] = HitStatus.FOREIGN
    return statuses
