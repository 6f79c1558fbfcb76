"""WSsim: graded ratings of how well each WordNet gloss fits a usage."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from lscd_gen.benchmarks.matching_items import (
    MatchedItem,
    MatchingItem,
    build_matching_result,
    build_target_usage,
    predict_log_odds,
)
from lscd_gen.benchmarks.protocol import EvaluationContext
from lscd_gen.benchmarks.scores import BenchmarkResult, Score, compute_mean_score
from lscd_gen.corpus.encodings import Encoding
from lscd_gen.corpus.readers.dwug import read_dwug_table
from lscd_gen.schemas.arrays import Floats
from lscd_gen.schemas.dictionary import ListedSense
from lscd_gen.schemas.text import Usage


class WssimBenchmark:
    """A directory with ``uses.tsv``, ``judgments.tsv`` and ``senses.tsv``."""

    def matches_path(self, path: Path) -> bool:
        """Return True if the directory ``path`` contains ``senses.tsv``."""
        return (path / "senses.tsv").is_file()

    def score_model(self, path: Path, context: EvaluationContext) -> BenchmarkResult:
        """Return the top-1 accuracy of the model in ``context`` on ``path``."""
        matches, log_odds = predict_log_odds(
            read_wssim(path, context.layout.encoding), context.get_model("en")
        )
        return build_matching_result(compute_ranking_scores(matches, log_odds), matches)


def read_wssim(directory: Path, encoding: Encoding = "utf-8") -> list[MatchingItem]:
    """Return one item per lemma in ``directory``, with the ratings from 1 to 5 scaled to 0 to 1.

    The files are decoded with ``encoding``.
    """
    ratings: dict[str, list[int]] = defaultdict(list)
    for _, row in read_dwug_table(directory / "judgments.tsv", ("instanceid", "label"), encoding):
        if row["label"].isdecimal():
            ratings[row["instanceid"]].append(int(row["label"]))
    senses: dict[str, list[ListedSense]] = defaultdict(list)
    for _, row in read_dwug_table(directory / "senses.tsv", ("senseid", "definition", "lemma"), encoding):
        word = row["lemma"].rsplit(".", 1)[0]
        senses[row["lemma"]].append(
            ListedSense(id=row["senseid"], headword=word, definition=row["definition"])
        )
    usages_by_lemma: dict[str, list[Usage]] = defaultdict(list)
    for _, row in read_dwug_table(
        directory / "uses.tsv", ("dataid", "context", "indices_target_token", "lemma"), encoding
    ):
        # Many offsets in the data set are wrong, so they only select the nearest occurrence.
        approximate_start = int(row["indices_target_token"].split(":")[0])
        usage = build_target_usage(row["lemma"].rsplit(".", 1)[0], row["context"], "en", approximate_start)
        usages_by_lemma[row["lemma"]].append(usage.model_copy(update={"id": row["dataid"]}))
    items = []
    for lemma, usages in usages_by_lemma.items():
        mean_ratings = np.array(
            [[np.mean(ratings[f"{usage.id}-{sense.id}"]) for sense in senses[lemma]] for usage in usages]
        )
        items.append(MatchingItem(usages, senses[lemma], (mean_ratings - 1) / 4))
    return items


def compute_ranking_scores(matches: Sequence[MatchedItem], log_odds: Sequence[Floats]) -> list[Score]:
    """Return how often the top sense in ``log_odds`` is best rated in ``matches``, and two baselines."""
    best_masks = [match.item.gold == match.item.gold.max(1, keepdims=True) for match in matches]
    words = [match.word for match in matches for _ in match.item.usages]

    def compute_accuracy(name: str, sense_indices: Sequence[ArrayLike]) -> Score:
        hits = [
            mask[np.arange(len(mask)), np.asarray(indices)]
            for mask, indices in zip(best_masks, sense_indices, strict=True)
        ]
        return compute_mean_score(name, np.concatenate(hits), words)

    return [
        compute_accuracy("first choice is a best-rated gloss", [matrix.argmax(1) for matrix in log_odds]),
        compute_accuracy("baseline: the first listed sense", [0] * len(best_masks)),
        # This oracle uses the gold ratings. It is the upper bound for any fixed order of senses.
        compute_accuracy(
            "baseline: each word's best single sense", [mask.sum(0).argmax() for mask in best_masks]
        ),
    ]
