"""Replacing files atomically."""

import os
import shutil
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_STAGING_PREFIX = ".saving-"


@contextmanager
def stage_files(directory: Path, names: Collection[str]) -> Iterator[dict[str, Path]]:
    """Replace files only after all of their new contents are on disk.

    If the block raises, the existing files are unchanged.

    Args:
        directory: The target directory. It is created if needed.
        names: The files to replace, relative to ``directory``.

    Yields:
        For each name, the temporary path that the caller must write.
    """
    # The name is deterministic, so that a retry removes what a killed process left behind.
    staging_directory = directory / f"{_STAGING_PREFIX}{zlib.crc32(max(names, default='').encode()):08x}"
    staged_paths = {name: staging_directory / str(index) for index, name in enumerate(names)}
    try:
        staging_directory.mkdir(parents=True, exist_ok=True)
        yield staged_paths
        for path in staged_paths.values():
            with path.open("ab") as file:
                os.fsync(file.fileno())
        for name, path in staged_paths.items():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            path.replace(directory / name)
        _sync_directory(directory)
    finally:
        shutil.rmtree(staging_directory, ignore_errors=True)


def remove_staging_directories(directory: Path) -> None:
    """Delete what killed processes staged in ``directory``. The caller must hold its lock."""
    for path in directory.glob(f"{_STAGING_PREFIX}{'[0-9a-f]' * 8}"):
        shutil.rmtree(path, ignore_errors=True)


def _sync_directory(directory: Path) -> None:
    """Make renames durable. Windows and some network file systems cannot sync a directory."""
    with suppress(OSError):
        descriptor = os.open(directory, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
