"""Dates and other metadata of files, from a metadata table or from their paths."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain, islice
from pathlib import Path

from lscd_gen.corpus.dates import find_year
from lscd_gen.corpus.files import get_format_suffix, strip_compression_suffix
from lscd_gen.corpus.items import NoTextError, Text
from lscd_gen.corpus.language import fold_word
from lscd_gen.corpus.readers.columns import Columns
from lscd_gen.corpus.readers.document_metadata import FileMetadata, apply_file_row
from lscd_gen.corpus.readers.registry import TABLE_PARSERS
from lscd_gen.errors import InputError
from lscd_gen.schemas.text import Layout

_ISO_DATE_PATTERN = re.compile(r"(?<!\d)\d{4}-[01]\d-[0-3]\d(?!\d)")
_YEAR_NAME_PATTERN = re.compile(r"^\d{4}(?:s|\W\d{4})?$")
_ABSOLUTE_PATH_PATTERN = re.compile(r"([a-z]:)?/")
_DIGITS_PATTERN = re.compile(r"\d+")
_MAX_PATH_DEPTH = 6
"""The maximum number of path components that are compared."""


class FileCatalogue:
    """File metadata from metadata tables and path names.

    Args:
        root: The directory that document names are relative to.
        directory: The directory that contains ``files``.
        files: The corpus files, including any metadata tables.
        layout: Columns, encoding and date format of the metadata tables.
        redundant_files: Files that are not read → the file with the same text, which takes their rows.
    """

    def __init__(
        self,
        root: Path,
        directory: Path,
        files: list[Path],
        layout: Layout,
        redundant_files: Mapping[Path, Path] | None = None,
    ) -> None:
        redundant_files = redundant_files or {}
        self._files_with_alternatives = set(redundant_files.values())
        self._root, self._layout = root, layout
        self._rows: dict[Path, tuple[str, Columns, list[str]]] = {}
        self.metadata_tables: list[Path] = []
        self.missing_file_count = 0
        """The number of metadata rows whose file does not exist."""
        documents = [path for path in files if get_format_suffix(path) not in TABLE_PARSERS]
        self._document_count = len(documents)
        self._serial_name_patterns = _find_serial_patterns([path.name for path in files])
        self._paths_by_name: dict[str, list[Path]] = {}
        aliases = {path: _list_path_aliases(path) for path in documents}
        for path, preferred_path in redundant_files.items():
            aliases[preferred_path] |= _list_path_aliases(path)
        for path, names in aliases.items():
            for name in names:
                self._paths_by_name.setdefault(name, []).append(path)
        if documents:
            self._load_metadata_tables(path for path in files if get_format_suffix(path) in TABLE_PARSERS)
        if documents and not self._rows:
            # The table is often in the parent directory, and may list files of other directories.
            self._load_metadata_tables(
                sorted(chain(directory.glob("metadata.*"), directory.parent.glob("metadata.*")))
            )
            self.missing_file_count = 0

    def describe_file(self, path: Path) -> Text:
        """Return an empty ``Text`` with the metadata of ``path``."""
        name = strip_compression_suffix(path.relative_to(self._root)).with_suffix("")
        text = FileMetadata("", name.as_posix(), source=name.name, location=str(path))
        if self._layout.group == "folder":
            text.group = name.parts[0] if len(name.parts) > 1 else self._root.name
        if path in self._rows:
            location, columns, cells = self._rows[path]
            apply_file_row(text, columns, cells, location)
        if text.year is None:
            parts = (
                name.parts[:-1]
                if _DIGITS_PATTERN.sub("0", path.name) in self._serial_name_patterns
                else name.parts
            )
            text.date, text.year = _infer_path_date(path, [self._root.name, *parts])
        return text

    def _load_metadata_tables(self, metadata_tables: Iterable[Path]) -> None:
        for table in (table for table in metadata_tables if get_format_suffix(table) in TABLE_PARSERS):
            try:
                rows = TABLE_PARSERS[get_format_suffix(table)](table, self._layout)
                first_rows = list(islice(rows, 1000))
            except NoTextError:
                continue
            if not first_rows:
                continue
            columns = first_rows[0][1]
            uniform_rows = [cells for _, row_columns, cells in first_rows if row_columns is columns]
            match_counts = [
                sum(bool(self._find_files(name)) for name in column)
                for column in zip(*uniform_rows, strict=False)
            ]
            # A year column also matches 1850.txt, so prefer a non-date column in a tie.
            key_index = max(
                range(len(match_counts)),
                key=lambda index: (match_counts[index], index not in columns.date_indices),
            )
            is_corpus_table = columns.has_text and columns.roles.get("text") != key_index
            if 2 * match_counts[key_index] < min(len(uniform_rows), self._document_count) or is_corpus_table:
                continue
            columns.validate_overrides(table)
            self.metadata_tables.append(table)
            for row in chain(first_rows, rows):
                self._add_row(
                    dict(zip(row[1].names, row[2], strict=False)).get(columns.names[key_index], ""), row
                )

    def _add_row(self, name: str, row: tuple[str, Columns, list[str]]) -> None:
        files = self._find_files(name)
        if len(files) > 1:
            raise InputError(f"{row[0]}: {name!r} could be {files[0]} or {files[1]}. Include its directory.")
        if not files:
            self.missing_file_count += 1
        elif (first_row := self._rows.setdefault(files[0], row))[2] != row[2] and files[
            0
        ] not in self._files_with_alternatives:
            raise InputError(f"{row[0]} describes {files[0].name} again, and differs from {first_row[0]}.")

    def _find_files(self, file_reference: str) -> list[Path]:
        name = fold_word(file_reference.strip()).replace("\\", "/").removeprefix("./")
        if _ABSOLUTE_PATH_PATTERN.match(name):
            # The table may have been made on another computer.
            path_suffixes = ("/".join(name.split("/")[-depth:]) for depth in range(_MAX_PATH_DEPTH, 0, -1))
            name = next(
                (path_suffix for path_suffix in path_suffixes if path_suffix in self._paths_by_name), name
            )
        return self._paths_by_name.get(name, [])


def _list_path_aliases(path: Path) -> set[str]:
    """Return the names by which a table can refer to ``path``, with or without directories and suffix."""
    spellings = (path, strip_compression_suffix(path), strip_compression_suffix(path).with_suffix(""))
    return {
        fold_word("/".join(name.parts[-depth:]))
        for name in spellings
        for depth in range(1, _MAX_PATH_DEPTH + 1)
    }


def _find_serial_patterns(names: list[str]) -> set[str]:
    """Return the name patterns with serial numbers: beside doc998.txt, doc1851.txt contains no year."""
    pattern_counts = Counter(_DIGITS_PATTERN.sub("0", name) for name in names)
    undated_counts = Counter(_DIGITS_PATTERN.sub("0", name) for name in names if not find_year(name))
    return {
        pattern for pattern, count in undated_counts.items() if count > max(1, pattern_counts[pattern] / 10)
    }


def _infer_path_date(path: Path, names: list[str]) -> tuple[str, int | None]:
    """Return the date in the innermost name with a year. A root name such as ``novels2024`` is ignored."""
    root, *inner_names = names
    dated_names = [
        name for name in (*reversed(inner_names), *_YEAR_NAME_PATTERN.findall(root)) if find_year(name)
    ]
    if not dated_names:
        return "", None
    year = find_year(dated_names[0])
    if conflicting_year := next(
        (name for name in dated_names[1:] if name.isdecimal() and int(name) != year), None
    ):
        raise InputError(
            f"{path} could be from {year} or {conflicting_year}. Rename it, or date it in a metadata table."
        )
    iso_date = _ISO_DATE_PATTERN.search(dated_names[0])
    return iso_date[0] if iso_date else str(year), year
