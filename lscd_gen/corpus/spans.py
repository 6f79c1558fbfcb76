"""Validation of the character offsets that an input gives for its target word."""

from difflib import SequenceMatcher
from functools import lru_cache

import regex

from lscd_gen.corpus.items import Text, UsageRow
from lscd_gen.corpus.language import fold_word, is_known_word
from lscd_gen.corpus.matcher import WordMatcher, list_lemmas
from lscd_gen.corpus.targets import Target
from lscd_gen.corpus.tokens import is_whole_word

_TRIMMED_SPAN_PATTERN = regex.compile(r"(?s)\w(.*\w)?")
_MIN_SIMILARITY, _MIN_LONG_FORM_SIMILARITY = 0.4, 0.5


@lru_cache(maxsize=256)
def get_matcher(spellings: tuple[str, ...], language: str) -> WordMatcher:
    """Return a cached matcher for one word with ``spellings`` in ``language``."""
    return WordMatcher([Target(spellings[0], spellings)], language, disambiguate=False)


def find_first_hit(text: str, spellings: tuple[str, ...], language: str) -> tuple[int, int] | None:
    """Return the span of the first form of ``spellings`` in ``text`` in ``language``, or None."""
    hits, _ = get_matcher(spellings, language).find_hits(Text(text))
    return (hits[0].start, hits[0].end) if hits else None


def validate_span(row: UsageRow, lemma: str, language: str) -> tuple[int, int] | None:
    """Return the trimmed span of ``row`` if it can be a form of ``lemma`` in ``language``, else None."""
    assert row.span
    start, end = row.span
    trimmed_match = _TRIMMED_SPAN_PATTERN.search(row.text, start, end) if end <= len(row.text) else None
    if not trimmed_match:
        return None
    if fold_word(row.text[start:end]) == fold_word(lemma):
        return start, end
    form, span = trimmed_match[0], trimmed_match.span()
    is_match = fold_word(lemma) in list_lemmas(form, language) or (
        is_whole_word(row.text, *span) and _is_variant(form, lemma, row, language)
    )
    return span if is_match else None


def _is_variant(form: str, lemma: str, row: UsageRow, language: str) -> bool:
    """Return True if ``form``, a word of ``row``, can be a spelling or an unlisted form of ``lemma``."""
    folded_form, folded_lemma = fold_word(form), fold_word(lemma)
    if folded_lemma in folded_form or find_first_hit(form, (lemma,), language):
        return True
    similarity = SequenceMatcher(None, folded_form, folded_lemma).ratio()
    if folded_form[:1] != folded_lemma[:1] and similarity < _MIN_SIMILARITY:
        return False
    # Historical spellings and OCR errors are not in the dictionary.
    if not is_known_word(form, language):
        return True
    # A dictionary word can still be an irregular form that is listed under another lemma.
    is_similar = similarity >= _MIN_LONG_FORM_SIMILARITY or abs(len(folded_form) - len(folded_lemma)) <= 2
    # Annotators judged a curated row as it is marked, even if the lemma also occurs elsewhere in it.
    return is_similar and (row.curated or not find_first_hit(row.text, (lemma,), language))
