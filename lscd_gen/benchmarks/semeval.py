"""SemEval-2020 Task 1: two corpora, and each target's binary and graded change."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from lscd_gen.benchmarks.change_scores import score_gold
from lscd_gen.benchmarks.gold import Gold, GoldWord
from lscd_gen.benchmarks.parsing import parse_number
from lscd_gen.benchmarks.protocol import EvaluationContext
from lscd_gen.benchmarks.scores import BenchmarkResult
from lscd_gen.corpus import collect_usages
from lscd_gen.corpus.files import read_lines
from lscd_gen.errors import InputError
from lscd_gen.schemas.text import Layout
from lscd_gen.senses.clustering import NOISE_LABEL

SAMPLE_SIZE = 100
"""Usages per word and period, as in the task's annotation. Its thresholds k and n assume this size."""


class SemevalBenchmark:
    """A directory with ``corpus1``, ``corpus2`` and ``truth``."""

    def matches_path(self, path: Path) -> bool:
        """Return True if ``path`` has a subdirectory ``truth``."""
        return (path / "truth").is_dir()

    def score_model(self, path: Path, context: EvaluationContext) -> BenchmarkResult:
        """Return the change scores of the model in ``context`` on ``path``."""
        return score_gold(read_semeval_gold(path, context.language, context.seed, context.layout), context)


def read_semeval_gold(directory: Path, language: str | None, seed: int, layout: Layout | None = None) -> Gold:
    """Read the gold change scores, and sample each target's usages from the two corpora.

    Args:
        directory: The data set of one language.
        language: Its language code, or None to detect it.
        seed: The seed for sampling.
        layout: Columns, encoding and date format of the input.

    Returns:
        The targets, with no senses and no judged pairs.
    """
    layout = layout or Layout()
    graded, binary = (
        _read_truth_file(directory / "truth" / name, layout) for name in ("graded.txt", "binary.txt")
    )
    concordance = collect_usages(
        directory, list(graded | binary), language=language, sample=SAMPLE_SIZE, seed=seed, layout=layout
    )
    usages_by_word = defaultdict(list)
    for usage in concordance.usages:
        usages_by_word[usage.word].append(usage)
    words = []
    for word in concordance.words:
        usages, binary_label = usages_by_word[word], binary.get(word)
        before = np.array([usage.period == concordance.periods[0].label for usage in usages], dtype=bool)
        words.append(
            GoldWord(
                word,
                usages,
                before,
                ~before,
                graded.get(word),
                None if binary_label is None else int(binary_label),
                senses=np.full(len(usages), NOISE_LABEL),
                pairs=np.zeros((0, 2), np.intp),
                judgments=np.zeros(0),
            )
        )
    k, n = (0, 1) if concordance.language == "la" else (2, 5)
    return Gold(concordance.language, words, k, n)


def _read_truth_file(path: Path, layout: Layout) -> dict[str, float | None]:
    values = {}
    for line_number, line in enumerate(read_lines(path, layout.encoding), 1):
        if cells := line.split():
            location = f"{path}, row {line_number}"
            if len(cells) != 2 or cells[0] in values:
                raise InputError(f"{location} must contain a unique word, a tab and a number.")
            values[cells[0]] = parse_number(cells[1], location)
    return values
