"""The result table of a search from a meaning to its words."""

from pathlib import Path

from lscd_gen.export.tables import Row, Table, format_csv
from lscd_gen.schemas.expression import Expressions
from lscd_gen.storage.atomic_write import write_files

EXPRESSIONS_FILE = "expressions.csv"
_COLUMNS = [
    "period",
    "word",
    "per_million",
    "matching",
    "sampled",
    "date",
    "source",
    "context",
    "start",
    "end",
]


def write_expressions(result: Expressions, directory: str | Path) -> Path:
    """Write ``expressions.csv``: one row per matching usage, with the counts of its word and period.

    Args:
        result: The result of ``words_for``.
        directory: The output directory.

    Returns:
        The path of the file.
    """
    rows: list[Row] = [
        usage.model_dump(include=set(_COLUMNS))
        | {
            "per_million": expression.per_million,
            "matching": len(expression.usages),
            "sampled": expression.sampled,
        }
        for expression in result.expressions
        for usage in expression.usages
    ]
    return write_files(directory, {EXPRESSIONS_FILE: format_csv(Table(_COLUMNS, rows))})
