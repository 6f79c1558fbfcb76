"""Fingerprints of everything that determines an index's content, computed without reading the corpus."""

import hashlib
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from lscd_gen.corpus.readers.directories import list_corpus_files
from lscd_gen.schemas.text import Layout
from lscd_gen.version import __version__

# Readers look for these beside the input and up to two directories above it.
_METADATA_FILE_PATTERN = re.compile(r"metadata\..*|.*sources.*\.txt|.*mets\.xml|.*-meta(-en)?\.tsv", re.I)
_LIBRARIES = ("simplemma", "stopwordsiso", "py3langid", "lxml", "pypdfium2")


class InputState(NamedTuple):
    """The state of some input files."""

    fingerprint: str
    """Changes with any file, any metadata table and the code that reads them."""
    size: int
    """Bytes."""


def get_index_name(paths: list[Path], layout: Layout) -> str:
    """Return the file name of the index of ``paths``, read with ``layout``."""
    return f"{_compute_hash([list(map(str, paths)), layout.model_dump()])}.sqlite"


def read_input_state(paths: list[Path], min_size: int = 0) -> InputState | None:
    """Return the state of the files and directories ``paths``, or None below ``min_size`` bytes."""
    files = [file for path in paths for file in (list_corpus_files(path) if path.is_dir() else [path])]
    statuses = list(map(os.stat, files))
    if (size := sum(status.st_size for status in statuses)) < min_size:
        return None
    metadata_files = sorted(_iter_metadata_files(paths))
    # The change time also reveals an edit that restores the size and the modification time.
    states = [
        (str(file), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        for file, status in zip(
            files + metadata_files, [*statuses, *map(os.stat, metadata_files)], strict=True
        )
    ]
    return InputState(_compute_hash([__version__, _describe_code(), states]), size)


def _iter_metadata_files(paths: list[Path]) -> Iterator[Path]:
    roots = {path if path.is_dir() else path.parent for path in paths}
    parents = {parent for root in roots for parent in (root, *root.parents[:2])}
    for directory in parents | {parent / "shared" for parent in parents}:
        with suppress(OSError):
            matches = (path for path in directory.iterdir() if _METADATA_FILE_PATTERN.fullmatch(path.name))
            yield from filter(Path.is_file, matches)


@cache
def _describe_code() -> list[str]:
    """Identify the code that builds an index. In a checkout, it changes without a new version number."""
    modules = sorted(Path(__file__).parents[1].rglob("*.py"))
    source_hash = hashlib.sha256(b"".join(map(Path.read_bytes, modules))).hexdigest()
    return [source_hash, sys.version, *map(version, _LIBRARIES)]


def _compute_hash(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:32]
