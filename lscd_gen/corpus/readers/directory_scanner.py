"""Selection of the corpus files among a set of paths, and reading of a directory's files."""

import logging
import re
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from lscd_gen.corpus.files import get_format_suffix, strip_compression_suffix
from lscd_gen.corpus.items import Exclusion, Item, NoTextError, Text, UsageRow
from lscd_gen.corpus.readers.coha import is_coha_auxiliary
from lscd_gen.corpus.readers.file_catalogue import FileCatalogue
from lscd_gen.corpus.readers.parlamint import get_base_name, get_described_name
from lscd_gen.corpus.readers.prefetch import ItemReader, prefetch_files
from lscd_gen.corpus.readers.protocol import CorpusReader
from lscd_gen.corpus.readers.redundant_formats import REDUNDANT_FORMAT_REASON, find_redundant_files
from lscd_gen.corpus.readers.registry import (
    COHA_TAGGED_READER,
    COHA_TEXT_READER,
    TABLE_PARSERS,
    find_reader,
    list_suffixes,
)
from lscd_gen.schemas.text import Layout

_logger = logging.getLogger(__name__)

_NON_CORPUS_FILE_PATTERN = re.compile(r"(00)?readme([-_.]\w{2})?|licen[cs]e|copying|changelog", re.I)
_OUTPUT_FILE_NAMES = ("usages.csv", "expressions.csv", "vocabulary.csv", "report.html")
_DOCUMENTATION_SUFFIXES = (".pdf", ".docx", ".html", ".htm")
"""Beside a list of usages, files with these suffixes are its documentation."""
_NON_CORPUS_REASON = "files that hold no corpus"
_MISSING_FILE = Exclusion("listed in the metadata but missing")


@dataclass
class FileSelection:
    """The files to read, in order, and those that are excluded."""

    files: list[Path]
    auxiliary_files: list[Path] = field(default_factory=list)
    redundant_files: dict[Path, Path] = field(default_factory=dict)
    """File → the file that has its text in a preferred format."""

    def list_exclusions(self, directory: Path) -> list[Exclusion]:
        """Return the excluded files, named relative to ``directory``."""
        reasons = dict.fromkeys(self.auxiliary_files, _NON_CORPUS_REASON)
        reasons |= dict.fromkeys(self.redundant_files, REDUNDANT_FORMAT_REASON)
        return [Exclusion(reason, path.relative_to(directory).as_posix()) for path, reason in reasons.items()]


def select_files(paths: list[Path], layout: Layout) -> FileSelection:
    """Separate from ``paths``, read with ``layout``, the files that accompany or repeat the others."""
    base_names = set(map(get_base_name, paths))
    # The readers load ParlaMint's tables of speakers themselves.
    files = [path for path in paths if get_described_name(path) not in base_names]
    auxiliary_files = set(filter(is_coha_auxiliary, files))
    candidates = [path for path in files if path not in auxiliary_files]
    tagged_files = {path for path in candidates if COHA_TAGGED_READER.accepts_path(path, layout)}
    if auxiliary_files and not tagged_files:
        is_coha = any(COHA_TEXT_READER.accepts_path(path, layout) for path in candidates)
        auxiliary_files = auxiliary_files if is_coha else set()
    files = [path for path in files if path not in auxiliary_files]
    redundant_files = find_redundant_files((path for path in files if path not in tagged_files), layout)
    # Of the two forms of a COHA text, the first that is read is kept.
    files.sort(
        key=lambda path: (path not in tagged_files, get_format_suffix(path) in _DOCUMENTATION_SUFFIXES)
    )
    return FileSelection(
        [path for path in files if path not in redundant_files], sorted(auxiliary_files), redundant_files
    )


class DirectoryScanner:
    """Reads each file of a directory with the reader that accepts it.

    Args:
        root: The directory that document names are relative to.
        directory: The directory to read.
        files: All its files.
        layout: Columns, encoding and date format of the files.
    """

    def __init__(self, root: Path, directory: Path, files: list[Path], layout: Layout) -> None:
        self._root, self._directory, self._layout = root, directory, layout
        non_corpus_files = {
            path for path in files if _NON_CORPUS_FILE_PATTERN.fullmatch(strip_compression_suffix(path).stem)
        }
        self._selection = select_files([path for path in files if path not in non_corpus_files], layout)
        self._selection.auxiliary_files += sorted(non_corpus_files)
        self._catalogue = FileCatalogue(
            root, directory, self._selection.files, layout, self._selection.redundant_files
        )
        self._logged_readers: set[str] = set()

    def iter_items(self) -> Iterator[Item]:
        """Yield the items of all files, and an exclusion that names each file that is not read."""
        document_suffixes = set(list_suffixes()) - TABLE_PARSERS.keys()
        has_documents = any(
            get_format_suffix(path) in document_suffixes and path.name not in _OUTPUT_FILE_NAMES
            for path in self._selection.files
        )
        has_usage_rows = False
        paths = [path for path in self._selection.files if path not in self._catalogue.metadata_tables]
        for path, items in zip(paths, prefetch_files(paths, self._get_item_reader), strict=True):
            name, suffix = path.relative_to(self._root).as_posix(), get_format_suffix(path)
            is_output = has_documents and path.name in _OUTPUT_FILE_NAMES
            if is_output or (has_usage_rows and suffix in _DOCUMENTATION_SUFFIXES):
                yield Exclusion(_NON_CORPUS_REASON, name)
                continue
            try:
                for item in self._read_file(path) if items is None else items:
                    has_usage_rows |= isinstance(item, UsageRow)
                    yield item._replace(source=name) if isinstance(item, Exclusion) and item.source else item
            except NoTextError:
                # In a directory of tables, one without text is probably corpus data with another header.
                if not has_documents and suffix != ".json":
                    raise
                yield Exclusion(_NON_CORPUS_REASON, name)
        yield from self._selection.list_exclusions(self._root)
        yield from [_MISSING_FILE] * self._catalogue.missing_file_count

    def _read_file(self, path: Path) -> Iterator[Item]:
        reader = self._find_reader(path)
        if reader is None:
            return iter([Exclusion(_NON_CORPUS_REASON, path.name)])
        return reader.read_items(path, self._catalogue.describe_file, self._layout)

    def _get_item_reader(self, path: Path) -> ItemReader | None:
        """Return a function that reads ``path`` without the catalogue, which is too large to pickle."""
        if (reader := self._find_reader(path)) is None:
            return None
        describe_file = partial(_copy_description, self._catalogue.describe_file(path))
        return partial(reader.read_items, path, describe_file, self._layout)

    def _find_reader(self, path: Path) -> CorpusReader | None:
        reader = find_reader(path, self._layout)
        if reader and reader.name not in self._logged_readers:
            self._logged_readers.add(reader.name)
            _logger.info("Reader for files in %s: %s", self._directory, reader.name)
        return reader


def _copy_description(description: Text, _: Path) -> Text:
    return copy(description)
