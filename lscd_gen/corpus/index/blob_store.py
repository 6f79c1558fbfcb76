"""Index files: SQLite databases of checksummed blobs, in a private directory of bounded size."""

import marshal
import sqlite3
import weakref
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from enum import IntEnum
from pathlib import Path
from typing import Any

from filelock import FileLock

from lscd_gen.storage.staging import remove_staging_directories, stage_files

MAX_TOTAL_BYTES = 10_000_000_000
"""Of all index files. 100 million tokens of plain text take about 1 GB."""
_PAGE_SIZE = 16_384
_LOCK_TIMEOUT_SECONDS = 600
_NUMBER_BITS = 48


class BlobKind(IntEnum):
    """The content of a blob. Blobs of one kind are numbered."""

    MANIFEST = 0
    VOCABULARY = 1
    ITEM = 2
    ENTRIES = 3
    TERM_COUNTS = 4
    POSTINGS = 5


class DamagedIndexError(Exception):
    """A blob is missing or fails its checksum."""


class BlobStore:
    """The blobs of one open index file."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.close = weakref.finalize(self, connection.close)

    @classmethod
    def open(cls, path: Path) -> BlobStore:
        """Open the existing file ``path`` for reading, and mark it as recently used."""
        connection = sqlite3.connect(
            f"{path.absolute().as_uri()}?mode=ro&immutable=1", uri=True, check_same_thread=False
        )
        with suppress(OSError):
            path.touch()
        return cls(connection)

    def read_bytes(self, kind: BlobKind, number: int = 0) -> bytes:
        """Return the blob with ``kind`` and ``number``, or raise ``DamagedIndexError``."""
        key = kind << _NUMBER_BITS | number
        try:
            row = self._connection.execute(
                "SELECT checksum, data FROM blobs WHERE key = ?", (key,)
            ).fetchone()
        except (sqlite3.Error, UnicodeError) as error:
            raise DamagedIndexError(error) from error
        if not row or not isinstance(row[1], bytes) or row[0] != _compute_checksum(key, row[1]):
            raise DamagedIndexError(f"{kind.name} {number} is missing or fails its checksum")
        return row[1]

    def write_bytes(self, kind: BlobKind, number: int, data: bytes) -> None:
        """Store ``data`` as the blob with ``kind`` and ``number``."""
        key = kind << _NUMBER_BITS | number
        self._connection.execute(
            "REPLACE INTO blobs VALUES (?, ?, ?)", (key, _compute_checksum(key, data), data)
        )

    def write_value(self, kind: BlobKind, number: int, value: Any) -> None:
        """Store ``value``, which has only built-in types, as the blob with ``kind`` and ``number``."""
        self.write_bytes(kind, number, marshal.dumps(value))


@contextmanager
def lock_directory(directory: Path) -> Iterator[None]:
    """Create ``directory`` for this user alone, and exclude other writers from it during the block."""
    directory.mkdir(0o700, parents=True, exist_ok=True)
    directory.chmod(0o700)
    with FileLock(directory / "lock", timeout=_LOCK_TIMEOUT_SECONDS):
        remove_staging_directories(directory)
        yield


@contextmanager
def create_store(path: Path) -> Iterator[BlobStore]:
    """Yield an empty store that atomically replaces ``path`` after the block. Requires ``lock_directory``."""
    with (
        stage_files(path.parent, [path.name]) as staged_paths,
        closing(sqlite3.connect(staged_paths[path.name])) as connection,
    ):
        connection.executescript(
            f"PRAGMA page_size = {_PAGE_SIZE}; PRAGMA max_page_count = {MAX_TOTAL_BYTES // _PAGE_SIZE};"
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
            "CREATE TABLE blobs (key INTEGER PRIMARY KEY, checksum INTEGER, data BLOB)"
        )
        store = BlobStore(connection)
        yield store
        connection.commit()
    _evict_least_recently_used(path)


def _evict_least_recently_used(new_path: Path) -> None:
    other_paths = set(new_path.parent.glob(f"*{new_path.suffix}")) - {new_path}
    total_size = new_path.stat().st_size
    for path in sorted(other_paths, key=lambda path: path.stat().st_mtime_ns, reverse=True):
        if (total_size := total_size + path.stat().st_size) > MAX_TOTAL_BYTES:
            # Windows cannot delete a file that another process has open.
            with suppress(OSError):
                path.unlink()


def _compute_checksum(key: int, data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32(key.to_bytes(8)))
