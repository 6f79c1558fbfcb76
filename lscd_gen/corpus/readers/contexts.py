"""Extraction of a usage's context and offsets from escaped, marked-up or split table cells."""

import re

from lscd_gen.corpus.language import fold_word
from lscd_gen.corpus.tokens import is_whole_word

type Span = tuple[int, int]

_STRUCTURE_TAG_PATTERN = re.compile(r"</?(?:s|p|g|doc|coll)/?>")
_TARGET_TAGS = "b|strong|t|target|head|mark|word"
_INLINE_TAG_PATTERN = re.compile(rf"</?(?:{_TARGET_TAGS}|i|em|u)>", re.I)
_MARKED_WORD_PATTERN = re.compile(rf"<({_TARGET_TAGS})>\s?(.{{1,200}}?)\s?</\1>", re.I)
_BACKSLASH_ESCAPE_PATTERN = re.compile(r"\\([\"'\\])")


def join_concordance_line(left: str, hit: str, right: str, has_context: bool) -> tuple[str, Span | None]:
    """Join ``left``, ``hit`` and ``right``. ``has_context`` is False if the table has only the hit column."""
    left, hit, right = (
        " ".join(_STRUCTURE_TAG_PATTERN.sub(" ", part).split()) for part in (left, hit, right)
    )
    # DWDS gives the whole sentence as the hit, and does not mark the word in it.
    if not has_context or len(hit.split()) > (1 if hit.endswith((".", "!", "?")) else 4):
        return hit, None
    left += " " if left and left[-1] not in "([“‘" else ""
    right = (" " if right and right[0] not in ".,;:!?)]”’" else "") + right
    return left + hit + right, (len(left), len(left) + len(hit))


def extract_marked_word(text: str) -> tuple[str, Span | None]:
    """Return ``text`` without inline tags, and the span of the first word marked as in ``<b>mill</b>``."""
    text = text.replace("\r\n", "\n")
    match = _MARKED_WORD_PATTERN.search(text)
    if not match:
        return _INLINE_TAG_PATTERN.sub("", text), None
    before, form, after = (
        _INLINE_TAG_PATTERN.sub("", part) for part in (text[: match.start()], match[2], text[match.end() :])
    )
    return before + form + after, (len(before), len(before) + len(form))


def align_context(text: str, span: Span, word: str) -> tuple[str, Span]:
    """Undo the escaping that a context gained after its offsets were computed.

    Args:
        text: The cell, which may have spreadsheet quoting, backslash escapes or other line endings.
        span: The offsets in the input.
        word: The target word, or an empty string.

    Returns:
        The variant of ``text`` in which ``span`` marks the word, with LF line endings, and the span in it.
    """
    variants = [text]
    inner = text[1:-1]
    if text == f'"{inner}"' and '"' not in inner.replace('""', ""):
        variants.append(inner.replace('""', '"'))
    if "\\" in text:
        variants += [_BACKSLASH_ESCAPE_PATTERN.sub(r"\1", variant) for variant in variants]
    if "\n" in text:
        variants += [re.sub(r"\r?\n", ending, variant) for variant in variants for ending in ("\n", "\r\n")]
    if len(variants) == 1:
        return text, span
    prefix = fold_word(word)[:3]
    text = max(
        variants,
        key=lambda variant: (is_whole_word(variant, *span), fold_word(variant[slice(*span)])[:3] == prefix),
    )
    start, end = (offset - text.count("\r\n", 0, offset) for offset in span)
    return text.replace("\r\n", "\n"), (start, end)
