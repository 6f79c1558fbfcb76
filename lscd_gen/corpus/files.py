"""File access with transparent decompression and size limits."""

import bz2
import codecs
import gzip
import lzma
import os
import re
import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from lscd_gen.corpus.encodings import Encoding, build_decoding_error, reject_misdecoded_utf8, resolve_encoding
from lscd_gen.errors import InputError

MAX_TEXT_LENGTH = 50_000_000
"""Characters in one line, cell or document. *War and Peace* has three million."""
MAX_COMPRESSION_RATIO = 200
"""Prose compresses about 4:1, and tagged XML up to 50:1."""

_ZSTD_WINDOW_LOG = 31
"""Reddit dumps use a 2 GiB window. The default limit is 128 MiB."""

_OPENERS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": partial(zstd.open, options={zstd.DecompressionParameter.window_log_max: _ZSTD_WINDOW_LOG}),
}
# Reddit's monthly and per-subreddit dumps, a Twitter archive, and TempoWiC.
_JSON_NAME_PATTERN = re.compile(
    r"R[CS]_(v2_)?\d{4}-[\d-]+|\w+_(comments|submissions)|tweets?(-part\d+)?\.js|.+\.jl"
)


def strip_compression_suffix(path: Path) -> Path:
    """Return ``path`` without its compression suffix."""
    return path.with_suffix("") if path.suffix.lower() in _OPENERS else path


def get_format_suffix(path: Path) -> str:
    """Return the lower-case suffix of ``path``, without compression; ``.jsonl`` for a JSON dump."""
    stripped_path = strip_compression_suffix(path)
    return ".jsonl" if _JSON_NAME_PATTERN.fullmatch(stripped_path.name) else stripped_path.suffix.lower()


def get_max_decompressed_size(path: Path) -> int:
    """Return the maximum number of bytes that ``path`` may decompress to."""
    return max(MAX_TEXT_LENGTH, MAX_COMPRESSION_RATIO * path.stat().st_size)


def build_compression_error(path: Path) -> InputError:
    """Return the error for a ``path`` that exceeds ``MAX_COMPRESSION_RATIO``."""
    return InputError(
        f"{path} decompresses to over {MAX_COMPRESSION_RATIO} times its size.",
        "If the file is trusted, decompress it first.",
    )


def build_length_error(location: object, max_length: int = MAX_TEXT_LENGTH) -> InputError:
    """Return the error for text at ``location`` that exceeds ``max_length`` characters."""
    return InputError(f"{location} is longer than {max_length:,} characters. Split it into smaller parts.")


@contextmanager
def open_file(path: Path, encoding: Encoding | None = None, newline: str | None = None) -> Iterator[IO[Any]]:
    """Open and decompress a file.

    Args:
        path: A plain, gzip, bzip2, xz or Zstandard file.
        encoding: The text encoding, or None for binary mode.
        newline: As in ``open``.

    Raises:
        InputError: The file cannot be read or decoded.
    """
    name = "" if encoding is None else resolve_encoding(path, encoding)
    codec = "utf-8-sig" if name and codecs.lookup(name).name == "utf-8" else name or None
    opener = _OPENERS.get(path.suffix.lower(), open)
    try:
        with opener(path, "rt" if codec else "rb", encoding=codec, newline=newline) as file:
            yield file
    except UnicodeError as error:
        raise build_decoding_error(path, name) from error
    except (OSError, EOFError, lzma.LZMAError, zlib.error, zstd.ZstdError) as error:
        raise InputError(f"Can't read {path}: {getattr(error, 'strerror', None) or error}.") from error


def read_text(path: Path, encoding: Encoding = "utf-8") -> str:
    """Return the contents of ``path``, decoded with ``encoding``."""
    with open_file(path, encoding) as file:
        text: str = file.read(MAX_TEXT_LENGTH + 1)
    if len(text) > MAX_TEXT_LENGTH:
        raise build_length_error(path)
    reject_misdecoded_utf8(path, text, encoding)
    return text


def read_lines(path: Path, encoding: Encoding = "utf-8", newline: str | None = None) -> Iterator[str]:
    """Stream the lines of ``path``, with their terminators. See ``open_file`` for the parameters."""
    with open_file(path, encoding, newline) as file:
        decompressed_size, max_size, is_checked = 0, MAX_TEXT_LENGTH, False
        for line_number, line in enumerate(iter(lambda: file.readline(MAX_TEXT_LENGTH + 1), ""), 1):
            if not (is_checked or line.isascii()):
                reject_misdecoded_utf8(path, line, encoding)
                is_checked = True
            if len(line) > MAX_TEXT_LENGTH:
                raise build_length_error(f"{path}, line {line_number}")
            # The per-line overhead bounds the time spent on many empty lines.
            if (decompressed_size := decompressed_size + len(line) + 20) > max_size:
                max_size = check_compression_ratio(path, file, decompressed_size)
            yield line


def check_compression_ratio(path: Path, file: IO[Any], decompressed_size: int) -> int:
    """Check the decompressed size against the compressed bytes consumed.

    Args:
        path: The file's path, for the error message.
        file: The open file.
        decompressed_size: The amount of data read from ``file``.

    Returns:
        The maximum decompressed size at the current file offset.

    Raises:
        InputError: ``decompressed_size`` exceeds that maximum.
    """
    max_size = max(MAX_TEXT_LENGTH, MAX_COMPRESSION_RATIO * os.lseek(file.fileno(), 0, os.SEEK_CUR))
    if decompressed_size > max_size:
        raise build_compression_error(path)
    return max_size
