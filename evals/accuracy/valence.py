"""Amelioration and pejoration on a model-labelled set: a word in one old and one new sentence.

python -m evals.accuracy.valence [MODEL]
"""

import csv
import sys
from itertools import product
from pathlib import Path

import numpy as np

import lscd_gen
from lscd_gen.annotation.valence import NEUTRAL_MARGIN, TEMPERATURE, ValenceScale
from lscd_gen.change.semantic_events import MIN_VALENCE_CHANGE

SIGNS = {"ameliorated": 1, "pejorated": -1, "neither": 0}
SETTINGS = list(product((0.03, 0.05, 0.1), (0, 0.1, 0.2)))


def parse_marked_usage(word, text):
    start, end = text.index("*"), text.rindex("*") - 1
    return lscd_gen.Usage(id=text, word=word, context=text.replace("*", ""), start=start, end=end)


def print_scores(title, predicted, expected):
    print(
        f"{title}; {np.sum(predicted[expected == 0] != 0)} of {np.sum(expected == 0)} unchanged words flagged"
    )
    for name in ("ameliorated", "pejorated"):
        is_predicted, is_expected = predicted == SIGNS[name], expected == SIGNS[name]
        print(
            f"  {name}: {np.sum(is_predicted & is_expected)} correct "
            f"of {is_predicted.sum()} predicted, of {is_expected.sum()}"
        )


def main(model=None):
    with (Path(__file__).parents[1] / "sets/valence.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    expected = np.array([SIGNS[row["change"]] for row in rows])
    extractor = lscd_gen.Annotator(model).create_feature_extractor("en")
    features = extractor.extract_features(
        [parse_marked_usage(row["word"], row[column]) for row in rows for column in ("old", "new")],
        [],
        describe=True,
    )
    evidence = [
        [extractor.embed_texts(texts) for texts in ([definition], substitutes) if any(texts)]
        for definition, substitutes in zip(features.definitions, features.substitutes, strict=True)
    ]
    predictions_by_setting = []
    for setting in SETTINGS:
        scale = ValenceScale(extractor.embed_texts, *setting)
        valence_changes = np.diff(
            np.reshape([scale.compute_valence(vectors) if vectors else 0 for vectors in evidence], (-1, 2))
        )[:, 0]
        predictions_by_setting.append(
            np.sign(valence_changes) * (np.abs(valence_changes) >= MIN_VALENCE_CHANGE)
        )
    predicted = np.array(predictions_by_setting)
    # Reward +1 for a correct prediction and -1 for a wrong one. Settings are chosen by leave-one-out.
    rewards = np.abs(predicted) * np.where(predicted == expected, 1, -1)
    best_setting_indices = (rewards.sum(1, keepdims=True) - rewards).argmax(0)
    print_scores("Out of fold", predicted[best_setting_indices, np.arange(len(rows))], expected)
    print_scores("Default settings", predicted[SETTINGS.index((TEMPERATURE, NEUTRAL_MARGIN))], expected)
    print("Best on all words:", SETTINGS[rewards.sum(1).argmax()])


if __name__ == "__main__":
    main(*sys.argv[1:])
