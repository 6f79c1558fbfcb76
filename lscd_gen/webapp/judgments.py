"""A user's DURel judgments, stored as a DWUG directory that ``cluster`` and ``calibrate`` read."""

import random
from collections import Counter
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import Field, StringConstraints

from lscd_gen.errors import InputError
from lscd_gen.export.dwug import DwugExporter
from lscd_gen.report.text import escape_spreadsheet_formula, flatten_whitespace
from lscd_gen.schemas.base import Record
from lscd_gen.schemas.findings import Entry, Findings
from lscd_gen.schemas.sense import AnnotatedUsage
from lscd_gen.storage.atomic_write import lock_directory, write_files

JUDGMENTS_DIRECTORY = "judgments"
_USE_IDENTIFIER_COLUMN = 4

AnnotatorName = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^\w[\w .'-]{0,63}$")]


class PairJudgment(Record):
    """A rating of two usages from 1 (unrelated) to 4 (identical), or 0 for "cannot decide"."""

    first: str
    second: str
    annotator: AnnotatorName
    judgment: int = Field(ge=0, le=4)


class NextPair(NamedTuple):
    """The usages to judge, which are empty if all pairs are judged, and the count of judged pairs."""

    usages: list[AnnotatedUsage]
    judged_count: int


class JudgmentFiles:
    """The ``uses.csv`` and ``judgments.csv`` of one word.

    Args:
        directory: The analysis's output directory.
        findings: The analysis.
        entry: The word.

    Raises:
        InputError: ``entry`` has fewer than two usages.
    """

    def __init__(self, directory: Path, findings: Findings, entry: Entry) -> None:
        if len(entry.usages) < 2:
            raise InputError(f"{entry.word!r} has fewer than two usages to judge.")
        self._root, self._entry = directory / JUDGMENTS_DIRECTORY, entry
        files = DwugExporter().build_files(findings.model_copy(update={"entries": [entry]}), self._root)
        names = {Path(name).name: name for name in files}
        self._uses_path = self._root.joinpath(*Path(names["uses.csv"]).parts[1:])
        self._judgments_path = self._uses_path.with_name("judgments.csv")
        self._use_rows = _parse_rows(files[names["uses.csv"]])
        self._header = _parse_rows(files[names["judgments.csv"]])[0]
        self._identifiers = {
            usage.id: flatten_whitespace(escape_spreadsheet_formula(usage.id)) for usage in entry.usages
        }

    def select_pair(self, annotator: str) -> NextPair:
        """Select a pair that ``annotator`` has not judged.

        The least judged usage is paired with one that is already judged, so that the graph is connected.
        Every second pair is from one sense if possible, because clustering needs positive edges.
        """
        pairs = {
            frozenset(row[:2]) for row in _read_rows(self._judgments_path)[1:] if row[2:3] == [annotator]
        }
        degrees = Counter(identifier for pair in pairs for identifier in pair)
        usages = [usage for usage in self._entry.usages if usage.sense is not None]
        random.Random(len(pairs)).shuffle(usages)
        identifiers, prefers_same_sense = self._identifiers, len(pairs) % 2 == 0
        for first in sorted(usages, key=lambda usage: degrees[identifiers[usage.id]]):
            ranked_partners = [
                (not degrees[identifiers[usage.id]], prefers_same_sense and usage.sense != first.sense, index)
                for index, usage in enumerate(usages)
                if usage is not first and {identifiers[first.id], identifiers[usage.id]} not in pairs
            ]
            if ranked_partners:
                return NextPair([first, usages[min(ranked_partners)[-1]]], len(pairs))
        return NextPair([], len(pairs))

    def save_judgment(self, judgment: PairJudgment) -> None:
        """Write ``judgment`` durably. It replaces the same annotator's earlier judgment of the pair.

        Raises:
            InputError: ``judgment`` does not name two different usages of the word.
            StorageError: The files cannot be written.
        """
        if len({judgment.first, judgment.second} & self._identifiers.keys()) != 2:
            raise InputError(
                f"{judgment.first!r} and {judgment.second!r} are not two usages of {self._entry.word!r}."
            )
        pair = [self._identifiers[judgment.first], self._identifiers[judgment.second]]
        with lock_directory(self._root):
            rows = [
                row
                for row in _read_rows(self._judgments_path) or [self._header]
                if set(row[:2]) != set(pair) or row[2:3] != [judgment.annotator]
            ]
            lemma = flatten_whitespace(self._entry.word)
            rows.append([*pair, judgment.annotator, str(judgment.judgment), "", lemma])
            # Earlier judgments can refer to usages that a rerun no longer samples.
            use_rows = {
                tuple(row[_USE_IDENTIFIER_COLUMN : _USE_IDENTIFIER_COLUMN + 1]): row
                for row in [*_read_rows(self._uses_path), *self._use_rows]
            }
            files = {
                self._judgments_path.relative_to(self._root).as_posix(): _format_rows(rows),
                self._uses_path.relative_to(self._root).as_posix(): _format_rows(list(use_rows.values())),
            }
            write_files(self._root, files, replace_user_files=True)


def _read_rows(path: Path) -> list[list[str]]:
    try:
        return _parse_rows(path.read_text("utf-8-sig")) if path.exists() else []
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot read {path}: {error}.") from error


def _parse_rows(text: str) -> list[list[str]]:
    return [line.split("\t") for line in text.split("\n") if line]


def _format_rows(rows: list[list[str]]) -> str:
    return "".join("\t".join(row) + "\n" for row in rows)
