"""The ``CorpusReader`` protocol, and adapters that build a reader from a parsing function."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from lscd_gen.corpus.files import get_format_suffix
from lscd_gen.corpus.items import Item, Text
from lscd_gen.corpus.readers.tables import Table, iter_table_items
from lscd_gen.schemas.text import Layout

type FormatDetector = Callable[[Path, Layout], bool]
type FileDescriber = Callable[[Path], Text]
"""Returns an empty ``Text`` with the metadata that a file's path or a metadata table provides."""


class CorpusReader(Protocol):
    """Reads one input format."""

    @property
    def name(self) -> str:
        """The name of the format, for log messages."""

    @property
    def suffixes(self) -> tuple[str, ...]:
        """The lower-case suffixes of the format. Empty if it is detected by content alone."""

    def accepts_path(self, path: Path, layout: Layout) -> bool:
        """Return True if the file or directory ``path``, read with ``layout``, has this format."""

    def read_items(self, path: Path, describe_file: FileDescriber, layout: Layout) -> Iterator[Item]:
        """Yield the items in ``path``, read with ``layout``. ``describe_file`` supplies default metadata."""

    def find_word_list(self, path: Path) -> Path | None:
        """Return the file of target words that is distributed with ``path``, if any."""


@dataclass(frozen=True)
class _SuffixReader:
    name: str
    suffixes: tuple[str, ...]

    def accepts_path(self, path: Path, layout: Layout) -> bool:
        return get_format_suffix(path) in self.suffixes and not path.is_dir()

    def find_word_list(self, path: Path) -> Path | None:
        return None


@dataclass(frozen=True)
class DocumentReader(_SuffixReader):
    """A ``CorpusReader`` for files of running text, selected by suffix and optionally by content."""

    read_documents: Callable[[Path, Text, Layout], Iterator[Item]]
    """Takes the path, the default metadata and the layout."""
    detect_format: FormatDetector | None = None

    def accepts_path(self, path: Path, layout: Layout) -> bool:
        has_suffix = super().accepts_path(path, layout)
        return has_suffix and (self.detect_format is None or self.detect_format(path, layout))

    def read_items(self, path: Path, describe_file: FileDescriber, layout: Layout) -> Iterator[Item]:
        return self.read_documents(path, describe_file(path), layout)


@dataclass(frozen=True)
class TableReader(_SuffixReader):
    """A ``CorpusReader`` for tables, selected by suffix. Its format also serves for metadata and pairs."""

    parse_table: Callable[[Path, Layout], Table]

    def read_items(self, path: Path, describe_file: FileDescriber, layout: Layout) -> Iterator[Item]:
        return iter_table_items(self.parse_table(path, layout), path, describe_file(path))


@dataclass(frozen=True)
class DatasetReader:
    """A ``CorpusReader`` for a file or directory that is detected by content and has its own metadata."""

    name: str
    detect_format: FormatDetector
    read_dataset: Callable[[Path, Layout], Iterator[Item]]
    word_list_name: str = ""
    """The name of the file of target words in the data set's directory."""
    suffixes: tuple[str, ...] = ()

    def accepts_path(self, path: Path, layout: Layout) -> bool:
        return self.detect_format(path, layout)

    def read_items(self, path: Path, describe_file: FileDescriber, layout: Layout) -> Iterator[Item]:
        return self.read_dataset(path, layout)

    def find_word_list(self, path: Path) -> Path | None:
        word_list = path / self.word_list_name
        return word_list if self.word_list_name and word_list.is_file() else None
