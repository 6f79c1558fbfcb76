"""Judgments in the DURel tool's format: unquoted TSV."""

from functools import cache

from lscd_gen.annotation.pair_scoring import Scores, round_judgment
from lscd_gen.corpus.pairs import Pairs
from lscd_gen.report.text import escape_spreadsheet_formula, flatten_whitespace

_HEADER = "identifier1\tidentifier2\tannotator\tjudgment\tcomment\tlemma\tscore\n"


def format_judgments_table(pairs: Pairs, scores: Scores, annotator: str) -> str:
    """Format a model's judgments as the contents of ``judgments.csv``.

    Args:
        pairs: The judged pairs.
        scores: One unrounded DURel value per entry of ``pairs.names``.
        annotator: The value of the annotator column.

    Returns:
        The table. An invalid pair has the reason as its comment, and no score.
    """

    # Cached because each identifier occurs in many rows.
    @cache
    def escape_cell(text: str) -> str:
        return escape_spreadsheet_formula(flatten_whitespace(text))

    lines = [_HEADER]
    for index, ((word, first_id, second_id), score) in enumerate(
        zip(pairs.names, scores.tolist(), strict=True)
    ):
        reason = pairs.reasons.get(index, "")
        lines.append(
            f"{escape_cell(first_id)}\t{escape_cell(second_id)}\t{escape_cell(annotator)}\t"
            f"{round_judgment(score)}\t{escape_cell(reason)}\t{escape_cell(word)}\t"
            f"{'' if reason else round(score, 4)}\n"
        )
    return "".join(lines)
