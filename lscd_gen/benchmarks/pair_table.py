"""A user's table with two contexts and a gold judgment in each row."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import fmean

import numpy as np

from lscd_gen.benchmarks.pair_scores import (
    DIFFERENT_SENSE_JUDGMENT,
    SAME_SENSE_JUDGMENT,
    JudgedPairs,
    score_judged_pairs,
)
from lscd_gen.benchmarks.parsing import parse_number
from lscd_gen.benchmarks.protocol import EvaluationContext
from lscd_gen.benchmarks.scores import BenchmarkResult
from lscd_gen.corpus.judgments import PairTable, iter_pair_rows
from lscd_gen.corpus.pairs import read_pairs
from lscd_gen.corpus.readers.context_pairs import has_contexts
from lscd_gen.errors import InputError
from lscd_gen.schemas.text import Layout

_JUDGMENT_COLUMNS = ("judgment", "judgement")
_LABEL_COLUMNS = ("label", "tag", "same")
_LABEL_JUDGMENTS = {
    **dict.fromkeys(("same", "t", "true", "yes", "1", "1.0"), SAME_SENSE_JUDGMENT),
    **dict.fromkeys(("different", "f", "false", "no", "0", "0.0"), DIFFERENT_SENSE_JUDGMENT),
}
_COLUMN_ADVICE = (
    "Put DURel values from 1 to 4 in a column `judgment`, or 'same' and 'different' in a column `label`."
)


class PairTableBenchmark:
    """A file in any table format that ``annotate`` reads."""

    def matches_path(self, path: Path) -> bool:
        """Return True if ``path`` is a file other than WiC data, whose labels are in a second file."""
        return path.is_file() and ".data" not in path.suffixes

    def score_model(self, path: PairTable, context: EvaluationContext) -> BenchmarkResult:
        """Return the scores of the model in ``context`` on ``path``, which may be a table in memory."""
        return score_judged_pairs(read_pair_table(path, context.language, context.layout), context)


def read_pair_table(
    table: PairTable, language: str | None = None, layout: Layout | None = None
) -> JudgedPairs:
    """Read pairs of contexts and their gold judgments.

    Args:
        table: A file, a data frame or records. It needs the columns that ``annotate`` needs, and either
            ``judgment`` (1 to 4, or 0 for "cannot decide") or ``label`` (same or different). Rows with an
            empty value are skipped.
        language: The language code of the contexts, or None to detect it.
        layout: Columns, encoding and date format of the input.

    Returns:
        The pairs. The first row of a repeated pair has the mean judgment, and its other rows have NaN.

    Raises:
        InputError: If a column is missing, a value is invalid, or no row has a judgment.
    """
    if isinstance(table, Iterator):
        table = list(table)
    rows = list(iter_pair_rows(table, "pairs", (), layout))
    if not rows:
        raise InputError("The table of pairs has no rows.")
    for location, row in rows:
        if not has_contexts(row, layout or Layout()):
            raise InputError(f"{location} lacks the columns `context1` and `context2`.")
    columns = {name for _, row in rows for name in row}
    column = next((name for name in (*_JUDGMENT_COLUMNS, *_LABEL_COLUMNS) if name in columns), None)
    if column is None:
        raise InputError(f"{rows[0][0]} has no column `judgment` or `label`.", _COLUMN_ADVICE)
    pairs = read_pairs(table, language=language, layout=layout)  # type: ignore[arg-type]
    row_judgments: dict[tuple[str, frozenset[str]], dict[int, float]] = defaultdict(dict)
    for index, ((location, row), (word, *usage_ids)) in enumerate(zip(rows, pairs.names, strict=True)):
        if judgment := _parse_judgment(row, column, location):
            row_judgments[word, frozenset(usage_ids)][index] = judgment
    if not row_judgments:
        raise InputError(f"The column `{column}` has no judgments.", _COLUMN_ADVICE)
    judgments = np.full(len(rows), np.nan)
    for repeats in row_judgments.values():
        judgments[min(repeats)] = fmean(repeats.values())
    return JudgedPairs(pairs, judgments, is_binary=column in _LABEL_COLUMNS)


def _parse_judgment(row: Mapping[str, str], column: str, location: str) -> float | None:
    """Return the DURel value in ``row[column]``; 0 or None if the pair has no judgment."""
    text = row.get(column, "").strip()
    if text and column in _LABEL_COLUMNS:
        if text.lower() not in _LABEL_JUDGMENTS:
            raise InputError(f"{location}: the label {text[:20]!r} is not binary.", _COLUMN_ADVICE)
        return _LABEL_JUDGMENTS[text.lower()]
    judgment = parse_number(text.replace(",", "."), location, _COLUMN_ADVICE)
    if judgment and not 1 <= judgment <= 4:
        raise InputError(f"{location}: the judgment {text[:20]!r} is not 1 to 4, or 0 for 'cannot decide'.")
    return judgment
