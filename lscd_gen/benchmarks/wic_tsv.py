"""WiC-TSV: verification that a usage has the sense of a given definition."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lscd_gen.benchmarks.matching_items import (
    MatchedItem,
    MatchingItem,
    build_matching_result,
    predict_log_odds,
)
from lscd_gen.benchmarks.protocol import EvaluationContext
from lscd_gen.benchmarks.scores import BenchmarkResult, Score, compute_mean_score
from lscd_gen.corpus.encodings import Encoding
from lscd_gen.corpus.files import read_lines
from lscd_gen.errors import InputError
from lscd_gen.schemas.arrays import Floats
from lscd_gen.schemas.dictionary import ListedSense
from lscd_gen.schemas.text import Usage


class WicTsvBenchmark:
    """A directory with a split's examples, definitions, hypernyms and labels."""

    def matches_path(self, path: Path) -> bool:
        """Return True if the directory ``path`` contains a hypernyms file."""
        return any(path.glob("*_hypernyms.txt"))

    def score_model(self, path: Path, context: EvaluationContext) -> BenchmarkResult:
        """Return the accuracy of the model in ``context`` on ``path``."""
        matches, log_odds = predict_log_odds(
            read_wic_tsv(path, context.layout.encoding), context.get_model("en")
        )
        return build_matching_result(compute_verification_scores(matches, log_odds), matches)


def read_wic_tsv(directory: Path, encoding: Encoding = "utf-8") -> list[MatchingItem]:
    """Return one item per line of the alphabetically first labelled split in ``directory``.

    The files are decoded with ``encoding``.
    """
    split = min((path.name.split("_")[0] for path in directory.glob("*_labels.txt")), default="dev")
    columns = [
        list(read_lines(directory / f"{split}_{name}.txt", encoding))
        for name in ("examples", "definitions", "labels")
    ]
    items = []
    try:
        for example, definition, label in zip(*columns, strict=True):
            word, token_index, text = example.rstrip("\n").split("\t")
            word, tokens = word.replace("_", " "), text.split(" ")
            start = sum(len(token) + 1 for token in tokens[: int(token_index)])
            end = start + len(tokens[int(token_index)])
            usage = Usage(id=example, word=word, context=text, start=start, end=end)
            sense = ListedSense(id="1", headword=word, definition=definition.strip())
            items.append(MatchingItem([usage], [sense], np.array([[float(label.strip() == "T")]])))
    except (ValueError, IndexError) as error:
        raise InputError(f"{directory} is not valid WiC-TSV at line {len(items) + 1}: {error}") from error
    return items


def compute_verification_scores(matches: Sequence[MatchedItem], log_odds: Sequence[Floats]) -> list[Score]:
    """Return the accuracy of ``log_odds`` at the threshold 0 on ``matches``, and the majority baseline."""
    gold = np.array([match.item.gold.item() for match in matches])
    words = [match.word for match in matches]
    return [
        compute_mean_score("accuracy", np.array([value.item() > 0 for value in log_odds]) == gold, words),
        compute_mean_score("baseline: the commoner answer", gold == (gold.mean() > 0.5), words),
    ]
