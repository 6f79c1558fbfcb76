"""A DWUG directory. Its files are unquoted TSV, so no cell may contain a tab or a line break."""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from pathlib import Path

from lscd_gen.errors import InputError
from lscd_gen.report.text import escape_spreadsheet_formula, flatten_whitespace, format_citation
from lscd_gen.schemas.findings import Entry, Findings
from lscd_gen.schemas.sense import AnnotatedUsage
from lscd_gen.senses.quotations import find_sentence_span
from lscd_gen.storage.output_files import ANNOTATOR_PREFIX

_USES_HEADER = (
    "lemma pos date grouping identifier description context indexes_target_token indexes_target_sentence"
)
_JUDGMENTS_HEADER = "identifier1 identifier2 annotator judgment comment lemma"
_CLUSTERS_HEADER = "identifier cluster"


class DwugExporter:
    """Writes each word's usages and clusters, and judgments derived from the clusters."""

    output_name = "dwug"

    def build_files(self, findings: Findings, directory: Path) -> dict[str, str]:
        """Serialise each word that has usages.

        Args:
            findings: The analysis.
            directory: The output directory.

        Returns:
            The contents of each file, by path relative to ``directory``.

        Raises:
            InputError: If ``directory`` has DWUG files that this export would not replace.
        """
        files, root = {}, self.output_name
        for entry in (entry for entry in findings.entries if entry.usages):
            stem = build_file_stem(entry.word)
            cluster_rows = (
                (escape_spreadsheet_formula(usage.id), -1 if usage.sense is None else usage.sense - 1)
                for usage in entry.usages
            )
            files[f"{root}/data/{stem}/judgments.csv"] = _format_tsv(
                _JUDGMENTS_HEADER, _iter_judgment_rows(entry)
            )
            files[f"{root}/data/{stem}/uses.csv"] = _format_tsv(
                _USES_HEADER, map(_build_use_row, entry.usages)
            )
            files[f"{root}/clusters/opt/{stem}.csv"] = _format_tsv(_CLUSTERS_HEADER, cluster_rows)
        for path in (directory / root).rglob("*.csv"):
            if path.relative_to(directory).as_posix() not in files:
                raise InputError(
                    f"{path} belongs to another data set, which would be merged with this export.",
                    "Choose another output directory.",
                )
        return files


def _build_use_row(usage: AnnotatedUsage) -> Sequence[object]:
    context = escape_spreadsheet_formula(usage.context)
    offset_shift = len(context) - len(usage.context)
    spans = (
        f"{start + offset_shift}:{end + offset_shift}"
        for start, end in ((usage.start, usage.end), find_sentence_span(usage))
    )
    metadata = usage.pos, str(usage.year or ""), usage.period, usage.id, format_citation(usage)
    return usage.word, *map(escape_spreadsheet_formula, metadata), context, *spans


def _iter_judgment_rows(entry: Entry) -> Iterator[Sequence[object]]:
    """Yield synthetic edges from which correlation clustering recovers the entry's senses."""
    clusters = [members for members in entry.members().values() if members]
    edges = [(members[0], member, 4) for members in clusters for member in members[1:]]
    edges += [(first[0], second[0], 1) for first, second in combinations(clusters, 2)]
    for first_usage, second_usage, judgment in edges:
        yield (
            escape_spreadsheet_formula(first_usage.id),
            escape_spreadsheet_formula(second_usage.id),
            ANNOTATOR_PREFIX,
            judgment,
            "derived from the senses",
            entry.word,
        )


def _format_tsv(header: str, rows: Iterable[Sequence[object]]) -> str:
    return "".join(
        "\t".join(flatten_whitespace(str(cell)) for cell in row) + "\n" for row in [header.split(), *rows]
    )


def build_file_stem(word: str) -> str:
    """Return a name with no path separators that is unique on case-insensitive file systems."""
    stem = re.sub(r"[^\w -]", "_", word)[:60]
    return stem if stem == word.lower() else f"{stem}-{zlib.crc32(word.encode()):08x}"
