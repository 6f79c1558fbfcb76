"""Cross-validates calibration on a DWUG directory: each word is scored with a profile fitted on other words.

python -m evals.accuracy.out_of_fold DWUG [--model M] [--folds 5]
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from lscd_gen import Annotator
from lscd_gen.annotation.calibrated_model import CalibratedModel
from lscd_gen.benchmarks.change_scores import predict_word, score_words
from lscd_gen.benchmarks.gold import read_dwug
from lscd_gen.calibration.gold_fitting import fit_to_gold
from lscd_gen.calibration.validation import load_reference_set

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dwug", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--folds", type=int, default=5)
    options = parser.parse_args()

    gold = read_dwug(options.dwug)
    extractor = Annotator(options.model).create_feature_extractor(gold.language)
    predictions = {}
    for fold in range(options.folds):
        training_words = [word for index, word in enumerate(gold.words) if index % options.folds != fold]
        profile = fit_to_gold(
            extractor, replace(gold, words=training_words), load_reference_set(gold.language)
        )
        weights = {
            (source.encoder.partition("@")[0], source.layer): source.weight for source in profile.evidence
        }
        print(f"fold {fold}: {weights}, threshold {profile.similarities[2]:.3f}")
        for word in gold.words[fold :: options.folds]:
            readings = CalibratedModel(extractor, profile).annotate_usages(word.usages, describe=False)
            vectors = np.array([reading.vector for reading in readings])
            predictions[word.word] = predict_word(word, vectors, profile, gold)
    for score in score_words(gold.words, [predictions[word.word] for word in gold.words]).scores:
        print(f"{score.name}: {score}")
