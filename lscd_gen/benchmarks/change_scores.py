"""Scores for a model's judgments, senses and change values against gold annotations by word."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

from lscd_gen.annotation.pair_scoring import compute_pair_similarities
from lscd_gen.benchmarks.gold import Gold, GoldWord
from lscd_gen.benchmarks.metrics import compute_bcubed_f, count_senses
from lscd_gen.benchmarks.protocol import EvaluationContext
from lscd_gen.benchmarks.scores import BenchmarkResult, compute_mean_score, compute_rank_score
from lscd_gen.change.measures import binary_change
from lscd_gen.progress import track_progress
from lscd_gen.schemas.arrays import Labels, Vectors
from lscd_gen.schemas.profile import Profile
from lscd_gen.scoring.methods.senses import induce_sense_labels
from lscd_gen.scoring.protocol import WordComparison
from lscd_gen.scoring.registry import SCORERS
from lscd_gen.senses.clustering import NOISE_LABEL

# Each maps a column of details.csv to the name of its score.
_SENSE_SCORE_NAMES = {
    "ari": "Senses: ARI",
    "ari_polysemous": "Senses: ARI, words with several gold senses",
    "bcubed": "Senses: BCubed F",
    "ari_one": "baseline: ARI of one sense a word",
    "bcubed_one": "baseline: BCubed F of one sense a word",
}
_GRADED_SCORE_NAMES = {
    "jsd": "Graded change: jsd",
    "compare": "Graded change: COMPARE",
    "apd": "Graded change: APD",
    "prt": "Graded change: PRT",
    "apd_prt": "Graded change: APD-PRT",
    "ap_jsd": "Graded change: AP+JSD",
    "widid": "Graded change: WiDiD",
    "ensemble": "Graded change: ensemble",
}
_METHODS = ("jsd", "apd", "prt", "ap-jsd", "widid", "ensemble")


@dataclass(frozen=True)
class WordPrediction:
    """A model's output for one word. In cross-validation, words are predicted with different profiles.

    Attributes:
        judgments: A DURel value for each gold pair.
        metrics: The word's sense metrics and change values, by column name.
    """

    judgments: NDArray[np.float64]
    metrics: dict[str, float | None]


def score_gold(gold: Gold, context: EvaluationContext) -> BenchmarkResult:
    """Run the model in ``context`` on every usage in ``gold``, and return its scores."""
    model = context.get_model(gold.language)
    readings = model.annotate_usages([usage for word in gold.words for usage in word.usages], describe=False)
    vectors_by_word = split_rows_by_word(gold, np.array([reading.vector for reading in readings]))
    progress = track_progress(
        zip(gold.words, vectors_by_word, strict=True), "Scoring", len(gold.words), "word"
    )
    predictions = [
        predict_word(word, vectors, model.profile, gold, context.seed) for word, vectors in progress
    ]
    return score_words(gold.words, predictions)


def split_rows_by_word(gold: Gold, rows: Vectors) -> list[Vectors]:
    """Split ``rows``, which has one row per usage in the order of ``gold``, into one array per word."""
    return np.split(rows, np.cumsum([len(word.usages) for word in gold.words])[:-1])


def predict_word(
    word: GoldWord, vectors: Vectors, profile: Profile, gold: Gold, seed: int = 0
) -> WordPrediction:
    """Predict one word's judgments, senses and change.

    Args:
        word: The word's gold annotations.
        vectors: The sense vector of each of its usages.
        profile: Maps similarities to DURel values.
        gold: The data set, which supplies the thresholds for binary change.
        seed: The seed for clustering.

    Returns:
        The prediction. It has no change values if a period has no usages.
    """
    if not word.usages:
        return WordPrediction(np.zeros(0), {})
    # The matrices are small, so multithreaded BLAS is several times slower.
    with threadpool_limits(1, "blas"):
        comparison = WordComparison(
            word.word, gold.language, seed, word.usages, word.before, word.after, vectors, profile
        )
        labels = comparison.get_cached(induce_sense_labels)
        metrics = compute_sense_metrics(word.senses, labels)
        before, after = vectors[word.before], vectors[word.after]
        if len(before) and len(after):
            counts = count_senses(labels[word.before], labels[word.after])
            values = {name: SCORERS[name].score_word(comparison).value for name in _METHODS}
            metrics |= {
                "jsd": values["jsd"],
                "binary": binary_change(*counts, k=gold.k, n=gold.n),
                "compare": float(profile.compute_relatedness(before @ after.T).mean()),
                "apd": values["apd"],
                "prt": values["prt"],
                "apd_prt": ((values["apd"] or 0) + (values["prt"] or 0)) / 2,
                "ap_jsd": values["ap-jsd"],
                "widid": values["widid"],
                "ensemble": values["ensemble"],
            }
    return WordPrediction(
        profile.compute_relatedness(compute_pair_similarities(vectors, word.pairs)), metrics
    )


def compute_sense_metrics(gold: Labels, predicted: Labels) -> dict[str, float | None]:
    """Return ARI and BCubed F of ``predicted``, with baselines, over the usages that ``gold`` labels."""
    gold, predicted = gold[gold != NOISE_LABEL], predicted[gold != NOISE_LABEL]
    if not len(gold):
        return {}
    ari, single_cluster = float(adjusted_rand_score(gold, predicted)), np.zeros_like(predicted)
    return {
        "ari": ari,
        "ari_polysemous": ari if len(set(gold)) > 1 else None,
        "bcubed": compute_bcubed_f(gold, predicted),
        "ari_one": float(adjusted_rand_score(gold, single_cluster)),
        "bcubed_one": compute_bcubed_f(gold, single_cluster),
    }


def score_words(words: Sequence[GoldWord], predictions: Sequence[WordPrediction]) -> BenchmarkResult:
    """Aggregate predictions over words.

    Args:
        words: The gold annotations.
        predictions: One prediction per word.

    Returns:
        The change scores, preceded by judgment and sense scores if the gold has judged pairs.
    """
    word_names = [word.word for word in words]
    rows: list[dict[str, Any]] = [
        {"word": word.word, "gold_graded": word.graded, "gold_binary": word.binary, **prediction.metrics}
        for word, prediction in zip(words, predictions, strict=True)
    ]

    def get_column(column: str) -> NDArray[np.float64]:
        return np.array([row.get(column) for row in rows], dtype=float)

    scores = []
    if any(len(word.pairs) for word in words):
        predicted_judgments = np.concatenate([prediction.judgments for prediction in predictions])
        gold_judgments = np.concatenate([word.judgments for word in words])
        pair_words = np.repeat(word_names, [len(word.pairs) for word in words])
        scores.append(compute_rank_score("WiC: Spearman", predicted_judgments, gold_judgments, pair_words))
        scores += [
            compute_mean_score(name, get_column(column), word_names)
            for column, name in _SENSE_SCORE_NAMES.items()
        ]
    for column, name in _GRADED_SCORE_NAMES.items():
        # COMPARE measures relatedness, which decreases as change increases.
        sign = -1 if column == "compare" else 1
        scores.append(
            compute_rank_score(name, sign * get_column(column), get_column("gold_graded"), word_names)
        )
    gold_binary = get_column("gold_binary")
    # A word that is absent from a period has no prediction. That is scored as "no change", not skipped.
    predicted_binary = np.nan_to_num(get_column("binary"))
    majority_label = (gold_binary == 1).sum() > (gold_binary == 0).sum()
    scores += [
        compute_mean_score("Binary change: accuracy", 1 - abs(predicted_binary - gold_binary), word_names),
        compute_mean_score(
            "baseline: accuracy of the commoner answer", 1 - abs(majority_label - gold_binary), word_names
        ),
    ]
    return BenchmarkResult(scores, [word.usages[0].headword for word in words if word.usages], rows=rows)
