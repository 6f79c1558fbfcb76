"""Size-limited access to the head, lines and bytes of a document file."""

from collections.abc import Iterator
from pathlib import Path

from lscd_gen.corpus.encodings import Encoding, reject_misdecoded_utf8
from lscd_gen.corpus.files import MAX_TEXT_LENGTH, build_length_error, check_compression_ratio, open_file
from lscd_gen.errors import InputError

MAX_MARKUP_SIZE = 100_000_000
"""Bytes in an ALTO or PAGE file, or in a member of a Word or EPUB file."""
_HEAD_LENGTH, _BLOCK_LENGTH, _BLOCK_SIZE = 4000, 1 << 18, 1 << 20


def read_head_lines(path: Path, encoding: Encoding) -> list[str]:
    """Return the first non-empty lines of ``path``, decoded with ``encoding``. The last may be truncated."""
    with open_file(path, encoding) as file:
        head: str = file.read(_HEAD_LENGTH)
    lines = [line for line in head.split("\n", 40)[:40] if line.strip()]
    return lines[:-1] if len(head) == _HEAD_LENGTH and len(lines) > 1 else lines


def iter_line_blocks(path: Path, encoding: Encoding) -> Iterator[enumerate[str]]:
    """Yield blocks of the numbered lines of ``path``, decoded with ``encoding``, without terminators.

    The limits are those of ``read_lines``, whose checks per line are too slow for one token per line.
    """
    line_count = decompressed_size = 0
    with open_file(path, encoding) as file:
        while block := file.read(_BLOCK_LENGTH):
            lines = (block + file.readline(MAX_TEXT_LENGTH + 1)).removesuffix("\n").split("\n")
            if len(lines[-1]) > MAX_TEXT_LENGTH:
                raise build_length_error(f"{path}, line {line_count + len(lines)}")
            reject_misdecoded_utf8(path, block, encoding)
            decompressed_size += len(block) + len(lines[-1]) + 20 * len(lines)
            check_compression_ratio(path, file, decompressed_size)
            yield enumerate(lines, line_count + 1)
            line_count += len(lines)


def read_bytes(path: Path, max_size: int = MAX_MARKUP_SIZE) -> bytes:
    """Return the decompressed contents of ``path``. Raise ``InputError`` above ``max_size`` bytes."""
    blocks, size = [], 0
    with open_file(path) as file:
        while block := file.read(_BLOCK_SIZE):
            blocks.append(block)
            check_compression_ratio(path, file, size := size + len(block))
            if size > max_size:
                raise build_size_error(path, max_size)
    return b"".join(blocks)


def build_size_error(location: object, max_size: int) -> InputError:
    """Return the error for a file at ``location`` that exceeds ``max_size`` bytes."""
    return InputError(f"{location} is larger than {max_size:,} bytes.", "Split it into smaller files.")
