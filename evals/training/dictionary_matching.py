"""Fit the weights of dictionary matching, and score it out of fold, by word, beside an embedding baseline.

The baseline has one feature, the similarity of the context's and the gloss's sentence embeddings.
Its threshold is fitted in the same way.

    python -m evals.training.dictionary_matching DATA english
"""

import argparse
import random
import zlib
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from lscd_gen import Annotator
from lscd_gen.annotation.calibrated_model import CalibratedModel
from lscd_gen.benchmarks.axolotl import compute_axolotl_scores, predict_first_sense, read_axolotl
from lscd_gen.benchmarks.matching_items import match_items
from lscd_gen.benchmarks.wic_tsv import compute_verification_scores, read_wic_tsv
from lscd_gen.benchmarks.wssim import compute_ranking_scores, read_wssim
from lscd_gen.calibration.fitting import fit_to_senses
from lscd_gen.calibration.reference_sets import load_bundled_set
from lscd_gen.dictionary.matching import MATCH_FEATURES, compute_log_odds, get_model_kind

FOLD_COUNT = 5


def get_fold(matched_item):
    return zlib.crc32(matched_item.word.encode()) % FOLD_COUNT


def fit_weights(benchmarks, feature_mask):
    """Fit with equal weight per benchmark, per word within it, and for positive and negative pairs."""
    rows, labels, weights = [], [], []
    for matched_items in benchmarks:
        gold = np.concatenate([match.item.gold.ravel() > 0.5 for match in matched_items])
        weight = np.concatenate(
            [np.full(match.item.gold.size, 1 / match.item.gold.size) for match in matched_items]
        )
        rows += [match.features.reshape(-1, len(MATCH_FEATURES)) * feature_mask for match in matched_items]
        labels.append(gold)
        weights.append(200 * weight / np.where(gold, weight[gold].sum(), weight[~gold].sum()))
    model = LogisticRegression(C=10).fit(np.vstack(rows), np.concatenate(labels), np.concatenate(weights))
    return [*model.coef_[0], *model.intercept_]


def fit_fold_weights(benchmarks, feature_mask):
    return [
        fit_weights(
            [[match for match in matched_items if get_fold(match) != fold] for matched_items in benchmarks],
            feature_mask,
        )
        for fold in range(FOLD_COUNT)
    ]


def compare_systems(benchmarks, systems):
    for system, names in systems.items():
        feature_mask = np.isin(MATCH_FEATURES, names)
        groups = [matched_items for matched_items, _ in benchmarks.values()]
        fold_weights = fit_fold_weights(groups, feature_mask)
        print(system, "weights on all words:", np.round(fit_weights(groups, feature_mask), 2).tolist())
        for name, (matched_items, compute_scores) in benchmarks.items():
            log_odds = [
                compute_log_odds(match.features, fold_weights[get_fold(match)])
                if system == "baseline"
                else match.compute_log_odds(fold_weights[get_fold(match)])
                for match in matched_items
            ]
            for result in compute_scores(matched_items, log_odds):
                interval = np.round(result.interval or [], 3)
                print(f"  {name}: {result.name} {result.value:.3f}", interval, result.items)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory that contains wic_tsv, wssim and axolotl24")
    parser.add_argument("part", choices=["english", "axolotl"])
    parser.add_argument("--model")
    parser.add_argument("--words", type=int, help="a seeded sample of AXOLOTL's words in each language")
    arguments = parser.parse_args()
    annotator, benchmarks = Annotator(arguments.model), {}
    if arguments.part == "english":
        model = annotator.get_calibrated_model("en")
        for name, read_items, compute_scores in (
            ("wic_tsv", read_wic_tsv, compute_verification_scores),
            ("wssim", read_wssim, compute_ranking_scores),
        ):
            benchmarks[name] = (
                match_items(read_items(arguments.data / name), model),
                compute_scores,
            )
    else:
        for path in sorted(arguments.data.glob("axolotl24/*.tsv")):
            language, items = read_axolotl(path)
            # Calibrated as usual, but not rejected for a low score, which is what this measures.
            extractor = annotator.create_feature_extractor(language)
            model = CalibratedModel(extractor, fit_to_senses(extractor, load_bundled_set(language)))
            random.Random(0).shuffle(items)
            matched_items = match_items(items[: arguments.words], model)
            benchmarks[language] = matched_items, compute_axolotl_scores
            for result in compute_axolotl_scores(matched_items, predict_first_sense(matched_items)):
                print(f"{language}, always the first listed sense: {result.name} {result.value:.3f}")
    # The context feature does not help a generative model, and the gloss feature harms an encoder.
    feature_names = ["relatedness", "gloss" if model.supports_generation else "context"]
    compare_systems(benchmarks, {get_model_kind(model): feature_names, "baseline": ["context"]})


if __name__ == "__main__":
    main()
