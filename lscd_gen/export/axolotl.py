"""The answer file for AXOLOTL-24."""

import csv
import io
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from lscd_gen.corpus.readers.axolotl import AXOLOTL_COLUMNS, TASK_FILE_KEY, is_axolotl
from lscd_gen.corpus.readers.delimited import iter_delimited_rows
from lscd_gen.errors import InputError
from lscd_gen.export.tables import Row, escape_row_formulas
from lscd_gen.report.text import escape_spreadsheet_formula, flatten_whitespace
from lscd_gen.schemas.findings import Entry, Findings
from lscd_gen.schemas.sense import AnnotatedUsage
from lscd_gen.schemas.text import Layout

type _Label = tuple[str, str]
"""A sense id and its gloss."""


class AxolotlExporter:
    """An ``Exporter`` for a TSV table with the sense of each usage."""

    output_name = "axolotl.tsv"

    def build_files(self, findings: Findings, directory: Path) -> dict[str, str]:
        """Return the table for ``findings``. ``directory`` is searched for a task file that has moved.

        If the input was a task file, the table has all its rows in order, as the official scorer requires.
        Otherwise it has one row per usage, and the period labelled "old", or else the first, is ``old``.
        """
        periods = [period.label for period in findings.periods]
        old_period = "old" if "old" in periods else periods[0]
        labels = {entry.word: _predict_labels(entry, old_period) for entry in findings.entries}
        usages = [usage for entry in findings.entries for usage in entry.usages]
        task_files = dict.fromkeys(filter(None, (usage.metadata.get(TASK_FILE_KEY) for usage in usages)))
        buffer = io.StringIO()
        writer = csv.DictWriter(
            buffer, AXOLOTL_COLUMNS, delimiter="\t", lineterminator="\n", extrasaction="ignore"
        )
        writer.writeheader()
        for task_file in task_files:
            writer.writerows(_fill_task_rows(_read_task_rows(Path(task_file), directory), labels))
        writer.writerows(
            _build_row(usage, labels[entry.word][usage.id], old_period)
            for entry in findings.entries
            for usage in entry.usages
            if TASK_FILE_KEY not in usage.metadata
        )
        return {self.output_name: buffer.getvalue()}


def _predict_labels(entry: Entry, old_period: str) -> dict[str, _Label]:
    """Return each usage's label by id. The ids that the input gives to new usages are gold, and not read.

    Without a dictionary, an induced sense takes the most frequent id among its old usages, or is novel.
    """
    old_labels = {
        usage.id: (usage.metadata["sense_id"], usage.metadata.get("gloss", ""))
        for usage in entry.usages
        if usage.period == old_period and "sense_id" in usage.metadata
    }
    labels_by_sense: dict[int | None, _Label] = {}
    for sense_id, members in entry.members().items():
        counts = Counter(old_labels[usage.id] for usage in members if usage.id in old_labels)
        if counts and entry.dictionary is None:
            labels_by_sense[sense_id] = counts.most_common(1)[0][0]
    for sense in entry.senses:
        labels_by_sense.setdefault(sense.id, (f"{entry.word}_{sense.id}", sense.definition))
    listed_labels = {sense.id: (sense.id, sense.definition) for sense in entry.dictionary or []}
    return {
        usage.id: old_labels.get(usage.id)
        or listed_labels.get(usage.listed)
        or labels_by_sense.get(usage.sense, (f"{entry.word}_none", ""))
        for usage in entry.usages
    }


def _read_task_rows(task_file: Path, directory: Path) -> list[dict[str, str]]:
    paths = (path for path in (task_file, directory / task_file.name) if is_axolotl(path, Layout()))
    if (path := next(paths, None)) is None:
        raise InputError(
            f"The AXOLOTL export repeats the rows of the task file {task_file}, which is missing.",
            f"Copy it into {directory}.",
        )
    header, *rows = (cells for _, cells in iter_delimited_rows(path, Layout()) if any(cells))
    return [dict.fromkeys(header, "") | dict(zip(header, cells, strict=False)) for cells in rows]


def _fill_task_rows(
    rows: list[dict[str, str]], labels: dict[str, dict[str, _Label]]
) -> Iterator[dict[str, str]]:
    """Label the new rows. A row that was not analysed takes the most frequent label of its word."""
    old_glosses = {row["sense_id"]: row["gloss"] for row in rows if row["period"] == "old"}
    counts: dict[str, Counter[_Label]] = defaultdict(Counter)
    for word, word_labels in labels.items():
        counts[word].update(word_labels.values())
    for row in rows:
        if row["period"] != "old":
            word = row["word"].strip()
            default_label = next((label for label, _ in counts[word].most_common(1)), (f"{word}_none", ""))
            sense_id, gloss = labels.get(word, {}).get(row["usage_id"].strip(), default_label)
            row |= {
                "sense_id": sense_id,
                "gloss": old_glosses.get(sense_id) or escape_spreadsheet_formula(gloss),
            }
        yield row


def _build_row(usage: AnnotatedUsage, label: _Label, old_period: str) -> Row:
    row: Row = {
        "usage_id": usage.id,
        "word": usage.word,
        "orth": usage.metadata.get("orth", usage.form),
        "sense_id": label[0],
        "gloss": label[1],
        "context": flatten_whitespace(usage.context),
        "start": usage.start,
        "end": usage.end,
        "date": usage.date,
        "period": "old" if usage.period == old_period else "new",
    }
    # The scorer compares examples exactly, so the task's rows, passed as a data frame, are not escaped.
    is_task_row = "orth" in usage.metadata
    row = row | {"context": usage.context} if is_task_row else escape_row_formulas(row)
    return row | {"example": row["context"], "indices_target_token": f"{row['start']}:{row['end']}"}
