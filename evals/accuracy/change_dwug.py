"""False positive rate and power of the whole pipeline, on real usages that a model embeds and clusters.

python -m evals.accuracy.change_dwug DATA/dwug_en [MODEL | gold] [WORD,WORD,...]

With ``gold``, the senses are the data set's own, and no model runs.
"""

import csv
import random
import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

import lscd_gen
from evals.accuracy.change_simulation import summarise_false_positives
from lscd_gen.change import detect_changes
from lscd_gen.schemas.findings import Entry, Findings, Signature
from lscd_gen.schemas.sense import AnnotatedUsage, Sense
from lscd_gen.senses.entries import build_entries

SAMPLE_COUNT, SHUFFLE_COUNT = 3, 10
PERIOD_SIZE = 50
INJECTED_USAGE_COUNT = 13
"""A quarter of the later period, rounded up."""


class DwugExperiment:
    def __init__(self, directory, model=None, words=None):
        self.directory, self.words = directory, words
        self.concordance = lscd_gen.usages(directory, words)
        self.labels = [period.label for period in self.concordance.periods]
        self.gold_senses = {word: self.read_gold_senses(word) for word in self.concordance.words}
        self.model = None
        if model != "gold":
            self.model = lscd_gen.Annotator(model).get_calibrated_model(self.concordance.language)
            usages = self.concordance.usages
            readings = self.model.annotate_usages(usages, describe=False)
            self.readings = {
                (usage.word, usage.id): reading for usage, reading in zip(usages, readings, strict=True)
            }

    def read_gold_senses(self, word):
        """Return usage id → sense id, without the usages that the annotators could not judge."""
        with (self.directory / "clusters/opt" / f"{word}.csv").open(encoding="utf-8") as file:
            rows = csv.DictReader(file, delimiter="\t")
            return {row["identifier"]: int(row["cluster"]) + 1 for row in rows if row["cluster"] != "-1"}

    def build_gold_entry(self, word, usages):
        senses = self.gold_senses[word]
        members = [
            AnnotatedUsage(**dict(usage), sense=senses.get(usage.id))
            for usage in usages
            if usage.word == word
        ]
        return Entry(word=word, usages=members, senses=[Sense(id=sense) for sense in set(senses.values())])

    def cluster_usages(self, usages):
        words = list(dict.fromkeys(usage.word for usage in usages))
        if self.model is None:
            return [self.build_gold_entry(word, usages) for word in words]
        concordance = self.concordance.model_copy(update={"usages": usages, "words": words})
        return build_entries(
            concordance, [self.readings[usage.word, usage.id] for usage in usages], self.model, 0
        )

    def detect_overall_changes(self, entries, seed):
        findings = Findings(
            signature=Signature(version="", language=self.concordance.language, seed=seed),
            periods=self.concordance.periods,
            entries=entries,
            misassignment=self.model.profile.misassignment if self.model else 0,
        )
        return [entry.changes[0] for entry in detect_changes(findings).entries]

    def shuffle_periods(self, entry, rng):
        """Reassign whole documents in random order, each to the period with fewer usages so far."""
        documents = defaultdict(list)
        for usage in entry.usages:
            documents[usage.document or usage.id].append(usage)
        periods = {label: [] for label in self.labels}
        for usages in rng.sample(list(documents.values()), len(documents)):
            label = min(rng.sample(self.labels, 2), key=lambda label: len(periods[label]))
            periods[label] += [usage.model_copy(update={"period": label}) for usage in usages]
        return entry.model_copy(update={"usages": [usage for usages in periods.values() for usage in usages]})

    def report_false_positives(self, size):
        changes, rng = [], random.Random(size)
        for seed in range(SAMPLE_COUNT):
            # Clustering is independent of the periods, so it is reused for all shuffles.
            entries = self.cluster_usages(
                lscd_gen.usages(self.directory, self.words, sample=size, seed=seed).usages
            )
            for shuffle_seed in range(SHUFFLE_COUNT):
                changes += self.detect_overall_changes(
                    [self.shuffle_periods(entry, rng) for entry in entries], shuffle_seed
                )
        print(f"Shuffled periods, {size} usages: {summarise_false_positives(changes)}")

    def iter_sense_cases(self):
        """Yield the usages of each sufficiently large gold sense, and the word's other usages."""
        for word, gold in self.gold_senses.items():
            usages = [usage for usage in self.concordance.usages if usage.word == word and usage.id in gold]
            for sense, size in Counter(gold[usage.id] for usage in usages).items():
                if (
                    size >= INJECTED_USAGE_COUNT
                    and len(usages) - size >= 2 * PERIOD_SIZE - INJECTED_USAGE_COUNT
                ):
                    yield (
                        [usage for usage in usages if gold[usage.id] == sense],
                        [usage for usage in usages if gold[usage.id] != sense],
                    )

    def report_power(self):
        results, rng = defaultdict(list), random.Random(0)
        for sense_usages, other_usages in self.iter_sense_cases():
            for seed in range(SHUFFLE_COUNT):
                injected_usages = rng.sample(sense_usages, INJECTED_USAGE_COUNT)
                usages = rng.sample(other_usages, 2 * PERIOD_SIZE - INJECTED_USAGE_COUNT) + injected_usages
                dated_usages = [
                    usage.model_copy(update={"period": self.labels[index // PERIOD_SIZE]})
                    for index, usage in enumerate(usages)
                ]
                (entry,) = self.cluster_usages(dated_usages)
                injected_ids = {usage.id for usage in injected_usages}
                oracle_usages = [
                    usage.model_copy(update={"sense": 1 + (usage.id in injected_ids)})
                    for usage in entry.usages
                ]
                (change,), (oracle_change,) = (
                    self.detect_overall_changes([variant], seed)
                    for variant in (entry, entry.model_copy(update={"usages": oracle_usages}))
                )
                # An event counts only if most of its sense's usages are injected.
                injected_senses = {
                    sense
                    for sense, members in entry.members().items()
                    if 2 * sum(usage.id in injected_ids for usage in members) > len(members)
                }
                kinds = {
                    event.kind
                    for event in change.events
                    if event.sense in injected_senses and not event.candidate
                }
                outcome = (
                    change.verdict == "changed",
                    bool(kinds),
                    "gained" in kinds,
                    oracle_change.verdict == "changed",
                )
                results[entry.word, sense_usages[0].id].append(outcome)
        changed, sense_detected, gained, oracle_changed = np.mean(list(results.values()), axis=(0, 1))
        print(
            f"From none to {INJECTED_USAGE_COUNT} of {PERIOD_SIZE}, "
            f"{len(results)} senses × {SHUFFLE_COUNT} samples:"
        )
        print(
            f"  changed {changed:.0%}; injected sense detected {sense_detected:.0%}; "
            f"classified as gained {gained:.0%}"
        )
        print(f"  changed, with oracle sense labels: {oracle_changed:.0%}")
        rates = ((word, np.mean(outcomes, axis=0)[0]) for (word, _), outcomes in results.items())
        print("  " + ", ".join(f"{word} {rate:.0%}" for word, rate in rates))


if __name__ == "__main__":
    experiment = DwugExperiment(Path(sys.argv[1]), *sys.argv[2:])
    experiment.report_power()
    for size in (20, 50, 100):
        experiment.report_false_positives(size)
