"""Searching a period's unsampled usages for a sense that its sample lacks."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from lscd_gen.annotation.calibrated_model import CalibratedModel
from lscd_gen.corpus.search_result import UnsampledUsageLoader
from lscd_gen.progress import track_progress
from lscd_gen.schemas.arrays import Vectors
from lscd_gen.schemas.change import AbsenceSearch
from lscd_gen.schemas.findings import Entry, Findings
from lscd_gen.schemas.text import Usage
from lscd_gen.senses.ranking import rank_usages
from lscd_gen.senses.recognition import MAX_MATCHES, SenseRecogniser, assign_sense

MIN_READ_LIMIT = 16
READ_LIMIT_FRACTION = 0.25
"""A search reads this fraction of the word's sample size, or ``MIN_READ_LIMIT`` usages if that is more."""
MAX_FULL_SEARCHES = 3
"""A word's total limit, as a multiple of the limit of one search."""
MAX_RANKED_USAGES = 20_000
"""Per search, divided among its periods."""
SUFFICIENT_RELATEDNESS = 3.0
"""DURel's "closely related". A usage from another period is less typical than the sense's own members."""
_BATCHES_PER_SEARCH = 4


def search_absent_senses(
    findings: Findings,
    vectors: Mapping[str, Vectors],
    get_unsampled_usages: UnsampledUsageLoader,
    model: CalibratedModel,
) -> Findings:
    """Look for each gained or lost sense in the periods whose samples lack it.

    Args:
        findings: The result of ``detect_changes``, which must be run again on the result.
        vectors: Word → the sense vector of each of its sampled usages.
        get_unsampled_usages: Loads the rest of a period's usages.
        model: The model that produced ``findings``.

    Returns:
        The findings with ``Entry.searches`` set, and the matches in ``Entry.beyond``.
    """
    entries = [
        _search_entry(entry, vectors[entry.word], get_unsampled_usages, model)
        if any(_iter_absence_claims(entry))
        else entry
        for entry in track_progress(findings.entries, "Checking gains and losses", unit="word")
    ]
    return findings.model_copy(update={"entries": entries})


def _iter_absence_claims(entry: Entry) -> Iterator[tuple[int, list[str]]]:
    """Yield each gained or lost sense with its absent periods, the one nearest to the change first."""
    for change in entry.changes:
        for event in change.events:
            if event.absence and event.absent_share and event.sense is not None and not event.candidate:
                yield event.sense, event.absent_share.periods[:: -1 if event.kind == "gained" else 1]


def _search_entry(
    entry: Entry, vectors: Vectors, get_unsampled_usages: UnsampledUsageLoader, model: CalibratedModel
) -> Entry:
    recogniser = SenseRecogniser(entry, model, vectors, SUFFICIENT_RELATEDNESS)
    # A model that describes no sense may have no sentence embedder loaded, and none is loaded just for this.
    embed = model.embed_texts if entry.traits.meanings else None
    search_limit = max(MIN_READ_LIMIT, int(READ_LIMIT_FRACTION * len(entry.usages)))
    searches: list[AbsenceSearch] = []
    beyond = {usage.id: usage for usage in entry.beyond}
    for sense_id, periods in _iter_absence_claims(entry):
        digest = entry.compute_member_digest(sense_id)
        searched_periods = {search.period for search in searches if search.members == digest}
        remaining_count = MAX_FULL_SEARCHES * search_limit - sum(search.read_count for search in searches)
        read_limit = min(search_limit, remaining_count)
        candidates = [
            usage
            for period in periods
            if read_limit and period not in searched_periods
            for usage in get_unsampled_usages(entry.word, period, MAX_RANKED_USAGES // len(periods))
        ]
        if not candidates:
            continue
        members = [usage for usage in entry.usages if usage.sense == sense_id]
        others = [usage for usage in entry.usages if usage.sense not in (None, sense_id)]
        queue = rank_usages(candidates, members, others, embed if len(candidates) > read_limit else None)
        matches, read_counts = _read_usages(queue, sense_id, periods, read_limit, recogniser)
        logging.getLogger(__name__).info(
            "%s, sense %d: read %d of %d unsampled usages; %d match",
            *(entry.word, sense_id, read_counts.total(), len(candidates), len(matches)),
        )
        beyond |= {usage.id: assign_sense(usage, sense_id, usage.period) for usage in matches}
        searches += [
            AbsenceSearch(members=digest, period=period, read_count=count)
            for period, count in read_counts.items()
        ]
    return entry.model_copy(update={"searches": searches, "beyond": list(beyond.values())})


def _read_usages(
    queue: Sequence[Usage], sense_id: int, periods: list[str], read_limit: int, recogniser: SenseRecogniser
) -> tuple[list[Usage], Counter[str]]:
    """Read ``queue`` in order, up to ``read_limit`` usages. Return the matches, and the reads per period.

    A match settles its period and those before it in ``periods``. The search continues in the rest.
    """
    matches: list[Usage] = []
    read_counts: Counter[str] = Counter()
    batch_size = max(read_limit, MIN_READ_LIMIT) // _BATCHES_PER_SEARCH
    while batch := queue[: min(batch_size, read_limit - read_counts.total())]:
        queue = queue[len(batch) :]
        read_counts.update(usage.period for usage in batch)
        predictions = zip(batch, recogniser.predict_senses(batch), strict=True)
        new_matches = [usage for usage, predicted_id in predictions if predicted_id == sense_id]
        if new_matches:
            new_matches.sort(key=lambda usage: -periods.index(usage.period))
            matches += new_matches[:MAX_MATCHES]
            open_periods = set(periods[periods.index(new_matches[0].period) + 1 :])
            queue = [usage for usage in queue if usage.period in open_periods]
    return matches, read_counts
