"""The normalised words of the sentence around a hit, and their serialised form."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import regex

from lscd_gen.corpus.language import fold_word
from lscd_gen.corpus.tokens import UNSPACED_SCRIPT_PATTERN, mask_non_word_characters

_UNSPACED = UNSPACED_SCRIPT_PATTERN.pattern
_WORD_PATTERN = regex.compile(rf"(?V1)[\w--{_UNSPACED}]+|{_UNSPACED}")
# These differ between the copies of a social media post.
_HANDLE_OR_URL_PATTERN = re.compile(r"(?:\bRT )?@\w+|https?:\S*")
_FOLDED_ASCII_BYTES = mask_non_word_characters(bytes(range(128)).decode().lower()).encode().ljust(256)


class Passage(NamedTuple):
    """The case-folded words of a sentence: those before a hit, those of the hit, and those after it."""

    left: list[str]
    form: list[str]
    right: list[str]

    @property
    def words(self) -> list[str]:
        return self.left + self.form + self.right


def split_words(text: str) -> list[str]:
    """Return the case-folded words of ``text``. In a script without spaces, each character is a word."""
    if "@" in text or "http" in text:
        text = _HANDLE_OR_URL_PATTERN.sub(" ", text)
    if text.isascii():
        return mask_non_word_characters(text.lower()).split()
    words: list[str] = _WORD_PATTERN.findall(fold_word(text))
    return words


def serialise_passage(text: str, start: int, end: int, sentence_span: tuple[int, int]) -> bytes:
    """Return the sentence of ``text`` at ``sentence_span``, whose hit is at ``start:end``, as one line."""
    offset = sentence_span[0]
    sentence, start, end = text[offset : sentence_span[1]], start - offset, end - offset
    if sentence.isascii() and "@" not in sentence and "http" not in sentence:
        data = sentence.encode().translate(_FOLDED_ASCII_BYTES)
        return b"%b\t%b\t%b\n" % (data[:start], data[start:end], data[end:])
    parts = sentence[:start], sentence[start:end], sentence[end:]
    return "\t".join(" ".join(split_words(part)) for part in parts).encode() + b"\n"


class PassageList:
    """Access by index to the concatenated results of ``serialise_passage`` in ``data``."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        line_ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
        self._offsets = memoryview(np.concatenate([[0], line_ends + 1]))

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, index: int) -> Passage:
        left, form, right = self._data[self._offsets[index] : self._offsets[index + 1]].decode().split("\t")
        return Passage(left.split(), form.split(), right.split())

    def iter_words(self, indices: Iterable[int]) -> Iterator[list[str]]:
        """Yield the words of the passages at ``indices``, faster than ``Passage.words``."""
        data, offsets = self._data, self._offsets
        return (data[offsets[index] : offsets[index + 1]].decode().split() for index in indices)
