"""Access to the index of an input, which is built or rebuilt when it is missing, stale or damaged."""

import logging
import marshal
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from lscd_gen.config import PathLike, get_cache_directory
from lscd_gen.corpus.index import blob_store
from lscd_gen.corpus.index.blob_store import (
    BlobKind,
    BlobStore,
    DamagedIndexError,
    create_store,
    lock_directory,
)
from lscd_gen.corpus.index.builder import (
    BLOBS_PER_SEGMENT,
    POSTINGS_PER_BLOB,
    Manifest,
    UsageListError,
    build_index,
)
from lscd_gen.corpus.index.input_state import get_index_name, read_input_state
from lscd_gen.corpus.index.segments import Positions, TextEntry, deserialise_item
from lscd_gen.corpus.items import Exclusion, Item, Text
from lscd_gen.errors import StorageError
from lscd_gen.schemas.arrays import Mask
from lscd_gen.schemas.text import Layout

MIN_INDEXED_BYTES = 16_000_000
"""A smaller input is read again in a second or two."""
INDEX_DIRECTORY_NAME = "corpus-index"

_BUILD_ERRORS = (OSError, sqlite3.Error, UnicodeError, DamagedIndexError, UsageListError)
_logger = logging.getLogger(__name__)

type TermSelector = Callable[[list[str]], Mask]
"""Takes the vocabulary, and marks the terms to locate."""


@dataclass(slots=True, kw_only=True)
class IndexedText(Text):
    """A text in an index, with only its year and group. ``CorpusIndex.load_text`` returns the whole."""

    number: int
    entry: TextEntry
    positions: Sequence[int]
    """The ascending character offsets or, if it is tagged, token indices of the selected terms."""


def open_index(
    paths: list[Path],
    layout: Layout,
    language: str | None,
    read_items: Callable[[], Iterable[Item]],
    cache_directory: PathLike | None = None,
) -> CorpusIndex | None:
    """Open the index of an input, and build it if necessary.

    Args:
        paths: The input's files and directories.
        layout: The options that they are read with.
        language: A normalised ISO 639 code, or None to detect the language.
        read_items: Reads the input.
        cache_directory: Overrides the default cache directory.

    Returns:
        The index, or None if the input is small, too large or a list of usages, or the cache is unwritable.
    """
    try:
        state = read_input_state(paths, MIN_INDEXED_BYTES)
        if state is None or state.size > blob_store.MAX_TOTAL_BYTES // 2:
            return None
        path = get_cache_directory(cache_directory) / INDEX_DIRECTORY_NAME / get_index_name(paths, layout)
        return CorpusIndex(path, paths, state.fingerprint, language, read_items)
    except _BUILD_ERRORS as error:
        _logger.info("Corpus index: not used (%r)", error)
        return None


class CorpusIndex:
    """The items of an input, and the positions of its terms. Use ``open_index``."""

    def __init__(
        self,
        path: Path,
        input_paths: list[Path],
        input_fingerprint: str,
        language: str | None,
        read_items: Callable[[], Iterable[Item]],
    ) -> None:
        self._path, self._input_paths, self._input_fingerprint = path, input_paths, input_fingerprint
        self._requested_language, self._read_items = language, read_items
        if not self._open_current_store():
            with lock_directory(path.parent):
                # Another process may have built it while this one waited for the lock.
                if not self._open_current_store():
                    self._build_store()
        _logger.info("Corpus index: %s (language: %s)", path, self._manifest.language)
        self.language, self.item_count = self._manifest.language, self._manifest.item_count

    def iter_entries(self, select_terms: TermSelector | None = None) -> Iterator[Item]:
        """Yield an ``IndexedText`` or ``Exclusion`` per item, with the positions of ``select_terms``."""
        is_selected = select_terms(marshal.loads(self._read(BlobKind.VOCABULARY))) if select_terms else None
        number = 0
        for segment in range(self._manifest.segment_count):
            positions = np.zeros(0, np.uint32) if is_selected is None else self._locate(segment, is_selected)
            entries = [
                (Exclusion if len(values) == len(Exclusion._fields) else TextEntry)(*values)
                for values in marshal.loads(self._read(BlobKind.ENTRIES, segment))
            ]
            offsets = [entry.offset for entry in entries if isinstance(entry, TextEntry)]
            ends, start = iter([*np.searchsorted(positions, offsets[1:]).tolist(), len(positions)]), 0
            for entry in entries:
                if isinstance(entry, Exclusion):
                    yield entry
                else:
                    end = next(ends)
                    text_positions = (positions[start:end] - entry.offset).tolist() if start < end else ()
                    yield IndexedText(
                        "",
                        year=entry.year,
                        group=entry.group,
                        number=number,
                        entry=entry,
                        positions=text_positions,
                    )
                    start = end
                number += 1

    def load_text(self, text: IndexedText) -> Text:
        """Return ``text`` whole and dehyphenated."""
        item = deserialise_item(self._read(BlobKind.ITEM, text.number))
        assert isinstance(item, Text)
        return item

    def _locate(self, segment: int, is_selected: Mask) -> Positions:
        @cache
        def read_postings(index: int) -> Positions:
            return np.frombuffer(
                self._read(BlobKind.POSTINGS, segment * BLOBS_PER_SEGMENT + index), np.uint32
            )

        term_ids, counts = np.frombuffer(self._read(BlobKind.TERM_COUNTS, segment), np.uint32).reshape(2, -1)
        ends, selected = np.cumsum(counts, dtype=np.int64), is_selected[term_ids]
        parts = [np.zeros(0, np.uint32)]
        for start, end in zip((ends - counts)[selected].tolist(), ends[selected].tolist(), strict=True):
            for index in range(start // POSTINGS_PER_BLOB, (end - 1) // POSTINGS_PER_BLOB + 1):
                blob_start = index * POSTINGS_PER_BLOB
                parts.append(read_postings(index)[max(0, start - blob_start) : end - blob_start])
        return np.sort(np.concatenate(parts))

    def _open_current_store(self) -> bool:
        """Open the index file, and return whether it describes the input in the requested language."""
        with suppress(sqlite3.Error, DamagedIndexError):
            self._store = BlobStore.open(self._path)
            values = marshal.loads(self._store.read_bytes(BlobKind.MANIFEST))
            if values[0] == self._input_fingerprint:
                self._manifest = manifest = Manifest(*values)
                language = self._requested_language
                if manifest.language == language if language else manifest.is_language_detected:
                    return True
        if hasattr(self, "_store"):
            self._store.close()
        return False

    def _build_store(self) -> None:
        _logger.info("Corpus index: building %s", self._path)
        with create_store(self._path) as store:
            build_index(store, self._read_items(), self._requested_language, self._input_fingerprint)
        if not self._open_current_store():
            raise DamagedIndexError(f"{self._path} is unreadable")

    def _read(self, kind: BlobKind, number: int = 0) -> bytes:
        """Return a blob. Building is deterministic, so a search continues in a rebuilt index."""
        with suppress(DamagedIndexError):
            return self._store.read_bytes(kind, number)
        try:
            self._store.close()
            state = read_input_state(self._input_paths)
            if not state or state.fingerprint != self._input_fingerprint:
                raise DamagedIndexError("the input has changed")
            with lock_directory(self._path.parent):
                self._build_store()
            return self._store.read_bytes(kind, number)
        except _BUILD_ERRORS as error:
            raise StorageError(
                f"The corpus index {self._path} is damaged and cannot be rebuilt: {error}.",
                "Delete the file and repeat the search.",
            ) from error
