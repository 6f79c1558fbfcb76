"""Precision and recall of `words-for` on the State of the Union addresses, at two usages per word and period.

python -m evals.accuracy.words_for [--model MODEL]

sets/meanings.tsv is model-labelled. For each word that can have a meaning, it has a letter for each sampled
usage: y if it has the meaning, n if not, and ? if it is ambiguous, which excludes it.
A usage of any other word is a false positive.
"""

import argparse
import csv
from collections import defaultdict
from pathlib import Path

import lscd_gen
from lscd_gen.benchmarks.scores import compute_mean_score
from lscd_gen.showcase import addresses

PERIODS = "1790-1900,1950-2026"


def iter_outcomes(meaning, label_field, model):
    labels_by_word = dict(part.split(":") for part in label_field.split())
    label_iterators = {word: iter(word_labels) for word, word_labels in labels_by_word.items()}
    sampled = lscd_gen.usages(addresses(), list(labels_by_word), PERIODS, sample=2).usages
    labels = {(usage.word, usage.id): next(label_iterators[usage.word]) for usage in sampled}
    result = lscd_gen.words_for(meaning, addresses(), PERIODS, sample=2, model=model)
    retrieved = {(usage.word, usage.id) for expression in result.expressions for usage in expression.usages}
    yield from (("precision", labels.get(key) == "y") for key in retrieved if labels.get(key) != "?")
    yield from (("recall", key in retrieved) for key, label in labels.items() if label == "y")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    annotator, outcomes_by_metric = lscd_gen.Annotator(parser.parse_args().model), defaultdict(list)
    lines = (Path(__file__).parents[1] / "sets/meanings.tsv").read_text("utf-8").splitlines()
    for row in csv.DictReader(lines, delimiter="\t"):
        for name, is_correct in iter_outcomes(row["meaning"], row["labels"], annotator):
            outcomes_by_metric[f"{row['part']}: {name}"].append((is_correct, row["meaning"]))
    for name, pairs in outcomes_by_metric.items():
        print(f"{name}, of {len(pairs)} usages: {compute_mean_score(name, *zip(*pairs, strict=True))}")
