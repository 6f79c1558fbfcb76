"""Correlates each feature source with human judgments: alone, and added at half weight to the hidden state.

python -m evals.accuracy.feature_sources DWUG_OR_WIC_FILE... [--words N] [--cache DIR]
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from lscd_gen import Annotator
from lscd_gen.annotation.calibrated_model import build_sense_vectors
from lscd_gen.annotation.pair_scoring import compute_pair_similarities
from lscd_gen.benchmarks.gold import read_dwug
from lscd_gen.benchmarks.wic import read_wic_gold
from lscd_gen.calibration.fitting import fit_source_scaling
from lscd_gen.calibration.validation import load_reference_set
from lscd_gen.corpus.pairs import read_pairs
from lscd_gen.schemas.profile import FeatureSource


def load_judged_pairs(path, word_count):
    """Return the usages, the index pairs into them, and the human judgment of each pair."""
    if path.is_file():
        pairs = read_pairs(path)
        return pairs.usages, pairs.indices, np.delete(read_wic_gold(path), list(pairs.reasons))
    usages, indices = [], []
    words = read_dwug(path).words[:word_count]
    for word in words:
        indices.append(word.pairs + len(usages))
        usages += word.usages
    return usages, np.vstack(indices), np.concatenate([word.judgments for word in words])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmarks", type=Path, nargs="+")
    parser.add_argument("--words", type=int, help="only the first words of a DWUG directory")
    parser.add_argument("--cache")
    options = parser.parse_args()

    annotator = Annotator(cache=options.cache)
    extractor = annotator.create_feature_extractor("en")
    state_source, auxiliary_source = (
        FeatureSource(**source.model_dump(include=set(FeatureSource.model_fields)))
        for source in annotator.get_calibrated_model("en").profile.evidence
    )
    sources = {
        "state": state_source,
        "RoBERTa": auxiliary_source,
        "final state": FeatureSource(kind="state", cue="substitutes"),
        "next tokens": FeatureSource(kind="next_tokens", cue="substitutes"),
        "substitutes": FeatureSource(kind="substitutes"),
        "definition": FeatureSource(kind="definition"),
    }
    scaled_sources = fit_source_scaling(extractor, list(sources.values()), load_reference_set("en").usages)
    for path in options.benchmarks:
        usages, indices, gold = load_judged_pairs(path, options.words)
        raw_vectors = extractor.extract_features(usages, scaled_sources, describe=False).vectors
        cosines = [
            compute_pair_similarities(build_sense_vectors([vectors], [source]), indices)
            for vectors, source in zip(raw_vectors, scaled_sources, strict=True)
        ]
        print(f"{path.name}: {len(gold):,} pairs")
        for name, source_cosines in zip(sources, cosines, strict=True):
            alone = spearmanr(source_cosines, gold).statistic
            added = spearmanr(cosines[0] + source_cosines / 2, gold).statistic
            print(f"  {name:12} alone {alone:.3f}, added {added:.3f}")
