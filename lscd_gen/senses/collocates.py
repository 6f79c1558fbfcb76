"""Finding each sense's collocates. It needs no model or stop list, only spaces between words."""

from collections import Counter
from collections.abc import Sequence

from lscd_gen.corpus.tokens import mask_non_word_characters
from lscd_gen.schemas.findings import Entry

WINDOW_SIZE = 4
"""In words, on each side of the target."""
MAX_COLLOCATES = 6
MIN_LIFT = 5
"""The minimum ratio of a collocate's relative frequency inside the window to that in the background."""
MAX_BACKGROUND_SHARE = 0.001
"""A word with a larger share of the background is treated as a function word."""


def find_collocates(entries: Sequence[Entry]) -> dict[tuple[str, int], list[str]]:
    """Find the words that are overrepresented near each sense.

    Args:
        entries: The entries. Their contexts outside the windows form the background.

    Returns:
        (Word, sense id) → its collocates, the most frequent first.
    """
    background: Counter[str] = Counter()
    window_counts: dict[tuple[str, int], Counter[str]] = {}
    for entry in entries:
        forms = {usage.form.lower() for usage in entry.usages}
        # A collocate counts once per document, so that one author's repeated phrase does not dominate.
        occurrences: dict[int, set[tuple[str, str]]] = {sense.id: set() for sense in entry.senses}
        for usage in entry.usages:
            text = mask_non_word_characters(usage.context)
            before, after = text[: usage.start].lower().split(), text[usage.end :].lower().split()
            background.update(before[:-WINDOW_SIZE] + after[WINDOW_SIZE:])
            if usage.sense is not None:
                occurrences[usage.sense].update(
                    (word, usage.document or usage.id)
                    for word in before[-WINDOW_SIZE:] + after[:WINDOW_SIZE]
                    if len(word) > 2 and word not in forms and not word.isdecimal()
                )
        for sense_id, pairs in occurrences.items():
            window_counts[entry.word, sense_id] = Counter(word for word, _ in pairs)
    background_total = background.total()
    return {
        key: _rank_collocates(counts, background, background_total) for key, counts in window_counts.items()
    }


def _rank_collocates(counts: Counter[str], background: Counter[str], background_total: int) -> list[str]:
    window_total = counts.total()
    lift = {
        word: count / window_total * background_total / (background[word] + 1)
        for word, count in counts.items()
        if count >= 2 and background[word] <= max(MAX_BACKGROUND_SHARE * background_total, 1)
    }
    candidates = (word for word in lift if lift[word] >= MIN_LIFT)
    return sorted(candidates, key=lambda word: (-counts[word], -lift[word], word))[:MAX_COLLOCATES]
