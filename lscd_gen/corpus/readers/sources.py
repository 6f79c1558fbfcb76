"""Resolution of a ``source`` argument (paths, archives or records) to a re-readable item stream."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lscd_gen.corpus.files import get_format_suffix
from lscd_gen.corpus.items import Exclusion, Item, NoTextError
from lscd_gen.corpus.readers.archives import ARCHIVE_SUFFIXES, extract_archive
from lscd_gen.corpus.readers.directories import list_corpus_files
from lscd_gen.corpus.readers.directory_scanner import DirectoryScanner, FileSelection, select_files
from lscd_gen.corpus.readers.file_catalogue import FileCatalogue
from lscd_gen.corpus.readers.prefetch import prefetch_files
from lscd_gen.corpus.readers.records import DataFrame, convert_record, iter_frame_rows, read_mappings
from lscd_gen.corpus.readers.redundant_formats import exclude_redundant_texts
from lscd_gen.corpus.readers.registry import (
    DELIMITED_READER,
    PLAIN_TEXT_READER,
    find_reader,
    list_suffixes,
)
from lscd_gen.corpus.readers.tables import has_table_header
from lscd_gen.errors import InputError
from lscd_gen.schemas.text import Document, Layout, Usage

Source = (
    str | PathLike[str] | DataFrame | Iterable[str | PathLike[str] | Document | Usage | Mapping[str, Any]]
)

_logger = logging.getLogger(__name__)

_MAX_NAMED_FILES = 10


@dataclass
class ItemSource:
    """An opened input."""

    iter_items: Callable[[], Iterator[Item]]
    """Returns a new iterator on each call."""
    word_list: Path | None = None
    """The file of target words that is distributed with a data set."""
    estimated_size: int | None = None
    """The approximate item count, if it is known without reading the items."""
    temporary_directory: TemporaryDirectory[str] | None = None
    """An extracted archive. This reference prevents its deletion."""


def open_source(source: Source, layout: Layout) -> ItemSource:
    """Open an input for repeated reading.

    Args:
        source: A data frame, or one or more paths, records or mappings.
        layout: Columns, encoding and date format of the input.

    Returns:
        The input's items, and its word list if it has one.

    Raises:
        InputError: A path does not exist or has an unknown format, or ``source`` mixes types.
    """
    if hasattr(source, "columns"):
        return ItemSource(lambda: read_mappings(iter_frame_rows(source), "The table", layout))
    parts = _list_parts(source)
    if all(isinstance(part, Mapping) for part in parts):
        return ItemSource(lambda: read_mappings(parts, "The list", layout))
    if all(isinstance(part, Document | Usage) for part in parts):
        return ItemSource(lambda: (convert_record(part, layout) for part in parts))
    if not all(isinstance(part, str | PathLike) for part in parts):
        raise InputError(
            "The input must be a data frame, or a list of only paths, only records or only dicts."
        )
    paths = list_source_paths(parts)
    root = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in paths]))
    selection = select_files(paths, layout) if len(paths) > 1 else FileSelection(paths)
    sources = [_open_path(path, root, layout) for path in selection.files]

    def iter_items() -> Iterator[Item]:
        readers = {path: source.iter_items for path, source in zip(selection.files, sources, strict=True)}
        # An extracted archive is read in parallel as a directory.
        prefetched_items = prefetch_files(
            selection.files,
            lambda path: None if get_format_suffix(path) in ARCHIVE_SUFFIXES else readers[path],
        )
        items = chain.from_iterable(
            read_items() if file_items is None else file_items
            for read_items, file_items in zip(readers.values(), prefetched_items, strict=True)
        )
        return _require_text(exclude_redundant_texts(chain(items, selection.list_exclusions(root))))

    return replace(sources[0], iter_items=iter_items) if len(sources) == 1 else ItemSource(iter_items)


def normalise_source(source: Source) -> Source:
    """Return ``source`` as a data frame or a list, which can be iterated repeatedly."""
    return source if hasattr(source, "columns") else _list_parts(source)


def list_source_paths(source: Source) -> list[Path]:
    """Return the distinct absolute paths in the normalised ``source``. Empty if it is in memory."""
    parts = [] if hasattr(source, "columns") else _list_parts(source)
    has_only_paths = all(isinstance(part, str | PathLike) for part in parts)
    return list(dict.fromkeys(map(_validate_path, parts))) if has_only_paths else []


def _list_parts(source: Source) -> list[Any]:
    is_single = isinstance(source, str | PathLike | Document | Usage | Mapping)
    return [source] if is_single else list(source)  # type: ignore[arg-type]


def _validate_path(raw_path: str | PathLike[str]) -> Path:
    # Symlinks are not resolved, since the link's name may contain the date.
    path = Path(os.path.normpath(Path(raw_path).expanduser().absolute()))
    try:
        path.stat()
    except OSError, ValueError:
        raise InputError(f"There is no file or directory {str(raw_path)[:200]}.") from None
    return path


def _open_path(path: Path, root: Path, layout: Layout) -> ItemSource:
    if path.is_dir():
        return _open_directory(path, root, layout)
    if get_format_suffix(path) in ARCHIVE_SUFFIXES:
        return _open_archive(path, layout)
    # Only a .txt file that is passed explicitly can be a table; in a directory it is always a document.
    is_text_table = get_format_suffix(path) == ".txt" and has_table_header(path, layout)
    reader = DELIMITED_READER if is_text_table else find_reader(path, layout)
    if reader is None:
        raise InputError(f"Can't infer the format of {path} from its suffix.", _describe_formats())
    _logger.info("Reader for %s: %s", path, reader.name)
    catalogue = FileCatalogue(root, path.parent, [path], layout)
    return ItemSource(
        partial(reader.read_items, path, catalogue.describe_file, layout), reader.find_word_list(path)
    )


def _open_archive(path: Path, layout: Layout) -> ItemSource:
    temporary_directory = extract_archive(path)
    directory = Path(temporary_directory.name)
    entries = [entry for entry in directory.iterdir() if not entry.name.startswith((".", "__"))]
    directory = entries[0] if len(entries) == 1 and entries[0].is_dir() else directory
    return replace(_open_directory(directory, directory, layout), temporary_directory=temporary_directory)


def _open_directory(directory: Path, root: Path, layout: Layout) -> ItemSource:
    if reader := find_reader(directory, layout):
        _logger.info("Reader for %s: %s", directory, reader.name)
        describe_file = FileCatalogue(root, directory, [], layout).describe_file
        return ItemSource(
            partial(reader.read_items, directory, describe_file, layout), reader.find_word_list(directory)
        )
    files = list_corpus_files(directory)
    suffixes = list(map(get_format_suffix, files))
    if set(suffixes).isdisjoint(list_suffixes()):
        raise InputError(f"{directory} contains no file that can be read.", _describe_formats())
    text_count = sum(suffix in PLAIN_TEXT_READER.suffixes for suffix in suffixes)
    scanner = DirectoryScanner(root, directory, files, layout)
    return ItemSource(scanner.iter_items, estimated_size=text_count if text_count > len(files) / 2 else None)


def _describe_formats() -> str:
    return f"The formats are: {', '.join([*list_suffixes(), *ARCHIVE_SUFFIXES])}."


def _require_text(items: Iterable[Item]) -> Iterator[Item]:
    """Yield ``items``. If files were excluded and no text was read, raise an error that names them."""
    has_text = False
    excluded_files: list[str] = []
    for item in items:
        if not isinstance(item, Exclusion):
            has_text = True
        elif item.source and len(excluded_files) < _MAX_NAMED_FILES:
            excluded_files.append(f"{item.source} ({item.reason})")
        yield item
    if excluded_files and not has_text:
        raise NoTextError(f"The input holds no text. Left out: {', '.join(excluded_files)}.")
