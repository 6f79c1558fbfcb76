"""Spearman's correlation of every scoring method with a DWUG data set's graded change.

python -m evals.accuracy.change_scorers DWUG [--model MODEL | --no-model] [--sample N] [--methods A,B]

The second column is the correlation of the scores on shuffled periods. Where it is above zero, the method
measures polysemy or frequency as well as change. A method that cannot run is listed with the reason.
"""

import argparse
from pathlib import Path

import lscd_gen
from lscd_gen.benchmarks.gold import read_dwug
from lscd_gen.benchmarks.scores import compute_rank_score
from lscd_gen.scoring.protocol import MODEL_REQUIREMENTS
from lscd_gen.scoring.registry import SCORERS, resolve_scorers


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dwug", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--no-model", action="store_true", help="Skip the methods that need a model.")
    parser.add_argument("--sample", type=int, help="Usages per word and period; all by default.")
    parser.add_argument("--methods", default=",".join(SCORERS))
    options = parser.parse_args()
    gold = read_dwug(options.dwug)
    graded_by_word = {word.word: word.graded for word in gold.words}
    annotator = lscd_gen.Annotator(options.model, language=gold.language)
    scorers = resolve_scorers(options.methods)
    print("| Method | Spearman (95% interval) | On shuffled periods |\n|---|---|---|")
    # Methods with one requirement share their input, and are refused for the same reason.
    for requirement in dict.fromkeys(scorer.requires for scorer in scorers):
        if options.no_model and requirement in MODEL_REQUIREMENTS:
            continue
        names = [scorer.name for scorer in scorers if scorer.requires == requirement]
        try:
            scores = lscd_gen.score(options.dwug, method=names, sample=options.sample, model=annotator)
        except lscd_gen.InputError as error:
            print(f"| {', '.join(names)} | {error.args[0]} | |")
            continue
        overall_pair = scores.periods[0].label, scores.periods[-1].label
        for name in names:
            rows = [
                row for row in scores.rows if (row.method, row.before, row.after) == (name, *overall_pair)
            ]
            words, gold_values = [row.word for row in rows], [graded_by_word.get(row.word) for row in rows]
            real, shuffled = (
                compute_rank_score(name, [getattr(row, column) for row in rows], gold_values, words)
                for column in ("score", "shuffled_score")
            )
            print(f"| {name} | {real} | {shuffled} |", flush=True)


if __name__ == "__main__":
    main()
