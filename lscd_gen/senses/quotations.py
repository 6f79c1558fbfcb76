"""Selecting a sense's quotations: typical, complete and readable sentences, varied in date and source."""

import re
from collections.abc import Sequence

from lscd_gen.schemas.sense import AnnotatedUsage
from lscd_gen.schemas.text import Usage

MAX_QUOTATIONS = 4
READABLE_LENGTHS = range(40, 260)
"""In characters."""
_SENTENCE_END_PATTERN = re.compile(r"""[.!?…؟।]["'”’»)\s]*\s|[。！？]|\n\s*\n""")
_INITIAL_OR_TITLE_PATTERN = re.compile(r"\b[A-Z][a-z]{0,2}$")


def select_quotations(members: Sequence[AnnotatedUsage]) -> list[str]:
    """Return the ids of the ``members`` that best illustrate their sense, oldest first."""
    scores = {usage.id: _score_quotation(usage) for usage in members}
    selected: list[AnnotatedUsage] = []
    candidates = sorted(members, key=lambda usage: usage.id)
    while candidates and len(selected) < MAX_QUOTATIONS:
        best = max(candidates, key=lambda usage: scores[usage.id] - _compute_redundancy(usage, selected))
        selected.append(best)
        candidates = [usage for usage in candidates if _get_passage_key(usage) != _get_passage_key(best)]
    return [usage.id for usage in sorted(selected, key=lambda usage: (usage.year or 0, usage.period))]


def find_sentence_span(usage: Usage) -> tuple[int, int]:
    """Return the start and end offsets, in ``usage.context``, of the sentence that contains the target."""
    text = usage.context
    boundaries = [
        match.end()
        for match in _SENTENCE_END_PATTERN.finditer(text)
        if not text[match.end() : match.end() + 1].islower()
        and not _INITIAL_OR_TITLE_PATTERN.search(text, max(match.start() - 3, 0), match.start())
    ]
    start = max((offset for offset in boundaries if offset <= usage.start), default=0)
    return start, min((offset for offset in boundaries if offset >= usage.end), default=len(text))


def _get_passage_key(usage: Usage) -> str:
    """Return enough of the context to identify a duplicate passage."""
    return usage.context[max(usage.start - 40, 0) : usage.end + 40].casefold()


def _score_quotation(usage: AnnotatedUsage) -> float:
    """Return the typicality minus penalties, all on the DURel scale."""
    start, end = find_sentence_span(usage)
    sentence = usage.context[start:end].strip() or " "
    is_complete = not sentence[0].islower() and bool(_SENTENCE_END_PATTERN.search(sentence[-4:] + " "))
    symbol_count = sum(not (character.isalpha() or character in " ,.'’-") for character in sentence)
    return (
        (usage.typicality or 0)
        - 1.0 * usage.doubtful
        - 0.3 * (not is_complete)
        - 0.3 * (len(sentence) not in READABLE_LENGTHS)
        - 3.0 * (symbol_count / len(sentence))
    )


def _compute_redundancy(usage: AnnotatedUsage, selected: Sequence[AnnotatedUsage]) -> float:
    """Return a penalty for each of ``selected`` from the same period or document, or within ten years."""
    return sum(
        0.4 * (usage.period == quotation.period)
        + 0.6 * (usage.document == quotation.document != "")
        + 0.2
        * (usage.year is not None and quotation.year is not None and abs(usage.year - quotation.year) < 10)
        for quotation in selected
    )
