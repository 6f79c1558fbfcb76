"""Searching outside the sample for each sense's earliest and latest usages."""

from collections import Counter
from collections.abc import Sequence

from lscd_gen.annotation.calibrated_model import CalibratedModel
from lscd_gen.progress import track_progress
from lscd_gen.schemas.findings import Entry, Findings
from lscd_gen.schemas.sense import MIN_SENSE_SIZE
from lscd_gen.schemas.text import Period, Usage
from lscd_gen.senses.recognition import MAX_MATCHES, SenseRecogniser, assign_sense

MAX_SEARCHED_USAGES = 2000
"""Per word and search direction."""
_BATCH_SIZE = 32


def antedate_senses(findings: Findings, usages: Sequence[Usage], model: CalibratedModel) -> Findings:
    """Find usages of each sense that are earlier or later than those in the sample.

    Args:
        findings: The analysis of the sample.
        usages: Every usage of the analysed words in the corpus.
        model: The model that produced ``findings``.

    Returns:
        The findings with ``Entry.beyond`` and ``Sense.searched`` set. Counts remain those of the sample.
    """
    entries = [
        _antedate_entry(
            entry, [usage for usage in usages if usage.word == entry.word], findings.periods, model
        )
        for entry in track_progress(findings.entries, "Antedating", unit="word")
    ]
    return findings.model_copy(update={"entries": entries})


def _antedate_entry(
    entry: Entry, usages: Sequence[Usage], periods: Sequence[Period], model: CalibratedModel
) -> Entry:
    members = {sense_id: group for sense_id, group in entry.members().items() if len(group) >= MIN_SENSE_SIZE}
    years_by_sense = {
        sense_id: years
        for sense_id, group in members.items()
        if (years := [usage.year for usage in group if usage.year])
    }
    if not years_by_sense:
        return entry
    sampled_ids = {usage.id for usage in entry.usages}
    candidates = [usage for usage in usages if usage.year and usage.id not in sampled_ids]
    recogniser = SenseRecogniser(entry, model)
    matches: list[tuple[Usage, int]] = []
    searched_ids = set(years_by_sense)
    for direction in (1, -1):
        limits = {
            sense_id: min(direction * year for year in years) for sense_id, years in years_by_sense.items()
        }
        new_matches, truncated_ids = _search_usages(candidates, direction, limits, recogniser)
        matches += new_matches
        searched_ids -= truncated_ids
    beyond = {usage.id: usage for usage in entry.beyond} | {
        usage.id: assign_sense(usage, sense_id, _find_period_label(usage, periods))
        for usage, sense_id in matches
    }
    senses = [sense.model_copy(update={"searched": sense.id in searched_ids}) for sense in entry.senses]
    return entry.model_copy(update={"beyond": list(beyond.values()), "senses": senses})


def _search_usages(
    usages: Sequence[Usage], direction: int, limits: dict[int, int], recogniser: SenseRecogniser
) -> tuple[list[tuple[Usage, int]], set[int]]:
    """Scan ``usages`` by date until each sense has ``MAX_MATCHES`` matches or reaches its limit.

    Args:
        usages: The dated usages outside the sample.
        direction: 1 to start from the earliest usage, -1 from the latest.
        limits: Sense id → the minimum of ``direction * year`` among its sampled usages.
        recogniser: Assigns usages to senses.

    Returns:
        The (usage, sense id) matches, and the ids of senses that had none at ``MAX_SEARCHED_USAGES``.
    """

    def get_signed_year(usage: Usage) -> int:
        return direction * (usage.year or 0)

    queue = sorted(usages, key=lambda usage: (get_signed_year(usage), usage.id))
    matches: list[tuple[Usage, int]] = []
    match_counts: Counter[int] = Counter()

    def get_pending_senses(usage: Usage) -> set[int]:
        return {
            sense_id
            for sense_id, limit in limits.items()
            if get_signed_year(usage) < limit and match_counts[sense_id] < MAX_MATCHES
        }

    for start in range(0, len(queue), _BATCH_SIZE):
        batch = [usage for usage in queue[start : start + _BATCH_SIZE] if get_pending_senses(usage)]
        if not batch:
            break
        if start >= MAX_SEARCHED_USAGES:
            return matches, {
                sense_id for sense_id in get_pending_senses(batch[0]) if not match_counts[sense_id]
            }
        for usage, sense_id in zip(batch, recogniser.predict_senses(batch), strict=True):
            if sense_id is not None and sense_id in get_pending_senses(usage):
                matches.append((usage, sense_id))
                match_counts[sense_id] += 1
    return matches, set()


def _find_period_label(usage: Usage, periods: Sequence[Period]) -> str:
    """Return the label of the period that contains ``usage.year``, or an empty string."""
    year = usage.year or 0
    return next((period.label for period in periods if (period.start or 0) <= year <= (period.end or 0)), "")
