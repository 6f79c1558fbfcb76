"""Search of running text: index and sample the hits, then extract contexts for the sampled ones."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from lscd_gen.corpus.evidence import (
    EXCLUSION_REASONS,
    NAME_SAMPLE_SIZE,
    HitClassifier,
    HitStatus,
    open_hit_classifier,
)
from lscd_gen.corpus.hit_table import NO_PERIOD
from lscd_gen.corpus.index import IndexedText
from lscd_gen.corpus.items import Text
from lscd_gen.corpus.parallel import batch_by_size, map_tasks
from lscd_gen.corpus.quotations import extract_quotation
from lscd_gen.corpus.sampling import compute_sampling_order
from lscd_gen.corpus.scanner import ScanTask, TextScanner
from lscd_gen.corpus.search_result import SearchResult
from lscd_gen.corpus.stream import OUTSIDE_PERIODS, Corpus
from lscd_gen.corpus.targets import Target
from lscd_gen.schemas.text import Concordance, Usage

MAX_CACHED_CHARACTERS = 30_000_000
"""Texts with hits are cached up to this size. The rest are read again to extract contexts."""
MAX_NEAR_MISSES = 20
"""The number of rejected forms that are reported per word."""
BATCH_CHARACTERS = 2_000_000
_TEXT_OVERHEAD, _TOKEN_OVERHEAD = 500, 30
_OCCURRENCE_STATUSES = (HitStatus.USABLE, HitStatus.FORMULA)

type _HitReference = tuple[Target, int]
"""A target, and an index into its hits."""


def search_corpus(
    corpus: Corpus,
    targets: Sequence[Target],
    sample: int,
    seed: int,
    is_quotable: Callable[[Text], bool] = lambda _: True,
    may_be_names: bool = True,
) -> SearchResult:
    """Count and sample the occurrences of ``targets``, apart from names, duplicates and foreign sentences.

    Args:
        corpus: Running text.
        targets: The words to find.
        sample: Maximum usages per word and period.
        seed: Seed of the sample.
        is_quotable: Selects the texts to sample from. All texts are counted.
        may_be_names: Whether a target that is capitalised, or nearly always a name, is searched as a name.

    Returns:
        The sampled usages, with occurrence and token counts, and a loader for the other usages.
    """
    hit_index = _HitIndex(corpus, targets, is_quotable, may_be_names)
    periods = corpus.get_periods()
    occurrences: dict[str, dict[str, int]] = {target.name: {} for target in targets}
    name_counts: dict[str, dict[str, int]] = {target.name: {} for target in targets}
    sampled_hits: list[_HitReference] = []
    name_hits: list[_HitReference] = []
    unsampled_hits = {}
    for target in targets:
        for label in (period.label for period in periods):
            indices, unquotable = hit_index.order_hits(target, label, _OCCURRENCE_STATUSES, seed)
            occurrences[target.name][label] = len(indices) + len(unquotable)
            sampled_hits += ((target, index) for index in indices[:sample].tolist())
            unsampled_hits[target.name, label] = target, np.concatenate([indices[sample:], unquotable])
            indices, unquotable = hit_index.order_hits(target, label, (HitStatus.NAME,), seed)
            name_counts[target.name][label] = len(indices) + len(unquotable)
            name_hits += ((target, index) for index in indices[:NAME_SAMPLE_SIZE].tolist())

    def get_unsampled_usages(word: str, period: str, limit: int | None = None) -> list[Usage]:
        if (word, period) not in unsampled_hits:
            return []
        target, indices = unsampled_hits[word, period]
        return hit_index.load_usages([(target, index) for index in indices[:limit].tolist()])

    usages = hit_index.load_usages(sampled_hits + name_hits)
    concordance = Concordance(
        words=[target.name for target in targets],
        periods=periods,
        usages=usages[: len(sampled_hits)],
        language=corpus.language,
        sample=sample,
        occurrences=occurrences,
        tokens={period.label: hit_index.token_counts[period.label] for period in periods},
        account=corpus.build_summary("documents", hit_index.count_exclusions()),
        names=usages[len(sampled_hits) :],
        name_counts={word: counts for word, counts in name_counts.items() if any(counts.values())},
        forms={
            target.name: {period.label: hit_index.count_forms(target, period.label) for period in periods}
            for target in targets
        },
        near_misses={
            word: _sort_counts(counts, MAX_NEAR_MISSES)
            for word, counts in sorted(hit_index.near_misses.items())
        },
    )
    return SearchResult(concordance, get_unsampled_usages)


class _HitIndex:
    """The location and status of every hit, in about 100 bytes each, regardless of the text length."""

    def __init__(
        self,
        corpus: Corpus,
        targets: Sequence[Target],
        is_quotable: Callable[[Text], bool],
        may_be_names: bool,
    ) -> None:
        self.token_counts: Counter[str] = Counter()
        self.near_misses: dict[str, Counter[str]] = defaultdict(Counter)
        self._corpus = corpus
        self._cached_texts: dict[int, tuple[str, Text]] = {}
        with open_hit_classifier(corpus.language) as self._classifier:
            self._scan_corpus(TextScanner(tuple(targets), corpus.language), self._classifier, is_quotable)
            self._statuses = self._classifier.classify_hits(targets, may_be_names)

    def order_hits(
        self, target: Target, label: str, statuses: Sequence[HitStatus], seed: int
    ) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Return a period's hits with ``statuses``: the quotable ones in sampling order, and the others."""
        records, indices = (
            self._classifier.get_records(target.name),
            self._select_hits(target, label, statuses),
        )
        is_quotable = records["is_quotable"][indices] == 1
        quotable = indices[is_quotable]
        order = compute_sampling_order(records["key"][quotable], records["document"][quotable], seed)
        return quotable[order], indices[~is_quotable]

    def count_forms(self, target: Target, label: str) -> dict[str, int]:
        """Return the occurrences of ``target`` in the period ``label`` by form, the most frequent first."""
        indices = self._select_hits(target, label, _OCCURRENCE_STATUSES)
        counts = Counter(self._classifier.get_records(target.name)["form"][indices].tolist())
        return _sort_counts(
            {self._classifier.forms[target.name][key]: count for key, count in counts.items()}
        )

    def count_exclusions(self) -> Counter[str]:
        """Return the number of excluded hits by reason."""
        return +Counter(
            {
                reason: sum(int((statuses == status).sum()) for statuses in self._statuses.values())
                for status, reason in EXCLUSION_REASONS.items()
            }
        )

    def load_usages(self, hits: list[_HitReference]) -> list[Usage]:
        """Return the usage of each of ``hits``, reading the uncached texts in one pass."""
        positions_by_text: dict[int, list[int]] = defaultdict(list)
        for position, (target, index) in enumerate(hits):
            positions_by_text[int(self._classifier.get_records(target.name)["text"][index])].append(position)
        uncached_texts = self._corpus.iter_texts(
            "Quoting", positions_by_text.keys() - self._cached_texts.keys()
        )
        usages = {}
        for text_index, positions in sorted(positions_by_text.items()):
            label, text = self._cached_texts.get(text_index) or next(uncached_texts)
            for position in positions:
                target, index = hits[position]
                record = self._classifier.get_records(target.name)[index]
                is_formula = bool(self._statuses[target.name][index] == HitStatus.FORMULA)
                usages[position] = _build_usage(
                    text, target, record, label, self._corpus.language, is_formula
                )
        return [usages[position] for position in range(len(hits))]

    def _select_hits(self, target: Target, label: str, statuses: Sequence[HitStatus]) -> NDArray[np.intp]:
        periods = self._classifier.get_records(target.name)["period"]
        indices = np.flatnonzero(periods == self._classifier.get_period_index(label))
        return indices[np.isin(self._statuses[target.name][indices], statuses)]

    def _scan_corpus(
        self, scanner: TextScanner, classifier: HitClassifier, is_quotable: Callable[[Text], bool]
    ) -> None:
        batches = batch_by_size(
            self._iter_tasks(scanner, classifier, is_quotable), _estimate_task_size, BATCH_CHARACTERS
        )
        remaining_capacity = MAX_CACHED_CHARACTERS
        for tasks, result in map_tasks(scanner.scan_texts, batches):
            classifier.add_table(result.table)
            self.token_counts.update(result.token_counts)
            for (word, form), count in result.near_misses.items():
                self.near_misses[word][form] += count
            for task in (tasks[position] for position in result.matched_positions):
                if (remaining_capacity := remaining_capacity - _estimate_task_size(task)) > 0:
                    self._cached_texts[task.text_index] = task.label, task.text

    def _iter_tasks(
        self, scanner: TextScanner, classifier: HitClassifier, is_quotable: Callable[[Text], bool]
    ) -> Iterator[ScanTask]:
        """Yield the texts that may have hits. Those that an index rules out are only counted."""
        text_index = -1
        for label, entry in self._corpus.iter_entries("Searching", scanner.select_terms):
            period = classifier.get_period_index(None if label == OUTSIDE_PERIODS else label)
            positions = None
            if isinstance(entry, IndexedText) and scanner.matcher.accepts_positions(entry.entry.is_tagged):
                positions = entry.positions
                self.token_counts[label] += entry.entry.token_count
            text = self._corpus.load_text(entry) if positions is None or positions else None
            if period != NO_PERIOD:
                text_index += 1
                if classifier.needs_texts(period):
                    classifier.observe_text(text or self._corpus.load_text(entry), period)
            if text:
                is_sampled = period != NO_PERIOD and is_quotable(text)
                yield ScanTask(text, positions, label, period, max(0, text_index), is_sampled)


def _estimate_task_size(task: ScanTask) -> int:
    return len(task.text.text) + _TEXT_OVERHEAD + _TOKEN_OVERHEAD * len(task.text.tokens or ())


def _sort_counts(counts: dict[str, int], limit: int | None = None) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:limit])


def _build_usage(
    text: Text, target: Target, record: np.void, period: str, language: str, is_formula: bool
) -> Usage:
    key, hit_start = int(record["key"]), int(record["start"])
    context, start, end = extract_quotation(text.text, hit_start, int(record["end"]), language)
    tag = "" if " " in context[start:end] else text.get_pos_at(hit_start)
    return Usage(
        id=f"{text.document}#{key >> 16:012x}",
        word=target.name,
        context=context,
        start=start,
        end=end,
        lemma=target.spellings[0] if target.spellings[0] != target.name else "",
        pos=target.pos or tag.replace("name", "noun"),
        period=period,
        date=text.date,
        year=text.year,
        document=text.document,
        source=text.source,
        metadata=text.metadata,
        author=text.author,
        is_formula=is_formula,
    )
