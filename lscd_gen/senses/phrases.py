"""Finding and defining a sense's fixed phrase, if most of its usages occur in one.

Prompted with the word alone, a model gives "precious metals" the same definition as "precious time".
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import mode

import regex

from lscd_gen.annotation.calibrated_model import CalibratedModel
from lscd_gen.annotation.context_window import sanitise_prompt_text
from lscd_gen.corpus.language import fold_word
from lscd_gen.schemas.findings import Entry
from lscd_gen.schemas.sense import AnnotatedUsage
from lscd_gen.schemas.text import Usage

type _PhraseSpan = tuple[AnnotatedUsage, int, int]
"""A usage, with the start and end of the phrase in its context."""

MIN_PHRASE_SHARE = 0.7
"""The share of a sense's usages that must contain the phrase."""
MIN_USAGE_COUNT = 5
"""Applies to the usages with the phrase and to the word's usages outside the sense and the phrase."""
_MIN_BOUND_SHARE = 0.9
"""An idiom holds this share of its sense's usages, and at most the complement of the other senses' usages."""
# In the regex library, unlike re, \w matches combining accents and Indic vowel signs.
_WORD_PATTERN = regex.compile(r"\w+")
_PREVIOUS_WORD_PATTERN = regex.compile(r"\b([^\W\d]{2,30})(?:\s+|-)$")
_NEXT_WORD_PATTERN = regex.compile(r"(?:\s+|-)([^\W\d]{2,30})\b")


def define_phrases(entries: Sequence[Entry], model: CalibratedModel) -> list[Entry]:
    """Redefine each sense that has a fixed phrase as ``"phrase: definition of the phrase"``.

    Args:
        entries: The entries, with described senses.
        model: Generates the definitions.

    Returns:
        The updated entries; unchanged if ``model`` does not generate text.
    """
    if not model.supports_generation:
        return list(entries)
    phrases = {
        (entry.word, sense_id): phrase
        for entry in entries
        for sense_id, members in entry.members().items()
        if (phrase := find_fixed_phrase(members, entry.usages))
    }
    readings = model.annotate_usages(list(phrases.values()))
    updates = {
        key: {"definition": f"{phrase.word}: {reading.definition}"}
        for (key, phrase), reading in zip(phrases.items(), readings, strict=True)
        if reading.definition
    }

    def update_entry(entry: Entry) -> Entry:
        senses = [sense.model_copy(update=updates.get((entry.word, sense.id))) for sense in entry.senses]
        return entry.model_copy(update={"senses": senses})

    return [update_entry(entry) for entry in entries]


def find_fixed_phrase(members: Sequence[AnnotatedUsage], usages: Sequence[AnnotatedUsage]) -> Usage | None:
    """Find the two-word phrase that distinguishes a sense from the word's other senses.

    Args:
        members: The usages of the sense.
        usages: All usages of the word.

    Returns:
        The most typical member with the phrase, its span extended to cover the phrase; or None.
    """
    if not (matches := _find_phrase_spans(members, usages)):
        return None
    usage, start, end = max(matches, key=lambda match: match[0].typicality or 0)
    return Usage(id=usage.id, word=_select_spelling(matches), context=usage.context, start=start, end=end)


def find_phrase_usages(
    members: Sequence[AnnotatedUsage], usages: Sequence[AnnotatedUsage]
) -> tuple[str, list[AnnotatedUsage]]:
    """Return the phrase that ``find_fixed_phrase`` finds and the ``members`` in it, or empty values."""
    matches = _find_phrase_spans(members, usages)
    return _select_spelling(matches) if matches else "", [usage for usage, _, _ in matches]


def _find_phrase_spans(
    members: Sequence[AnnotatedUsage], usages: Sequence[AnnotatedUsage]
) -> list[_PhraseSpan]:
    if min(len(members), len(usages) - len(members)) < MIN_USAGE_COUNT:
        return []
    min_match_count = max(MIN_USAGE_COUNT, MIN_PHRASE_SHARE * len(members))
    for key, matches in sorted(_group_spans(members).items(), key=lambda item: -len(item[1])):
        if len(matches) < min_match_count:
            break
        phrase_count = len(_group_spans(usages)[key])
        if len(usages) - phrase_count < MIN_USAGE_COUNT:
            continue
        word_counts = Counter(
            word for usage in usages for word in _WORD_PATTERN.findall(fold_word(usage.context))
        )
        neighbour = key[0]
        # A function word is also frequent elsewhere in the contexts. Senses can share a phrase.
        is_content_word = (
            2 * len(matches) > word_counts[neighbour] or 3 * phrase_count >= 2 * word_counts[neighbour]
        )
        # It makes an idiom only if bound to this sense. The commonest word, often an article, never does.
        word_counts[neighbour] -= phrase_count
        is_idiom = (
            len(matches) >= _MIN_BOUND_SHARE * len(members)
            and phrase_count - len(matches) <= (1 - _MIN_BOUND_SHARE) * (len(usages) - len(members))
            and word_counts[neighbour] < max(word_counts.values())
        )
        if is_content_word or is_idiom:
            return matches
    return []


def _group_spans(usages: Sequence[AnnotatedUsage]) -> dict[tuple[str, bool], list[_PhraseSpan]]:
    """Return (adjacent word, whether it precedes the target) → its spans in ``usages``."""
    spans = defaultdict(list)
    for usage in usages:
        for neighbour, start, end in _iter_adjacent_words(usage):
            spans[neighbour, start < usage.start].append((usage, start, end))
    return spans


def _select_spelling(matches: Sequence[_PhraseSpan]) -> str:
    return mode(sanitise_prompt_text(usage.context[start:end]) for usage, start, end in matches)


def _iter_adjacent_words(usage: Usage) -> Iterator[tuple[str, int, int]]:
    """Yield each word adjacent to the target, with the start and end of the span that covers both."""
    if before := _PREVIOUS_WORD_PATTERN.search(usage.context, max(0, usage.start - 40), usage.start):
        yield fold_word(before[1]), before.start(), usage.end
    if after := _NEXT_WORD_PATTERN.match(usage.context, usage.end):
        yield fold_word(after[1]), usage.start, after.end()
