"""Stores whether a model's fast paths agree with its plain forward pass, so that each is checked once."""

import contextlib
import hashlib
import logging
from importlib.metadata import version
from pathlib import Path

logger = logging.getLogger(__name__)

# Increment whenever a fast path or its check changes.
_CHECK_VERSION = 1
_VERDICTS = {b"agrees": True, b"disagrees": False}


class VerdictStore:
    """One file per verdict in ``cache_directory``, for the model ``revision`` and the installed libraries."""

    def __init__(self, cache_directory: Path, revision: str) -> None:
        self._directory = cache_directory / "verdicts"
        key = repr((_CHECK_VERSION, revision, version("transformers"), version("torch")))
        self._digest = hashlib.sha256(key.encode()).hexdigest()[:16]

    def load_verdict(self, fast_path: str) -> bool | None:
        """Return whether ``fast_path`` agrees, or None if its verdict is absent or corrupt."""
        try:
            return _VERDICTS.get(self._get_path(fast_path).read_bytes())
        except OSError:
            return None

    def save_verdict(self, fast_path: str, agrees: bool) -> None:
        """Record whether ``fast_path`` ``agrees`` with the plain forward pass."""
        verdict = "agrees" if agrees else "disagrees"
        logger.info("Fast path %r %s with the plain forward pass", fast_path, verdict)
        # An unwritable cache is reported when outputs are saved.
        with contextlib.suppress(OSError):
            self._directory.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._directory.mkdir(exist_ok=True)
            self._get_path(fast_path).write_text(verdict, "ascii")

    def _get_path(self, fast_path: str) -> Path:
        return self._directory / f"{self._digest}.{fast_path}"
