"""Reconstruction of running text from tokens with lemmas and tags.

Readers append cached ``Fragment`` tuples to a list, and offsets are computed once per text without a Python
loop, because the cost per token dominates the time to read a tagged corpus.
"""

from collections import defaultdict
from dataclasses import replace
from functools import lru_cache
from itertools import count
from operator import itemgetter

import numpy as np

from lscd_gen.corpus.items import PackedTokens, Text
from lscd_gen.corpus.targets import normalise_pos_tag

MAX_PART_TOKENS = 40_000
"""A longer tagged document is yielded in parts, since tokens use much more memory than text."""
MAX_PART_LENGTH = 400_000
"""Characters after which a part ends even if the sentence does not."""

type Fragment = tuple[str, int, str, str]
"""Text, then the length, lemma and part of speech of the token that ends with it. Length 0 is no token."""

PARAGRAPH_BREAK: Fragment = ("\n\n", 0, "", "")
_MISSING_LEMMA_VALUES = {"_", "-", "--", "<unknown>", "|", "unknown-x", "@card@", "\0", "<nul>"}


@lru_cache(maxsize=1 << 16)
def build_fragment(form: str, lemma: str, tag: str, separator: str = " ") -> Fragment:
    """Return ``form`` after ``separator``, as a token with ``lemma`` and ``tag`` unless it is punctuation."""
    token_length = len(form) if any(map(str.isalnum, form)) else 0
    # Korp lists alternative lemmas as |first|second|.
    first_lemma = "" if lemma in _MISSING_LEMMA_VALUES else lemma.strip("|").split("|")[0]
    return separator + form, token_length, first_lemma, normalise_pos_tag(tag)


def strip_separator(fragment: Fragment) -> Fragment:
    """Return ``fragment`` without its leading space."""
    return fragment[0].removeprefix(" "), *fragment[1:]


class TaggedTextBuilder:
    """Accumulates fragments of text."""

    def __init__(self) -> None:
        self.fragments: list[Fragment] = []
        """The same list for the life of the builder, so a reader can bind its ``append``."""
        self._measured_count = self._measured_length = 0

    def append_word(self, form: str, lemma: str = "", tag: str = "") -> None:
        """Append a space and ``form``, as a token with ``lemma`` and ``tag``."""
        self.fragments.append(build_fragment(form, lemma, tag))

    def append_subword(self, token_length: int, lemma: str, tag: str) -> None:
        """Add a token with ``lemma`` and ``tag`` that spans the last ``token_length`` characters.

        Each part of a multiword token, such as Spanish "dámelo", spans the whole token.
        """
        self.fragments.append(("", token_length, *build_fragment("", lemma, tag)[2:]))

    def end_sentence(self) -> None:
        """Insert a paragraph break after a sentence without final punctuation, such as a heading."""
        if self.fragments and (self.fragments[-1][0][-1:] or "a").isalnum():
            self.fragments.append(PARAGRAPH_BREAK)

    def is_oversized(self) -> bool:
        """Return True if the text exceeds ``MAX_PART_LENGTH``."""
        self._measured_length += sum(map(len, map(itemgetter(0), self.fragments[self._measured_count :])))
        self._measured_count = len(self.fragments)
        return self._measured_length > MAX_PART_LENGTH

    def flush_text(self, defaults: Text) -> Text:
        """Return the accumulated text with the metadata of ``defaults``, and reset the builder."""
        fragments = self.fragments
        if fragments:
            fragments[0] = strip_separator(fragments[0])
        content = "".join(map(itemgetter(0), fragments))
        # Most fragments are repeats, so only the distinct ones are unpacked.
        id_by_fragment: dict[Fragment, int] = defaultdict(count().__next__)
        ids = np.fromiter(map(id_by_fragment.__getitem__, fragments), np.intp, len(fragments))
        fragments.clear()
        self._measured_count = self._measured_length = 0
        if not id_by_fragment:
            return replace(defaults, text="", tokens=None)
        parts, lengths, lemmas, tags = zip(*id_by_fragment, strict=True)
        distinct = PackedTokens.from_columns(lengths, list(map(len, parts)), lemmas, tags)
        # The first two rows hold the lengths of the token and the fragment until they become offsets.
        columns = distinct.columns.take(ids, 1)
        is_token = columns[0] > 0
        columns[1] = columns[1].cumsum()
        columns[0] = columns[1] - columns[0]
        tokens = PackedTokens(columns.compress(is_token, 1), distinct.strings)
        return replace(defaults, text=content, tokens=tokens or None)
