"""Recursive listing of the corpus files in a directory."""

import os
from pathlib import Path

from lscd_gen.errors import InputError

_HIDDEN_PREFIXES = (".", "~$", "__")


def list_corpus_files(directory: Path) -> list[Path]:
    """List ``directory`` recursively, without hidden files, office lock files and saved analyses."""
    files: list[Path] = []
    visited: set[Path] = set()
    for name, subdirectories, names in os.walk(directory, onerror=_raise_walk_error, followlinks=True):
        current_directory = Path(name)
        is_included = current_directory.resolve() not in visited and (
            current_directory == directory or "analysis.json" not in names
        )
        visited.add(current_directory.resolve())
        subdirectories[:] = sorted(
            entry for entry in subdirectories if is_included and not entry.startswith(_HIDDEN_PREFIXES)
        )
        files += (
            current_directory / entry
            for entry in names
            if is_included and not entry.startswith(_HIDDEN_PREFIXES)
        )
    # Keep broken symlinks, so that reading them raises an error.
    return sorted(path for path in files if path.is_file() or not path.exists())


def _raise_walk_error(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError):
        raise InputError(f"Can't read {error.filename}: {error.strerror}.") from error
