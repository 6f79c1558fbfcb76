"""Extracts the part of a usage's context that a model receives."""

import re

from lscd_gen.corpus.language import modernise_typography
from lscd_gen.schemas.text import Usage

MAX_WORDS_BEFORE = 32
MAX_WORDS_AFTER = 16
# Bounds the window in scripts without spaces, and in text that has lost them.
_MAX_CHARACTERS_PER_SIDE = 220
_RESERVED_CHARACTER_PATTERN = re.compile(r"[\s\x00-\x1f\x7f-\x9f*]+")


def extract_window(usage: Usage) -> tuple[str, str, str]:
    """Return the sanitised left context, target word and right context of ``usage``."""
    before, after = usage.context[: usage.start], usage.context[usage.end :]
    words_before = re.findall(r"\S+\s*", sanitise_prompt_text(before[-_MAX_CHARACTERS_PER_SIDE:]))
    words_after = re.findall(r"\s*\S+", sanitise_prompt_text(after[:_MAX_CHARACTERS_PER_SIDE]))
    # The character limit may have truncated the outermost word.
    if len(before) > _MAX_CHARACTERS_PER_SIDE and len(words_before) > 3:
        del words_before[0]
    if len(after) > _MAX_CHARACTERS_PER_SIDE and len(words_after) > 3:
        del words_after[-1]
    return (
        "".join(words_before[-MAX_WORDS_BEFORE:]),
        sanitise_prompt_text(usage.form),
        "".join(words_after[:MAX_WORDS_AFTER]),
    )


def mark_target_word(usage: Usage) -> str:
    """Return the context window of ``usage`` with asterisks around the target word."""
    return "*".join(extract_window(usage))


def sanitise_prompt_text(text: str) -> str:
    """Return ``text`` in modern typography, with spaces for line breaks, control characters and asterisks.

    The result cannot imitate a line of the prompt or the target word's marker.
    """
    return _RESERVED_CHARACTER_PATTERN.sub(
        " ", modernise_typography(text.encode("utf-8", "replace").decode())
    )
