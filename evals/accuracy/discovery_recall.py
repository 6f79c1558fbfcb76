"""Recall at 50 of injected senses, for the vocabulary screen and the baselines.

python -m evals.accuracy.discovery_recall [--shares SHARE ...] [--seeds SEED ...]

All methods rank the same words, those that the screen can score. The injected senses compete with two
centuries of true change.
"""

import argparse
from collections import defaultdict
from statistics import mean

from evals.accuracy.discovery_baselines import (
    rank_by_frequency_difference,
    rank_by_neighbour_overlap,
    rank_by_procrustes_distance,
    train_skip_gram,
)
from evals.accuracy.discovery_corpus import PERIODS, inject_senses, lemmatise_period, load_addresses
from lscd_gen.corpus.stream import Corpus
from lscd_gen.discovery.screening import screen_vocabulary

RANK_CUTOFF = 50


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shares", type=float, nargs="+", default=[0.25, 0.5, 0.75])
    parser.add_argument("--seeds", type=int, nargs="+", default=[11, 12, 13, 14])
    options = parser.parse_args()
    recalls = defaultdict(list)
    documents = load_addresses()
    before = lemmatise_period(documents, use_later=False)
    earlier_space = train_skip_gram(before)
    for seed in options.seeds:
        for share in options.shares:
            modified_documents, donors = inject_senses(documents, share, seed)
            ranking = screen_vocabulary(Corpus(modified_documents, PERIODS, "en"), seed).ranking
            after = lemmatise_period(modified_documents, use_later=True)
            spaces = earlier_space, train_skip_gram(after)
            words = sorted(word for word in ranking if all(word in space for space in spaces))
            rankings = {
                "screen": ranking,
                "frequency": rank_by_frequency_difference(before, after, words),
                "Procrustes": rank_by_procrustes_distance(*spaces, words),
                "neighbours": rank_by_neighbour_overlap(*spaces, words),
            }
            hit_counts = {
                name: len(donors.keys() & ranked_words[:RANK_CUTOFF])
                for name, ranked_words in rankings.items()
            }
            print(
                f"seed {seed}, share {share}: of {len(donors)} among {len(ranking)} words, {hit_counts}",
                flush=True,
            )
            for name, count in hit_counts.items():
                recalls[share, name].append(count / len(donors))
    for (share, name), values in recalls.items():
        print(f"share {share:.2f}, {name:<11} recall {mean(values):.2f}")


if __name__ == "__main__":
    main()
