"""DWUG and DURel data sets: judged pairs, sense clusters and change scores."""

from pathlib import Path

from lscd_gen.benchmarks.change_scores import score_gold
from lscd_gen.benchmarks.gold import read_dwug
from lscd_gen.benchmarks.protocol import EvaluationContext
from lscd_gen.benchmarks.scores import BenchmarkResult
from lscd_gen.corpus.readers.dwug import find_dwug_files


class DwugBenchmark:
    """A directory with ``uses.csv`` and ``judgments.csv`` for each word."""

    def matches_path(self, path: Path) -> bool:
        """Return True if the directory ``path`` contains a uses file."""
        return bool(find_dwug_files(path, "uses"))

    def score_model(self, path: Path, context: EvaluationContext) -> BenchmarkResult:
        """Return the judgment, sense and change scores of the model in ``context`` on ``path``."""
        return score_gold(read_dwug(path, context.language, context.layout), context)
