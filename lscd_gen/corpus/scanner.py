"""The part of a search that is independent for each text, and can therefore run in worker processes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from lscd_gen.corpus.hit_table import NO_PERIOD, HitTable, normalise_form
from lscd_gen.corpus.index.segments import LEMMA_PREFIX, TOKEN_FORM_PREFIX
from lscd_gen.corpus.items import Text
from lscd_gen.corpus.matcher import WordMatcher
from lscd_gen.corpus.parallel import map_tasks
from lscd_gen.corpus.targets import Target
from lscd_gen.errors import InputError
from lscd_gen.schemas.arrays import Mask

_TERMS_PER_TASK = 10_000


class ScanTask(NamedTuple):
    """A text to search."""

    text: Text
    positions: Sequence[int] | None
    """The candidates that an index found, or None to search the whole text and count its tokens."""
    label: str
    period: int
    text_index: int
    is_quotable: bool


class ScanResult(NamedTuple):
    """What a batch of tasks contains. Only ``table`` covers texts outside the periods."""

    table: HitTable
    token_counts: Counter[str]
    """By period label."""
    near_misses: Counter[tuple[str, str]]
    """By word and form."""
    matched_positions: list[int]
    """The positions in the batch of the tasks with hits."""


@dataclass(frozen=True)
class TextScanner:
    """Finds ``targets`` in texts in ``language``."""

    targets: tuple[Target, ...]
    language: str

    @cached_property
    def matcher(self) -> WordMatcher:
        return WordMatcher(self.targets, self.language)

    def __reduce__(self) -> tuple[Any, ...]:
        return _get_worker_scanner, (self.targets, self.language)

    def select_terms(self, terms: list[str]) -> Mask:
        """Mark those of an index's ``terms`` that can start a hit or a near miss."""
        batches = (terms[start : start + _TERMS_PER_TASK] for start in range(0, len(terms), _TERMS_PER_TASK))
        return np.fromiter(
            chain.from_iterable(flags for _, flags in map_tasks(self._test_terms, batches)), bool
        )

    def scan_texts(self, tasks: list[ScanTask]) -> ScanResult:
        """Search the texts of ``tasks``.

        Raises:
            InputError: A target has a part of speech, and a text in the periods is untagged.
        """
        result = ScanResult(HitTable(self.language), Counter(), Counter(), [])
        for position, (text, positions, label, period, text_index, is_quotable) in enumerate(tasks):
            try:
                hits, near_misses, token_count = self.matcher.search(text, positions)
            except InputError:
                # A text outside the periods need not have the tags that a target requires.
                if period == NO_PERIOD:
                    continue
                raise
            if hits:
                spans = ((target.name, start, end) for target, start, end in hits)
                result.table.add_hits(text, period, spans, text_index, is_quotable)
            if period == NO_PERIOD:
                continue
            if positions is None:
                result.token_counts[label] += token_count
            for target, start, end in near_misses:
                result.near_misses[target.name, normalise_form(text.text[start:end])] += 1
            if hits:
                result.matched_positions.append(position)
        return result

    def _test_terms(self, terms: list[str]) -> list[bool]:
        may_start_hit, may_start_tagged_hit = self.matcher.may_start_hit, self.matcher.may_start_tagged_hit

        def test_tagged_term(term: str) -> bool:
            if term.startswith(LEMMA_PREFIX):
                return may_start_tagged_hit(term.removeprefix(LEMMA_PREFIX))
            return may_start_tagged_hit("", term.removeprefix(TOKEN_FORM_PREFIX))

        return [test_tagged_term(term) if term[0] == " " else may_start_hit(term) for term in terms]


@lru_cache(maxsize=1)
def _get_worker_scanner(targets: tuple[Target, ...], language: str) -> TextScanner:
    """Return one scanner for all of a worker's tasks, so that its matcher analyses each form once."""
    return TextScanner(targets, language)
