"""Serialisation of items, and inversion of a segment, which is a run of consecutive items."""

import marshal
from compression import zstd
from dataclasses import fields
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lscd_gen.corpus.items import Exclusion, Item, PackedTokens, Text, compute_fingerprint
from lscd_gen.corpus.language_filter import is_foreign_text
from lscd_gen.corpus.tokens import dehyphenate_text, mask_non_word_characters

LEMMA_PREFIX, TOKEN_FORM_PREFIX = " l", " f"
"""A term is a form of plain text, or one of these and a token's lemma or, if it has none, its form."""

_MARSHAL_VERSION = 2
"""Later versions depend on object identity, so that a rebuilt index could have other segment boundaries."""
_FIELD_NAMES = [field.name for field in fields(Text) if field.name != "tokens"]
_get_field_values = attrgetter(*_FIELD_NAMES)

type Positions = NDArray[np.uint32]


class TextEntry(NamedTuple):
    """What a search needs to know of a text without loading it."""

    year: int | None
    group: str
    length: int
    """Characters before dehyphenation."""
    fingerprint: int
    is_foreign: bool
    is_tagged: bool
    token_count: int
    offset: int
    """The segment position of its first character or, if it is tagged, its first token."""


class Segment(NamedTuple):
    """The inverted form of some items."""

    entries: list[tuple[Any, ...]]
    """The fields of each item's ``TextEntry`` or ``Exclusion``."""
    modified_items: dict[int, bytes]
    """Index in the segment → the dehyphenated item."""
    terms: list[str]
    term_counts: Positions
    postings: Positions
    """The segment positions of all tokens, grouped by term."""


def serialise_item(item: Item) -> bytes:
    """Return ``item``, which is not a ``UsageRow``, as bytes for ``deserialise_item``."""
    if isinstance(item, Exclusion):
        return marshal.dumps((None, tuple(item)), _MARSHAL_VERSION)
    tokens = None if item.tokens is None else PackedTokens.from_tokens(item.tokens)
    details = None if tokens is None else (zstd.compress(tokens.columns.tobytes(), 1), tokens.strings)
    return marshal.dumps((_get_field_values(item), details), _MARSHAL_VERSION)


def deserialise_item(data: bytes) -> Item:
    """Return the item that ``serialise_item`` converted to ``data``."""
    values, details = marshal.loads(data)
    if values is None:
        return Exclusion(*details)
    text = Text(**dict(zip(_FIELD_NAMES, values, strict=True)))
    if details:
        text.tokens = PackedTokens(
            np.frombuffer(zstd.decompress(details[0]), np.uint32).reshape(4, -1), details[1]
        )
    return text


def invert_segment(language: str, serialised_items: list[bytes]) -> Segment:
    """Dehyphenate, describe and tokenise ``serialised_items``, which are in ``language``."""
    # Deferred because a search of an existing index does not need it.
    import pyarrow as pa

    entries: list[tuple[Any, ...]] = []
    modified_items, term_arrays, position_arrays = {}, [pa.array([], pa.string())], [np.zeros(0, np.intp)]
    offset = 0
    for index, item in enumerate(map(deserialise_item, serialised_items)):
        if isinstance(item, Exclusion):
            entries.append(tuple(item))
            continue
        content = item.text
        if item.tokens is None:
            item.text = dehyphenate_text(content, language)
            if item.text != content:
                modified_items[index] = serialise_item(item)
            terms, positions = _split_plain_text(item.text)
        else:
            terms = _build_token_terms(content, PackedTokens.from_tokens(item.tokens))
            positions = np.arange(len(terms))
        entry = TextEntry(
            item.year,
            item.group,
            len(content),
            compute_fingerprint(content),
            is_foreign_text(content, language),
            item.tokens is not None,
            len(positions),
            offset,
        )
        entries.append(tuple(entry))
        term_arrays.append(terms)
        position_arrays.append(positions + offset)
        offset += max(len(item.text), len(positions))
    encoded_terms = pa.concat_arrays(term_arrays).dictionary_encode()
    term_ids = np.from_dlpack(encoded_terms.indices).astype(np.int64)
    postings = np.sort(term_ids << 32 | np.concatenate(position_arrays)).astype(np.uint32)
    term_counts = np.bincount(term_ids).astype(np.uint32)
    return Segment(entries, modified_items, encoded_terms.dictionary.to_pylist(), term_counts, postings)


def _split_plain_text(text: str) -> tuple[Any, NDArray[np.intp]]:
    """Return the forms of ``text`` as an Arrow array, and their character offsets."""
    import pyarrow as pa

    masked_text = f" {mask_non_word_characters(text)} "
    data = np.frombuffer(masked_text.encode(), np.uint8)
    is_letter = data != ord(" ")
    starts, ends = np.flatnonzero(is_letter[1:] != is_letter[:-1]).reshape(-1, 2).T
    offsets = np.concatenate([[0], np.cumsum(ends - starts)]).astype(np.int32)
    forms = pa.StringArray.from_buffers(len(starts), pa.py_buffer(offsets), pa.py_buffer(data[is_letter]))
    if len(data) != len(masked_text):
        # A UTF-8 continuation byte starts with the bits 10.
        starts = starts - np.searchsorted(np.flatnonzero(data & 0xC0 == 0x80), starts, "right")
    return forms, starts


def _build_token_terms(text: str, tokens: PackedTokens) -> Any:
    """Return the term of each of the ``tokens`` of ``text`` as an Arrow array."""
    import pyarrow as pa

    starts, ends, term_ids, _ = tokens.columns.copy()
    terms = [LEMMA_PREFIX + lemma for lemma in tokens.strings]
    if "" in tokens.strings:
        indices = np.flatnonzero(term_ids == tokens.strings.index(""))
        term_ids[indices] = np.arange(len(indices)) + len(terms)
        spans = zip(starts[indices].tolist(), ends[indices].tolist(), strict=True)
        terms += [TOKEN_FORM_PREFIX + text[start:end] for start, end in spans]
    return pa.array(terms, pa.string()).take(term_ids)
