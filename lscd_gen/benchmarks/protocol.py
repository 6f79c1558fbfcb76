"""The interface that every benchmark implements."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from lscd_gen.annotation.calibrated_model import CalibratedModel
from lscd_gen.benchmarks.scores import BenchmarkResult
from lscd_gen.schemas.text import Layout


@dataclass(frozen=True)
class EvaluationContext:
    """The model and the options of one evaluation.

    Attributes:
        get_model: Returns the calibrated model for a language code.
        language: The language code of the data, or None to detect it.
        seed: The seed for sampling and clustering.
        layout: Columns, encoding and date format of the input.
    """

    get_model: Callable[[str], CalibratedModel]
    language: str | None = None
    seed: int = 0
    layout: Layout = field(default_factory=Layout)


class Benchmark(Protocol):
    """A data set format, with its metrics."""

    def matches_path(self, path: Path) -> bool:
        """Return True if the existing file or directory ``path`` is in this format."""

    def score_model(self, path: Path, context: EvaluationContext) -> BenchmarkResult:
        """Return the scores of the model in ``context`` on the data at ``path``."""
