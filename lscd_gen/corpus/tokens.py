"""Tokenisation of running text at the speed of ``str.split``, and dehyphenation."""

import re
import unicodedata
from functools import cache

import numpy as np
import regex
from numpy.typing import NDArray

from lscd_gen.corpus.language import is_known_word

UNSPACED_SCRIPT_PATTERN = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー]"
)
"""Scripts that put no spaces between words."""

_LINE_END_HYPHEN_PATTERN = re.compile(r"[-\xad¬⸗‐](?:[ \t]*(?:\r?\n|\f)){1,4}[ \t]*(?=(\w+))")
_ASCII_WORD_CHARACTERS = [code if chr(code).isalnum() else ord(" ") for code in range(128)]
_LAST_WORD_PATTERN = regex.compile(r"(?r)[\p{L}\p{M}]+")


def mask_non_word_characters(text: str) -> str:
    """Replace each character of ``text`` outside a space-delimited word with a space, preserving offsets."""
    if text.isascii():
        return text.translate(_ASCII_WORD_CHARACTERS)
    codes = np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)
    return _build_word_character_table().take(codes, mode="clip").tobytes().decode("utf-32-le")


def get_word_at(text: str, start: int) -> str:
    """Return the space-delimited word that starts at offset ``start`` of ``text``."""
    length = 32
    while len(word := mask_non_word_characters(text[start : start + length]).partition(" ")[0]) == length:
        length *= 8
    return word


def is_whole_word(text: str, start: int, end: int) -> bool:
    """Return True if ``text[start:end]`` starts and ends at word boundaries."""
    boundary_characters = mask_non_word_characters(
        f" {text} "[start : start + 2] + f" {text} "[end : end + 2]
    )
    return [character == " " for character in boundary_characters] == [True, False, False, True]


def dehyphenate_text(text: str, language: str) -> str:
    """Rejoin words split across lines in ``text``, by the dictionary of ``language``; drop soft hyphens."""

    def replace_hyphen(match: re.Match[str]) -> str:
        head = _LAST_WORD_PATTERN.match(text, max(0, match.start() - 40), match.start())
        # Double-spaced text has blank lines inside a word, but a capital after one starts a paragraph.
        if not head or (match[0].count("\n") > 1 and not match[1][0].islower()):
            return match[0]
        prefix, suffix = head[0], match[1]
        if match[0][0] == "\xad" or is_known_word(prefix + suffix, language):
            return ""
        is_compound = not suffix[0].islower() or (
            is_known_word(prefix, language) and is_known_word(suffix, language)
        )
        return "-" if is_compound else ""

    joined_text = _LINE_END_HYPHEN_PATTERN.sub(replace_hyphen, text) if "\n" in text else text
    return joined_text.replace("\xad", "")


@cache
def _build_word_character_table() -> NDArray[np.uint32]:
    """Return a table from code points to themselves or a space. Out-of-range indices clip to a space."""
    table = np.full(0x1F000, ord(" "), np.uint32)
    spaced_characters = UNSPACED_SCRIPT_PATTERN.sub("", "".join(map(chr, range(len(table) - 1))))
    word_codes = [
        ord(character)
        for character in spaced_characters
        if unicodedata.category(character)[0] in "LM"
        or character.isdecimal()
        or character in "\xad\u200c\u200d"
    ]
    table[word_codes] = word_codes
    return table
