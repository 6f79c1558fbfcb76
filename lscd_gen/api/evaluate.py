"""Scoring a model on a benchmark."""

import json
import os
from dataclasses import dataclass, replace
from pathlib import Path

from lscd_gen.annotation.calibrated_model import CalibratedModel
from lscd_gen.api.analyse import build_signature
from lscd_gen.api.annotator import ModelArgument, resolve_annotator
from lscd_gen.benchmarks.gold import GoldSource
from lscd_gen.benchmarks.pair_table import PairTableBenchmark
from lscd_gen.benchmarks.protocol import EvaluationContext
from lscd_gen.benchmarks.registry import detect_benchmark
from lscd_gen.benchmarks.scores import BenchmarkResult, Score
from lscd_gen.config import PathLike
from lscd_gen.export.change_scores import check_scores_writable
from lscd_gen.export.tables import Table, format_csv
from lscd_gen.schemas.findings import Signature
from lscd_gen.schemas.text import Layout
from lscd_gen.storage.atomic_write import write_files

EVALUATION_FILES = ("evaluation.json", "scores.csv", "details.csv")
EVALUATION_COLUMNS = ["name", "value", "low", "high", "items", "reason"]


@dataclass(frozen=True)
class Evaluation:
    """A model's scores, by name: ``evaluation["Senses: ARI"].value``. ``str`` formats them as a table.

    Attributes:
        benchmark: The name of the benchmark's file or directory, or "pairs" for a table in memory.
        signatures: The run's settings, for each language in the benchmark.
        result: The scores, notes and per-item rows.
    """

    benchmark: str
    signatures: list[Signature]
    result: BenchmarkResult

    def __getitem__(self, name: str) -> Score:
        return {score.name: score for score in self.result.scores}[name]

    def __str__(self) -> str:
        name_width = max(len(score.name) for score in self.result.scores)
        lines = [f"{self.benchmark}: {len(set(self.result.words)):,} words, with 95% intervals by word"]
        lines += [f"{score.name:{name_width}}  {score}" for score in self.result.scores]
        lines += [f"Note: {note}" for note in self.result.notes]
        for signature in self.signatures:
            fields = (f"{key}:{value}" for key, value in signature if value not in ("", None))
            lines.append(f"Signature: {'|'.join(fields)}")
        return "\n".join(lines)

    def save(self, folder: PathLike) -> None:
        """Write ``evaluation.json``, ``scores.csv``, and ``details.csv`` with one row per word or item.

        Args:
            folder: The output directory. It is created if needed.

        Raises:
            StorageError: If the files cannot be written.
        """
        score_rows = [
            score.model_dump(exclude={"interval"})
            | dict(zip(("low", "high"), score.interval or (None, None), strict=True))
            for score in self.result.scores
        ]
        document = {
            "benchmark": self.benchmark,
            "signatures": [signature.model_dump() for signature in self.signatures],
            "scores": score_rows,
            "notes": self.result.notes,
        }
        tables = (
            Table(EVALUATION_COLUMNS, score_rows),
            Table.from_rows(self.result.rows),
        )
        contents = json.dumps(document, indent=1), *map(format_csv, tables)
        check_scores_writable(Path(folder), columns=EVALUATION_COLUMNS)
        write_files(Path(folder), dict(zip(EVALUATION_FILES, contents, strict=True)))


def evaluate(
    benchmark: GoldSource,
    *,
    language: str | None = None,
    seed: int = 0,
    model: ModelArgument | None = None,
    layout: Layout | None = None,
) -> Evaluation:
    """Score a model against gold annotations.

    Args:
        benchmark: The path of a data set, whose format is detected from its files: DWUG, SemEval-2020,
            WiC, MCL-WiC, lexsub, WSsim, WiC-TSV or AXOLOTL-24. Or a table of context pairs as
            ``annotate`` reads it (a file, a data frame or records), with a column ``judgment`` on the
            DURel scale or a column ``label`` with "same" or "different".
        language: The language code of the data. By default, the annotator's, or else it is detected.
        seed: The seed for sampling and clustering.
        model: The model to score. By default, the language's default model.
        layout: Columns, encoding and date format, for input that is ambiguous without them.

    Returns:
        The scores, with 95% intervals and baselines.

    Raises:
        InputError: If ``benchmark`` is missing, invalid or in an unknown format.
        ModelError: If the model is unavailable or fails validation for the language.
    """
    annotator = resolve_annotator(model)
    models: dict[str, CalibratedModel] = {}

    def get_model(language_code: str) -> CalibratedModel:
        return models.setdefault(language_code, annotator.get_calibrated_model(language_code))

    context = EvaluationContext(get_model, language or annotator.language, seed, layout or Layout())
    if isinstance(benchmark, str | os.PathLike):
        path = Path(benchmark).expanduser()
        name, result = path.resolve().name, detect_benchmark(path).score_model(path, context)
    else:
        name, result = "pairs", PairTableBenchmark().score_model(benchmark, context)
    notes = [
        *result.notes,
        *(note for calibrated_model in models.values() for note in calibrated_model.notes),
        *_build_overlap_notes(list(models.values()), set(result.words)),
    ]
    signatures = [build_signature(calibrated_model, None, seed) for calibrated_model in models.values()]
    return Evaluation(name, signatures, replace(result, notes=notes))


def _build_overlap_notes(models: list[CalibratedModel], scored_words: set[str]) -> list[str]:
    """Return a warning if any of ``scored_words`` is in the training data of a model's profile."""
    overlap = sorted(scored_words & {word for model in models for word in model.profile.words})
    if not overlap:
        return []
    return [
        f"The profile was fitted on {len(overlap)} of these {len(scored_words):,} words, so the scores "
        f"may be too high: {', '.join(overlap[:10])}{', …' if len(overlap) > 10 else '.'}"
    ]
