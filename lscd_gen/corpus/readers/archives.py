"""Extraction of zip and tar archives into temporary directories."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from lscd_gen.corpus.files import (
    build_compression_error,
    get_format_suffix,
    get_max_decompressed_size,
    open_file,
)
from lscd_gen.corpus.readers.file_contents import MAX_MARKUP_SIZE, build_size_error
from lscd_gen.errors import InputError

ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz")
ARCHIVE_ERRORS = (
    OSError,
    EOFError,
    RuntimeError,
    UnicodeError,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    zstd.ZstdError,
)
"""The exceptions that a corrupt archive can raise."""
# An empty file also occupies one disk block.
_DISK_BLOCK_SIZE = 4096


def check_zip_size(path: Path, archive: zipfile.ZipFile) -> None:
    """Raise ``InputError`` if ``archive``, opened from ``path``, exceeds the decompressed size limit."""
    if sum(member.file_size + _DISK_BLOCK_SIZE for member in archive.infolist()) > get_max_decompressed_size(
        path
    ):
        raise build_compression_error(path)


@contextmanager
def open_zip_package(path: Path) -> Iterator[Callable[[str], bytes]]:
    """Open the zip-based document ``path``, and provide a function that returns a member's bytes by name.

    Raises:
        InputError: ``path`` is corrupt, lacks a member, or exceeds a size limit.
    """
    total_size = 0

    def read_member(name: str) -> bytes:
        nonlocal total_size
        size = archive.getinfo(name).file_size
        if (total_size := total_size + size) > MAX_MARKUP_SIZE:
            raise build_size_error(f"The text of {path}", MAX_MARKUP_SIZE)
        # A member can understate its size, and an unbounded read would decompress all of it.
        with archive.open(name) as member:
            return member.read(size + 1)

    with open_file(path) as file:
        try:
            with zipfile.ZipFile(file) as archive:
                check_zip_size(path, archive)
                yield read_member
        except InputError:
            raise
        except (*ARCHIVE_ERRORS, KeyError, ValueError) as error:
            raise InputError(f"Can't read {path}: {str(error).strip('"')}.") from error


def extract_archive(path: Path) -> TemporaryDirectory[str]:
    """Extract ``path`` into a temporary directory, which is deleted when the result is garbage-collected."""
    directory = TemporaryDirectory(prefix="lscd-gen-")
    try:
        if get_format_suffix(path) == ".zip":
            with zipfile.ZipFile(path) as archive:
                check_zip_size(path, archive)
                archive.extractall(directory.name)
        else:
            _extract_tar(path, directory.name)
    except ARCHIVE_ERRORS as error:
        raise InputError(f"Can't extract {path}: {' '.join(str(error).split())}.") from error
    return directory


def _extract_tar(path: Path, directory: str) -> None:
    remaining_size = get_max_decompressed_size(path)
    with tarfile.open(path) as archive:
        for member in archive:
            if (remaining_size := remaining_size - member.size - _DISK_BLOCK_SIZE) < 0:
                raise build_compression_error(path)
            if member.isfile():
                archive.extract(member, directory, filter="data")
