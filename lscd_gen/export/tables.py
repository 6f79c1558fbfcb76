"""The tables of an analysis and their CSV serialisation."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from lscd_gen.export.graph_tables import build_graph_rows
from lscd_gen.export.history_tables import build_history_rows, build_interval_columns
from lscd_gen.report.text import escape_spreadsheet_formula, replace_control_characters
from lscd_gen.schemas.findings import Findings
from lscd_gen.schemas.sense import AnnotatedUsage
from lscd_gen.schemas.text import Usage, Vocabulary
from lscd_gen.storage.atomic_write import write_files
from lscd_gen.storage.output_files import USAGES_FILE

type Cell = str | int | float | None
type Row = dict[str, Cell]

USAGE_COLUMNS = ["id", "word", "period", "date", "source", "context", "start", "end"]


@dataclass(frozen=True)
class Table:
    """Rows with a fixed column order.

    Attributes:
        columns: The column names.
        rows: The cells of each row, by column name. A row may omit columns.
    """

    columns: list[str]
    rows: list[Row]

    @classmethod
    def from_rows(cls, rows: list[Row], leading_columns: Sequence[str] = ()) -> Self:
        """Return a table of ``rows`` with ``leading_columns``, then other keys in order of appearance."""
        return cls(list(dict.fromkeys([*leading_columns, *(name for row in rows for name in row)])), rows)


def build_tables(findings: Findings) -> dict[str, Table]:
    """Return every table of ``findings``, by the stem of its CSV file name."""
    tables = {
        "usages": _build_corrected_usage_table(findings),
        "senses": _build_sense_table(findings),
        "changes": _build_change_table(findings),
        **{
            name: Table(*table)
            for name, table in (build_history_rows(findings) | build_graph_rows(findings)).items()
        },
    }
    return (
        tables | {"vocabulary": _build_vocabulary_table(findings.vocabulary)}
        if findings.vocabulary
        else tables
    )


def write_usages(usages: Iterable[Usage], directory: str | Path) -> Path:
    """Write plain or annotated ``usages`` to ``usages.csv`` in ``directory``, and return its path."""
    return write_files(directory, {USAGES_FILE: format_csv(build_usage_table(usages))})


def build_usage_table(usages: Iterable[Usage]) -> Table:
    """Return one row for each of ``usages``, with the annotation columns if it is annotated."""
    rows: list[Row] = []
    for usage in usages:
        row = {name: getattr(usage, name) for name in USAGE_COLUMNS}
        if isinstance(usage, AnnotatedUsage):
            row |= {
                "sense": usage.sense,
                "definition": usage.definition,
                "substitutes": "; ".join(usage.substitutes),
                "typicality": usage.typicality,
                "doubtful": int(usage.doubtful),
            }
        rows.append(row | {"lemma": usage.lemma, "pos": usage.pos, "document": usage.document})
    return Table.from_rows(rows, USAGE_COLUMNS)


def _build_corrected_usage_table(findings: Findings) -> Table:
    rows = []
    for entry in findings.entries:
        uncorrected = entry.uncorrected or entry
        for row, usage in zip(build_usage_table(entry.usages).rows, uncorrected.usages, strict=True):
            rows.append(row | {"model_sense": usage.sense, "dictionary_sense": usage.listed})
    return Table.from_rows(rows, [*USAGE_COLUMNS, "sense", "definition", "substitutes"])


def _build_sense_table(findings: Findings) -> Table:
    rows: list[Row] = []
    for entry in findings.entries:
        shares = {trajectory.sense: trajectory.shares for trajectory in entry.history.trajectories}
        rows += [
            {
                "word": entry.word,
                "sense": sense.id,
                "definition": sense.definition,
                "substitutes": "; ".join(sense.substitutes),
                "period": share.periods[0],
                "count": share.count,
                "share": share.share,
                **build_interval_columns("share", share.interval),
                "documents": share.documents,
                "pos": sense.pos,
                "model_definition": sense.generated_definition,
            }
            for sense in entry.senses
            for share in shares.get(sense.id, [])
        ]
    return Table.from_rows(rows, ["word", "sense", "definition", "substitutes", "period", "count", "share"])


def _build_change_table(findings: Findings) -> Table:
    columns = ["word", "before", "after", "score", "p_value", "q_value", "verdict", "types", "jsd", "binary"]
    rows: list[Row] = [
        {
            **change.model_dump(exclude={"interval", "events"}),
            "word": entry.word,
            "types": "; ".join(change.types),
            "overall": int(change.overall),
            **build_interval_columns("score", change.interval),
        }
        for entry in findings.entries
        for change in entry.changes
    ]
    return Table.from_rows(rows, columns)


def _build_vocabulary_table(vocabulary: Vocabulary) -> Table:
    rows: list[Row] = [
        {"word": word.word, "status": status, "period": period, "count": count}
        for status in ("new", "vanished", "rising", "falling")
        for word in getattr(vocabulary, status)
        for period, count in word.counts.items()
    ]
    return Table(["word", "status", "period", "count"], rows)


def format_csv(table: Table) -> str:
    """Return ``table`` as CSV with a byte order mark and with formulas escaped."""
    buffer = io.StringIO()
    # Without the byte order mark, Excel reads UTF-8 as a local code page.
    buffer.write("\ufeff")
    writer = csv.DictWriter(buffer, table.columns)
    writer.writeheader()
    writer.writerows(map(escape_row_formulas, table.rows))
    return buffer.getvalue()


def escape_row_formulas(row: Row) -> Row:
    """Return ``row`` with formulas escaped, and ``start`` and ``end`` shifted to match its ``context``."""
    escaped_row = {
        name: escape_spreadsheet_formula(replace_control_characters(cell)) if isinstance(cell, str) else cell
        for name, cell in row.items()
    }
    if offset_shift := len(str(escaped_row.get("context"))) - len(str(row.get("context"))):
        escaped_row |= {offset: int(row[offset] or 0) + offset_shift for offset in ("start", "end")}
    return escaped_row
