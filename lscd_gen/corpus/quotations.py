"""Extraction of the context sentence around a hit."""

import re

import sentencex

from lscd_gen.corpus.items import compute_fingerprint

_MIN_QUOTATION_LENGTH = 60
"""Characters. A shorter quotation is extended with adjacent sentences."""
_MAX_CONTEXT_LENGTH = 300
"""Characters on each side of the word."""

_WHITESPACE_PATTERN = re.compile(r"[\s\x00-\x1f]+")
_PARAGRAPH_BREAK_PATTERN = re.compile(r"\n[^\S\n]*\n")
_SENTENCE_REMAINDER_PATTERN = re.compile(r"[^.!?。]*")


def extract_quotation(text: str, start: int, end: int, language: str) -> tuple[str, int, int]:
    """Extract the sentence around a word.

    Args:
        text: The document text.
        start: The word's start offset in ``text``.
        end: The word's end offset in ``text``.
        language: ISO 639 code, for sentence segmentation.

    Returns:
        The sentence with whitespace collapsed, and the word's offsets in it.
    """
    left_context = _collapse_whitespace(
        _PARAGRAPH_BREAK_PATTERN.split(text[max(0, start - 3 * _MAX_CONTEXT_LENGTH) : start])[-1]
    ).lstrip()
    right_context = _collapse_whitespace(
        _PARAGRAPH_BREAK_PATTERN.split(text[end : end + 3 * _MAX_CONTEXT_LENGTH])[0]
    ).rstrip()
    form = _collapse_whitespace(text[start:end])
    passage, start, end = (
        left_context + form + right_context,
        len(left_context),
        len(left_context) + len(form),
    )

    boundaries = {
        sentence["start_index"] for sentence in sentencex.get_sentence_boundaries(language, passage)
    }
    start_offsets = sorted(boundary for boundary in boundaries | {0} if boundary <= start)
    end_offsets = sorted(
        (boundary for boundary in boundaries | {len(passage)} if boundary >= end), reverse=True
    )
    while (
        end_offsets[-1] - start_offsets[-1] < _MIN_QUOTATION_LENGTH
        and len(start_offsets) + len(end_offsets) > 2
    ):
        # Preceding context is usually more informative than following context.
        (start_offsets if len(start_offsets) > 1 else end_offsets).pop()
    left_context, right_context = (
        passage[start_offsets[-1] : start].lstrip(),
        passage[end : end_offsets[-1]].rstrip(),
    )

    if len(left_context) > _MAX_CONTEXT_LENGTH:
        left_context = "… " + re.sub(r"^\S{0,30} ", "", left_context[-_MAX_CONTEXT_LENGTH:])
    if len(right_context) > _MAX_CONTEXT_LENGTH:
        right_context = re.sub(r" \S{0,30}$", "", right_context[:_MAX_CONTEXT_LENGTH]) + " …"
    return left_context + form + right_context, len(left_context), len(left_context) + len(form)


def _collapse_whitespace(text: str) -> str:
    # The pattern is ten times slower, and is needed only for runs of spaces and unprintable characters.
    text = text.replace("\n", " ")
    return text if "  " not in text and text.isprintable() else _WHITESPACE_PATTERN.sub(" ", text)


def find_sentence_span(text: str, start: int, end: int) -> tuple[int, int]:
    """Return the offsets of the sentence around ``text[start:end]``, by punctuation alone, which is fast."""
    left_limit = max(0, start - _MAX_CONTEXT_LENGTH)
    left = text[left_limit:start]
    boundary = max(left.rfind("."), left.rfind("!"), left.rfind("?"), left.rfind("。"), left.rfind("\n\n"))
    remainder = _SENTENCE_REMAINDER_PATTERN.match(text, end, end + _MAX_CONTEXT_LENGTH)
    assert remainder
    return left_limit + boundary + 1, remainder.end()


def compute_passage_key(word: str, text: str, start: int, end: int, sentence_span: tuple[int, int]) -> int:
    """Return a hash of ``word`` at ``text[start:end]``, in ``sentence_span``, that reprints share."""
    passage_start, passage_end = sentence_span
    # Short sentences recur by chance, so their key includes the surrounding text.
    if passage_end - passage_start < _MIN_QUOTATION_LENGTH // 2:
        passage_start, passage_end = max(0, start - _MAX_CONTEXT_LENGTH), end + _MAX_CONTEXT_LENGTH
    return compute_fingerprint(f"{word}0{text[passage_start:start]}0{text[start:passage_end]}")
