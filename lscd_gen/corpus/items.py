"""The items that readers yield. They are plain mutable classes because a corpus can have millions."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import count, repeat
from typing import NamedTuple, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lscd_gen.errors import InputError


class Token(NamedTuple):
    """A token's character offsets, lemma and part of speech in a tagged text."""

    start: int
    end: int
    lemma: str
    pos: str


@dataclass(frozen=True, eq=False)
class PackedTokens(Sequence[Token]):
    """Tokens in 16 bytes each, which are cheap to store and to pass between processes."""

    columns: NDArray[np.uint32]
    """Four rows: starts, ends, and the indices of the lemmas and of the parts of speech in ``strings``."""
    strings: list[str]

    @classmethod
    def from_columns(
        cls, starts: ArrayLike, ends: ArrayLike, lemmas: Iterable[str], tags: Iterable[str]
    ) -> Self:
        """Pack the tokens with the offsets ``starts`` and ``ends``, ``lemmas`` and ``tags``."""
        id_by_string: dict[str, int] = defaultdict(count().__next__)
        ids = [np.fromiter(map(id_by_string.__getitem__, strings), np.uint32) for strings in (lemmas, tags)]
        return cls(np.array([starts, ends, *ids], np.uint32), list(id_by_string))

    @classmethod
    def from_tokens(cls, tokens: Sequence[Token]) -> PackedTokens:
        """Return ``tokens``, packed if they are not yet."""
        if isinstance(tokens, PackedTokens):
            return tokens
        return cls.from_columns(*(zip(*tokens, strict=True) if tokens else [()] * 4))

    def __len__(self) -> int:
        return int(self.columns.shape[1])

    @overload
    def __getitem__(self, index: int) -> Token: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Token]: ...
    def __getitem__(self, index: int | slice) -> Token | Sequence[Token]:
        if isinstance(index, slice):
            return [self[position] for position in range(*index.indices(len(self)))]
        start, end, lemma, pos = self.columns[:, index].tolist()
        return Token(start, end, self.strings[lemma], self.strings[pos])

    def __iter__(self) -> Iterator[Token]:
        starts, ends, lemmas, tags = self.columns.tolist()
        get_string = self.strings.__getitem__
        # Token's own constructor is a Python function, and several times slower.
        rows = zip(starts, ends, map(get_string, lemmas), map(get_string, tags), strict=True)
        return map(tuple.__new__, repeat(Token), rows)


@dataclass(slots=True)
class Text:
    """Running text to search. Texts with the same ``document`` are parts of one work."""

    text: str
    document: str = ""
    date: str = ""
    year: int | None = None
    group: str = ""
    """The period or other group that the input assigns."""
    source: str = ""
    metadata: dict[str, str] = field(default_factory=dict)
    tokens: Sequence[Token] | None = None
    location: str = ""
    """The file, and the row if any, for error messages."""
    author: str = ""
    """``Corpus`` derives it from ``metadata["author"]`` if it is empty."""

    def get_pos_at(self, start: int) -> str:
        """Return the part of speech of the token at offset ``start``, or an empty string."""
        if not (tokens := self.tokens):
            return ""
        if isinstance(tokens, PackedTokens):
            index = int(tokens.columns[0].searchsorted(np.uint32(start)))
        else:
            index = bisect_left(tokens, start, key=lambda token: token.start)
        return tokens[index].pos if index < len(tokens) and tokens[index].start == start else ""


@dataclass(slots=True)
class UsageRow(Text):
    """One usage that the input lists explicitly."""

    id: str = ""
    word: str = ""
    """Empty if the input marks a form without naming its target word."""
    lemma: str = ""
    pos: str = ""
    span: tuple[int, int] | None = None
    curated: bool = False
    """True if judgments may refer to it: it is not normalised or deduplicated by text."""


class Exclusion(NamedTuple):
    """A row or file that is excluded from the corpus."""

    reason: str
    source: str = ""
    """The name of the file, if a whole file is excluded."""


class NoTextError(InputError):
    """A file has no corpus text. It may be an auxiliary file, such as a list of authors."""


type Item = Text | Exclusion

_LOWERCASE_BYTES = bytes(range(256)).lower()
_NON_ALPHANUMERIC_BYTES = bytes(code for code in range(128) if not chr(code).isalnum())


def compute_fingerprint(text: str) -> int:
    """Return a 64-bit hash of ``text`` that ignores whitespace, punctuation and ASCII case."""
    if not text.isascii():
        # Testing for a character is several times faster than replacing one that is absent.
        for character in filter(text.__contains__, "‘’“”„«»–—…\xa0"):
            text = text.replace(character, "")
    letters = text.encode(errors="replace").translate(_LOWERCASE_BYTES, _NON_ALPHANUMERIC_BYTES)
    return int.from_bytes(blake2b(letters, digest_size=8).digest())
