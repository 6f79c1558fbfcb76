"""WiC, MCL-WiC and TempoWiC: binary same-sense labels for pairs of sentences."""

from pathlib import Path

import numpy as np

from lscd_gen.benchmarks.pair_scores import (
    DIFFERENT_SENSE_JUDGMENT,
    SAME_SENSE_JUDGMENT,
    JudgedPairs,
    score_judged_pairs,
)
from lscd_gen.benchmarks.protocol import EvaluationContext
from lscd_gen.benchmarks.scores import BenchmarkResult
from lscd_gen.corpus.files import read_lines
from lscd_gen.corpus.judgments import iter_pair_rows
from lscd_gen.corpus.pairs import read_pairs
from lscd_gen.errors import InputError
from lscd_gen.schemas.text import Layout


class WicBenchmark:
    """A data file with its gold file beside it, or a directory with one such file."""

    def matches_path(self, path: Path) -> bool:
        """Return True if ``path`` is or contains a data file that has a gold file."""
        return bool(find_wic_files(path))

    def score_model(self, path: Path, context: EvaluationContext) -> BenchmarkResult:
        """Return the accuracy and correlation of the model in ``context`` on the data at ``path``."""
        return score_judged_pairs(read_wic(path, context.language, context.layout), context)


def find_wic_files(path: Path) -> list[Path]:
    """Return the data files at or in ``path`` that have a gold file beside them."""
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return [file for file in files if ".data" in file.suffixes and _get_gold_path(file).is_file()]


def read_wic(path: Path, language: str | None = None, layout: Layout | None = None) -> JudgedPairs:
    """Read WiC or MCL-WiC pairs and their labels.

    Args:
        path: A file or directory for which ``find_wic_files`` finds a data file.
        language: The language code of the sentences, or None to detect it.
        layout: Columns, encoding and date format of the input.

    Returns:
        The pairs, with their labels as DURel values.

    Raises:
        InputError: If there are several data files, or the numbers of pairs and labels differ.
    """
    data_files = find_wic_files(path)
    if len(data_files) > 1:
        raise InputError(
            f"{path} contains several data sets.",
            f"Pass one of them: {', '.join(file.name for file in data_files)}.",
        )
    pairs, labels = read_pairs(data_files[0], language=language, layout=layout), read_wic_gold(data_files[0])
    if len(labels) != len(pairs.names):
        raise InputError(
            f"{data_files[0]} has {len(pairs.names):,} pairs, but its gold has {len(labels):,} labels."
        )
    return JudgedPairs(pairs, np.where(labels, SAME_SENSE_JUDGMENT, DIFFERENT_SENSE_JUDGMENT), is_binary=True)


def read_wic_gold(data_path: Path) -> list[bool]:
    """Return, for each pair in the file ``data_path``, whether its gold label is "same sense"."""
    gold_path = _get_gold_path(data_path)
    if gold_path.suffix == ".tsv":
        labels = dict(line.split()[:2] for line in read_lines(gold_path) if len(line.split()) > 1)
        tags = [
            (f"{gold_path}, for {location}", {"1": "T", "0": "F"}.get(labels.get(row["id"], ""), ""))
            for location, row in iter_pair_rows(data_path, "pairs", ("id",))
        ]
    elif gold_path.suffix == ".gold":
        tags = [(location, row["tag"]) for location, row in iter_pair_rows(gold_path, "gold", ("tag",))]
    else:
        lines = enumerate(read_lines(gold_path), 1)
        tags = [(f"{gold_path}, row {number}", line.strip()) for number, line in lines if line.strip()]
    for location, tag in tags:
        if tag not in ("T", "F"):
            raise InputError(f"{location}: the label {tag[:20]!r} is neither T nor F.")
    return [tag == "T" for _, tag in tags]


def _get_gold_path(data_path: Path) -> Path:
    return data_path.with_name(data_path.name.replace(".data.jl", ".labels.tsv").replace(".data", ".gold"))
