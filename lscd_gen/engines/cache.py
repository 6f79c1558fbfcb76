"""Caches engine outputs in SQLite, keyed by the engine's identity and the request."""

import contextlib
import hashlib
import json
import logging
import sqlite3
import time
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from lscd_gen.engines.protocol import (
    Branch,
    Engine,
    IndexedOutputs,
    Output,
    Request,
)
from lscd_gen.engines.wrapper import EngineWrapper
from lscd_gen.errors import Argument, StorageError
from lscd_gen.progress import track_progress

logger = logging.getLogger(__name__)

# Increment whenever a change to an engine changes its outputs.
_CACHE_VERSION = 1
_FLUSH_INTERVAL_SECONDS = 1.0


class CachedEngine(EngineWrapper):
    """Caches each branch separately, so a request that adds a branch computes only that branch.

    Args:
        engine: The engine that computes cache misses.
        directory: The cache directory.
        task: The label of the progress bar.
    """

    def __init__(self, engine: Engine, directory: Path, task: str = "Reading") -> None:
        super().__init__(engine)
        self._path = directory / "outputs.sqlite"
        self._task = task

    def run(self, requests: Sequence[Request]) -> Iterator[IndexedOutputs]:
        """Yield the index and outputs of each of ``requests``, cache hits first."""
        # Duplicate requests are computed once, so their outputs are identical.
        indices_by_request: dict[Request, list[int]] = {}
        for index, request in enumerate(requests):
            indices_by_request.setdefault(request, []).append(index)

        with self._open_database() as database:
            incomplete: list[tuple[Request, list[Output | None]]] = []
            for request, indices in indices_by_request.items():
                cached_outputs = [
                    _load_output(database, self._compute_key(request, branch)) for branch in request.branches
                ]
                if None in cached_outputs:
                    incomplete.append((request, cached_outputs))
                else:
                    yield from ((index, tuple(filter(None, cached_outputs))) for index in indices)
            hit_count = len(indices_by_request) - len(incomplete)
            logger.info("Cache for %s: %d hits, %d misses", self.identity.model, hit_count, len(incomplete))
            if incomplete:
                for request, outputs in self._compute_missing_outputs(database, incomplete):
                    yield from ((index, outputs) for index in indices_by_request[request])

    def _compute_missing_outputs(
        self, database: sqlite3.Connection, incomplete: list[tuple[Request, list[Output | None]]]
    ) -> Iterator[tuple[Request, tuple[Output, ...]]]:
        missing_requests = [
            replace(
                request,
                branches=tuple(
                    branch
                    for branch, output in zip(request.branches, cached_outputs, strict=True)
                    if not output
                ),
            )
            for request, cached_outputs in incomplete
        ]
        pending_rows: list[tuple[bytes, bytes]] = []
        last_flush_time = time.monotonic()

        def flush_rows() -> None:
            with database:
                database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", pending_rows)
            pending_rows.clear()

        try:
            for index, outputs in track_progress(
                self._engine.run(missing_requests), self._task, len(missing_requests), "prompt"
            ):
                request, cached_outputs = incomplete[index]
                for branch, output in zip(missing_requests[index].branches, outputs, strict=True):
                    key = self._compute_key(request, branch)
                    pending_rows.append((key, _serialise_output(key, output)))
                if time.monotonic() - last_flush_time > _FLUSH_INTERVAL_SECONDS:
                    flush_rows()
                    last_flush_time = time.monotonic()
                new_outputs = iter(outputs)
                yield request, tuple(output or next(new_outputs) for output in cached_outputs)
        finally:
            flush_rows()

    def _compute_key(self, request: Request, branch: Branch) -> bytes:
        parts = [
            _CACHE_VERSION,
            vars(self.identity),
            request.prefix,
            request.body,
            request.span,
            vars(branch),
        ]
        return hashlib.sha256(json.dumps(parts).encode()).digest()

    @contextlib.contextmanager
    def _open_database(self) -> Iterator[sqlite3.Connection]:
        try:
            # Outputs derive from the user's text, so only the owner may read them.
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise self._create_storage_error(error) from error
        try:
            with contextlib.closing(sqlite3.connect(self._path, timeout=60)) as database:
                database.execute("CREATE TABLE IF NOT EXISTS answers (key BLOB PRIMARY KEY, answer BLOB)")
                yield database
        except sqlite3.Error as error:
            raise self._create_storage_error(error) from error

    def _create_storage_error(self, error: Exception) -> StorageError:
        return StorageError(
            f"The cache {self._path} cannot be used: {error}.",
            "Free disk space or, if the file is corrupt, delete it; its contents can be recomputed.",
            t"Set {Argument('cache')} to use a different directory.",
        )


def _serialise_output(key: bytes, output: Output) -> bytes:
    """Return a checksum (SQLite has none), a line of JSON and the raw states."""
    states = np.zeros(0) if output.states is None else output.states
    fields = [output.text, output.truncated, output.top_tokens, output.scores, len(states)]
    content = json.dumps(fields).encode() + b"\n" + states.astype("<f4").tobytes()
    return _compute_checksum(key, content) + content


def _load_output(database: sqlite3.Connection, key: bytes) -> Output | None:
    """Return the cached output, or None if it is absent or corrupt."""
    row = database.execute("SELECT CAST(answer AS BLOB) FROM answers WHERE key = ?", (key,)).fetchone()
    if not row or not row[0] or row[0][:4] != _compute_checksum(key, row[0][4:]):
        return None
    fields, _, states = row[0][4:].partition(b"\n")
    text, truncated, top_tokens, scores, layer_count = json.loads(fields)
    vectors = np.frombuffer(states, "<f4").reshape(layer_count, -1) if layer_count else None
    return Output(vectors, text, truncated, tuple(map(tuple, top_tokens)), tuple(scores))


def _compute_checksum(key: bytes, content: bytes) -> bytes:
    return zlib.crc32(content, zlib.crc32(key)).to_bytes(4, "little")
