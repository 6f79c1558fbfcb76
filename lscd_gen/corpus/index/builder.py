"""Construction of an index in two passes: store the items, then invert them in the corpus's language."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from lscd_gen.corpus.index.blob_store import BlobKind, BlobStore
from lscd_gen.corpus.index.segments import invert_segment, serialise_item
from lscd_gen.corpus.items import Item, Text, UsageRow
from lscd_gen.corpus.language import detect_language
from lscd_gen.corpus.language_filter import select_majority_excerpts
from lscd_gen.corpus.parallel import map_tasks
from lscd_gen.progress import track_progress

SEGMENT_BYTES = 4_000_000
POSTINGS_PER_BLOB = 4096
BLOBS_PER_SEGMENT = 1 << 20
"""The stride between the numbers of consecutive segments' first postings blobs."""


class Manifest(NamedTuple):
    """What an index was built from."""

    input_fingerprint: str
    language: str
    is_language_detected: bool
    segment_count: int
    item_count: int


class UsageListError(Exception):
    """The input lists usages, so it is not searched and needs no index."""


def build_index(
    store: BlobStore, items: Iterable[Item], language: str | None, input_fingerprint: str
) -> None:
    """Write the index of ``items`` to the empty ``store``.

    Args:
        store: The destination.
        items: The whole input.
        language: A normalised ISO 639 code, or None to detect the language.
        input_fingerprint: Identifies the state of the input.

    Raises:
        UsageListError: An item is a ``UsageRow``.
    """
    boundaries = [0]

    def store_items() -> Iterator[str]:
        size = item_count = 0
        for item_count, item in enumerate(track_progress(items, "Reading", unit=" texts"), 1):
            if isinstance(item, UsageRow):
                raise UsageListError
            store.write_bytes(BlobKind.ITEM, item_count - 1, data := serialise_item(item))
            if (size := size + len(data)) >= SEGMENT_BYTES:
                boundaries.append(item_count)
                size = 0
            if isinstance(item, Text):
                yield item.text
        boundaries.append(item_count)

    texts = store_items()
    corpus_language = language or detect_language(select_majority_excerpts(texts))
    deque(texts, maxlen=0)

    ranges = [range(start, end) for start, end in pairwise(boundaries) if start < end]
    tasks = ([store.read_bytes(BlobKind.ITEM, number) for number in numbers] for numbers in ranges)
    segments = track_progress(
        map_tasks(partial(invert_segment, corpus_language), tasks), "Indexing", len(ranges), " segments"
    )
    id_by_term: dict[str, int] = defaultdict(count().__next__)
    for number, (_, segment) in enumerate(segments):
        for index, data in segment.modified_items.items():
            store.write_bytes(BlobKind.ITEM, ranges[number][index], data)
        store.write_value(BlobKind.ENTRIES, number, segment.entries)
        term_ids = np.fromiter(map(id_by_term.__getitem__, segment.terms), np.uint32)
        store.write_bytes(BlobKind.TERM_COUNTS, number, term_ids.tobytes() + segment.term_counts.tobytes())
        for index, start in enumerate(range(0, len(segment.postings), POSTINGS_PER_BLOB)):
            data = segment.postings[start : start + POSTINGS_PER_BLOB].tobytes()
            store.write_bytes(BlobKind.POSTINGS, number * BLOBS_PER_SEGMENT + index, data)
    store.write_value(BlobKind.VOCABULARY, 0, list(id_by_term))
    manifest = Manifest(input_fingerprint, corpus_language, not language, len(ranges), boundaries[-1])
    store.write_value(BlobKind.MANIFEST, 0, tuple(manifest))
