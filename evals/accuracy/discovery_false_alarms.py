"""The false positive rate of `discover` on the State of the Union addresses with shuffled dates.

python -m evals.accuracy.discovery_false_alarms [--saved DIRECTORY] [--model MODEL]

Each run repeats the screening, annotation and test. With --saved, the dates of a saved run's usages are
shuffled and only the test is repeated, without a model. Those documents were held out, so the null is exact.
"""

import argparse
import random

from evals.accuracy.discovery_corpus import PERIODS, load_addresses
from lscd_gen import Analysis, Annotator
from lscd_gen.annotation.calibrated_model import CalibratedModel
from lscd_gen.api.discover import confirm_candidates
from lscd_gen.change import detect_changes
from lscd_gen.corpus.stream import Corpus
from lscd_gen.discovery.screening import screen_vocabulary


class VectorOnlyModel(CalibratedModel):
    """Generates definitions only if the profile needs them, since they are slow and affect no verdict."""

    def annotate_usages(self, usages, *, describe=True):
        return super().annotate_usages(usages, describe=False)


def iter_full_runs(options):
    model = VectorOnlyModel(**vars(Annotator(options.model).get_calibrated_model("en")))
    for seed in range(options.runs):
        corpus = Corpus(load_addresses(shuffle_seed=seed), PERIODS, "en")
        findings = confirm_candidates(
            corpus, screen_vocabulary(corpus, seed), model, options.candidates, options.sample, seed
        )
        print(f"{len(findings.vocabulary.new)} new and {len(findings.vocabulary.vanished)} vanished words")
        yield findings


def iter_permuted_retests(options):
    findings = Analysis.load(options.saved).findings
    dates = {
        usage.document: {"period": usage.period, "year": usage.year}
        for entry in findings.entries
        for usage in entry.usages
    }
    for seed in range(options.runs):
        permuted_dates = dict(
            zip(dates, random.Random(seed).sample(list(dates.values()), len(dates)), strict=True)
        )
        entries = [
            entry.model_copy(
                update={
                    "usages": [
                        usage.model_copy(update=permuted_dates[usage.document]) for usage in entry.usages
                    ]
                }
            )
            for entry in findings.entries
        ]
        yield detect_changes(findings.model_copy(update={"entries": entries}))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--saved", help="the output directory of a run of discover")
    parser.add_argument("--model")
    parser.add_argument("--candidates", type=int, default=50)
    parser.add_argument("--sample", type=int, default=25)
    parser.add_argument("--runs", type=int, default=10)
    options = parser.parse_args()
    negative_run_count, p_values = 0, []
    for run_index, findings in enumerate(
        iter_permuted_retests(options) if options.saved else iter_full_runs(options)
    ):
        changes = {entry.word: entry.changes[0] for entry in findings.entries}
        confirmed = [word for word, change in changes.items() if change.verdict == "changed"]
        p_values += [change.p_value for change in changes.values() if change.p_value is not None]
        negative_run_count += not confirmed
        print(f"run {run_index}: confirmed {confirmed}", flush=True)
    print(f"Nothing confirmed in {negative_run_count} of {options.runs} runs")
    print(f"p < 0.05 for {sum(p_value < 0.05 for p_value in p_values)} of {len(p_values)} words")


if __name__ == "__main__":
    main()
