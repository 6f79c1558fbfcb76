"""The accuracy of antedating, measured against the gold senses of a DWUG data set.

Each word is analysed on a small sample, and its other usages are searched. A match is correct if its gold
sense is the most frequent gold sense in the sample's cluster. The sampled usages are scored likewise.

    python -m evals.accuracy.antedating DATA/dwug_en
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

import lscd_gen
from lscd_gen.api.analyse import build_signature
from lscd_gen.benchmarks.scores import compute_mean_score
from lscd_gen.corpus.readers.dwug import read_dwug_table
from lscd_gen.schemas.findings import Findings
from lscd_gen.senses.antedating import antedate_senses
from lscd_gen.senses.entries import build_entries


def iter_measurements(entry, gold, all_usages):
    """Yield (measure name, value) pairs for ``entry``; ``gold`` maps usage ids to gold senses."""
    for sense_id, members in entry.members().items():
        labels = Counter(gold[usage.id] for usage in members if gold[usage.id] != "-1")
        if not labels or not next(sense for sense in entry.senses if sense.id == sense_id).searched:
            continue
        label = labels.most_common(1)[0][0]
        matches = [usage for usage in entry.beyond if usage.sense == sense_id]
        for name, usages in (("matches", matches), ("sampled usages", members)):
            for usage in usages:
                if gold[usage.id] != "-1":
                    yield f"{name} in the sense's gold sense", gold[usage.id] == label
        gold_year = min(
            usage.year for usage in all_usages if usage.word == entry.word and gold[usage.id] == label
        )
        for name, usages in (("with", members + matches), ("without", members)):
            error = min(usage.year for usage in usages) - gold_year
            yield f"first date's error in years, {name} the search", abs(error)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dwug", type=Path)
    parser.add_argument("--sample", type=int, default=20)
    parser.add_argument("--model")
    arguments = parser.parse_args()
    sample = lscd_gen.usages(arguments.dwug, sample=arguments.sample)
    all_usages, measures = lscd_gen.usages(arguments.dwug).usages, defaultdict(list)
    model = lscd_gen.Annotator(arguments.model).get_calibrated_model(sample.language)
    # Definitions play no part here, and writing them would take most of the time.
    entries = build_entries(sample, model.annotate_usages(sample.usages, describe=False), model, seed=0)
    findings = Findings(
        signature=build_signature(model, sample.sample, 0), periods=sample.periods, entries=entries
    )
    for entry in antedate_senses(findings, all_usages, model).entries:
        word = entry.word
        rows = read_dwug_table(arguments.dwug / f"clusters/opt/{word}.csv")
        gold = defaultdict(lambda: "-1", {row["identifier"]: row["cluster"] for _, row in rows})
        for name, value in iter_measurements(entry, gold, all_usages):
            measures[name].append((value, word))
    for name, pairs in measures.items():
        score = compute_mean_score(name, *zip(*pairs, strict=True))
        print(f"{name}: {score.value:.2f}", np.round(score.interval or [], 2), score.items)


if __name__ == "__main__":
    main()
