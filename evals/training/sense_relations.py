"""Precision and recall of the relations between senses, out of fold. --fit writes the bundled model.

python -m evals.training.sense_relations DATA/definition_relations/dev.jsonl [--fit]
"""

import csv
import json
import sys
import zlib
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve
from sklearn.model_selection import GroupKFold, cross_val_predict

import lscd_gen
from lscd_gen.senses.relations import MODEL_FILE, RelationModel, compute_relation_features

LABELS = {
    "hypernym": "generalisation",
    "hyponym": "specialisation",
    "co-hyponym": "co-hyponymous transfer",
    "antonym": "auto-antonymy",
    "negative": "unrelated",
}
SAMPLING_INTERVAL = 4
"""One pair in this many is used, but every antonym, at a weight that keeps the file's proportions."""
BUNDLED_SET_WEIGHT = 5
"""The small bundled set has the only metaphors, metonyms and pairs of senses of one word."""
TARGET_PRECISION, MIN_RECALL, FOLD_COUNT = 0.72, 0.05, 5
MIN_PRECISION = 0.6
"""A relation with less precision than this, out of fold, is never shown."""


def iter_examples(path):
    """Yield (new definition, old definition, relation, word, weight, set name) tuples."""
    for row in map(json.loads, path.read_text("utf-8").splitlines()):
        # A pair and its reverse share a key, and so a fold.
        sense_ids = sorted(row["id"].split("--"))
        is_selected = (
            row["label"] == "antonym" or zlib.crc32("".join(sense_ids).encode()) % SAMPLING_INTERVAL == 0
        )
        if is_selected and row["label"] in LABELS:
            weight = 1 / SAMPLING_INTERVAL if row["label"] == "antonym" else 1
            word = sense_ids[0].split(".")[0]
            yield row["definition1"], row["definition2"], LABELS[row["label"]], word, weight, "WordNet"
    with (Path(__file__).parents[1] / "sets/sense_relations.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            yield row["new"], row["old"], row["relation"], row["word"], BUNDLED_SET_WEIGHT, "model-labelled"


def list_weightings(relation, weights):
    """Return sample weights to test. "unrelated" must also pass on the bundled set, which has metaphors."""
    return [weights, weights * (weights == BUNDLED_SET_WEIGHT)] if relation == "unrelated" else [weights]


def find_threshold(is_relation, scores, weights):
    precision, recall, cutoffs = precision_recall_curve(is_relation, scores, sample_weight=weights)
    return cutoffs[((precision >= TARGET_PRECISION) & (recall >= MIN_RECALL))[:-1]].min(initial=np.inf)


def fit_relation_model(features, labels, weights, words, embedder):
    scale = np.append(1, features[:, 1:].std(0))
    mean = np.append(0, features[:, 1:].mean(0))
    standardised = (features - mean) / scale
    logistic = LogisticRegression(C=0.3, max_iter=500).fit(standardised, labels, weights)
    slopes = logistic.coef_ / scale
    slopes[:, 0] += logistic.intercept_ - slopes @ mean
    # The thresholds are also fitted on held-out predictions.
    cv_options = {"groups": words, "cv": GroupKFold(4), "params": {"sample_weight": weights}}
    probabilities, thresholds = (
        cross_val_predict(logistic, standardised, labels, method="predict_proba", **cv_options),
        {},
    )
    for column, relation in enumerate(logistic.classes_):
        scores = probabilities[:, column] * (probabilities.argmax(1) == column)
        cutoffs = [
            find_threshold(labels == relation, scores, weighting)
            for weighting in list_weightings(relation, weights)
        ]
        if max(cutoffs) <= 1:
            thresholds[relation] = round(max(cutoffs), 3)
    return RelationModel(
        embedder=embedder,
        relations=list(logistic.classes_),
        weights=slopes.round(3).tolist(),
        thresholds=thresholds,
    )


def compute_precision(is_predicted, is_relation, weights):
    return weights @ (is_predicted & is_relation) / max(weights @ is_predicted, 1e-9)


def print_metrics(relation, is_predicted, is_relation, probability, weights):
    precisions, recalls, _ = precision_recall_curve(is_relation, probability, sample_weight=weights)
    precision = compute_precision(is_predicted, is_relation, weights)
    recall, base_rate = is_predicted[is_relation].mean(), np.average(is_relation, weights=weights)
    print(
        f"  {relation}: precision {precision:.2f} of {is_predicted.sum()}, "
        f"recall {recall:.2f}, chance {base_rate:.2f}, "
        f"precision at recall .5 {precisions[recalls >= 0.5].max():.2f}"
    )


def main(path, should_save):
    new, old, labels, words, weights, set_names = map(np.array, zip(*iter_examples(path), strict=True))
    extractor = lscd_gen.Annotator().create_feature_extractor("en")
    embedder = extractor.embedder.identity.model
    features = compute_relation_features(
        list(zip(new.tolist(), old.tolist(), strict=True)), extractor.embed_texts
    )
    folds = np.array([zlib.crc32(word.encode()) % FOLD_COUNT for word in words])
    predictions, probabilities = np.empty_like(labels), np.zeros((len(features), len(set(labels))))
    for is_held_out in (folds == fold for fold in range(FOLD_COUNT)):
        model = fit_relation_model(
            features[~is_held_out], labels[~is_held_out], weights[~is_held_out], words[~is_held_out], embedder
        )
        predictions[is_held_out], probabilities[is_held_out] = (
            model.predict_relations(features[is_held_out]),
            model.predict_probabilities(features[is_held_out]),
        )

    for name in np.unique(set_names):
        is_in_set = set_names == name
        print(f"{name}: {is_in_set.sum()} pairs, {np.mean(predictions[is_in_set] == 'unclear'):.0%} unclear")
        for relation, probability in zip(model.relations, probabilities.T, strict=True):
            if relation in labels[is_in_set]:
                print_metrics(
                    relation,
                    predictions[is_in_set] == relation,
                    labels[is_in_set] == relation,
                    probability[is_in_set],
                    weights[is_in_set],
                )
    reliable = [
        relation
        for relation in model.relations
        if all(
            compute_precision(predictions == relation, labels == relation, weighting) >= MIN_PRECISION
            for weighting in list_weightings(relation, weights)
        )
    ]
    print("Shown:", ", ".join(reliable))
    if should_save:
        model = fit_relation_model(features, labels, weights, words, embedder)
        thresholds = {
            relation: cutoff for relation, cutoff in model.thresholds.items() if relation in reliable
        }
        MODEL_FILE.write_text(model.model_copy(update={"thresholds": thresholds}).model_dump_json() + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--fit" in sys.argv)
