"""The ARI gain from ten answers a word, with DWUG's gold senses as the user.

The user assigns each asked usage to the sense that stands for its gold sense, or splits it off if none does,
and finally accepts every proposed move unchecked. The control asks about random usages, with the same
proposals. The constants of ``corrections/teaching.py`` were selected on the even-numbered words.

lscd-gen analyse DATA/dwug_en --sample 40 --model sentence-transformers/all-MiniLM-L6-v2 --out OUT
python -m evals.accuracy.teaching OUT DATA/dwug_en
"""

import argparse
import random
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score

from lscd_gen import Analysis
from lscd_gen.benchmarks.gold import read_dwug
from lscd_gen.corrections.teaching import suggest_assignments
from lscd_gen.schemas.correction import Move, Revision

ANSWER_COUNT = 10
RANDOM_SEEDS = range(10)


def answer_question(entry, usage_id, gold_senses, sense_ids):
    """Return `entry` with `usage_id` assigned. `sense_ids` maps each gold sense seen so far to its sense."""
    gold_sense = gold_senses[usage_id]
    if gold_sense not in sense_ids:
        candidates = []
        for sense_id in {usage.sense for usage in entry.usages} - {None, *sense_ids.values()}:
            members = [usage.id for usage in entry.usages if usage.sense == sense_id]
            counts = Counter(gold_senses[member] for member in members if member in gold_senses)
            candidates += [(count, sense_id) for sense, count in counts.most_common(1) if sense == gold_sense]
        unused_id = 1 + max(*(sense.id for sense in entry.senses), *sense_ids.values(), 0)
        sense_ids[gold_sense] = max(candidates)[1] if candidates else unused_id
    # The entry is patched directly, because a correction would also rerun the significance tests.
    step = Move(usages=[usage_id], sense=sense_ids[gold_sense])
    steps = [*(entry.revision.steps if entry.revision else []), step]
    usages = [
        usage.model_copy(update={"sense": step.sense}) if usage.id == usage_id else usage
        for usage in entry.usages
    ]
    revision = Revision(word=entry.word, steps=steps, seen={})
    return entry.model_copy(
        update={"usages": usages, "revision": revision, "uncorrected": entry.uncorrected or entry}
    )


def compute_ari(entry, gold_senses, moves):
    usages = [usage for usage in entry.usages if usage.id in gold_senses]
    return adjusted_rand_score(
        [gold_senses[usage.id] for usage in usages],
        [moves.get(usage.id, usage.sense or 0) for usage in usages],
    )


def simulate_user(entry, gold_senses, rng=None):
    """Return the ARI with and without the proposed moves. With `rng`, the questions are random."""
    sense_ids = {}
    random_ids = rng and rng.sample([usage.id for usage in entry.usages], len(entry.usages))
    asked_ids = set()
    for _ in range(ANSWER_COUNT):
        # The user skips the usages that DWUG's annotators could not judge.
        usage_id = next(
            usage_id
            for usage_id in random_ids or suggest_assignments(entry).questions
            if usage_id in gold_senses and usage_id not in asked_ids
        )
        asked_ids.add(usage_id)
        entry = answer_question(entry, usage_id, gold_senses, sense_ids)
    moves = suggest_assignments(entry).moves
    return compute_ari(entry, gold_senses, moves), compute_ari(entry, gold_senses, {})


def count_split_proposals(entry, gold_senses):
    """Split off three usages of each gold sense that hides in a cluster, and check the proposed moves.

    Returns:
        The counts of correct proposals, of all proposals, and of the usages that should be proposed.
    """
    totals, new_id = np.zeros(3), 1 + max(sense.id for sense in entry.senses)
    for members in entry.members().values():
        usage_ids = [usage.id for usage in members if usage.id in gold_senses]
        for gold_sense, count in Counter(map(gold_senses.get, usage_ids)).most_common()[1:]:
            if count < 5:
                continue
            hidden_ids = [usage_id for usage_id in usage_ids if gold_senses[usage_id] == gold_sense]
            corrected = entry
            for usage_id in random.Random(0).sample(hidden_ids, 3):
                corrected = answer_question(corrected, usage_id, gold_senses, {gold_sense: new_id})
            moves = suggest_assignments(corrected).moves
            proposed = [gold_senses[key] for key in moves.keys() & gold_senses if moves[key] == new_id]
            expected_count = sum(gold_senses.get(usage.id) == gold_sense for usage in entry.usages) - 3
            totals += proposed.count(gold_sense), len(proposed), expected_count
    return totals


def load_words(analysis_directory, gold_directory):
    analysis = Analysis.load(analysis_directory)
    return [
        (
            analysis[word.word],
            {usage.id: sense for usage, sense in zip(word.usages, word.senses, strict=True) if sense >= 0},
        )
        for word in sorted(read_dwug(gold_directory).words, key=lambda word: word.word)
        if word.word in analysis
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("analysis", type=Path)
    parser.add_argument("gold", type=Path)
    arguments = parser.parse_args()
    rows, split_counts = [], np.zeros(3)
    for entry, gold_senses in load_words(arguments.analysis, arguments.gold):
        random_scores = [simulate_user(entry, gold_senses, random.Random(seed)) for seed in RANDOM_SEEDS]
        split_counts += count_split_proposals(entry, gold_senses)
        baseline = compute_ari(entry, gold_senses, {})
        rows.append([baseline, simulate_user(entry, gold_senses)[0], *np.mean(random_scores, axis=0)])
    scores = np.array(rows)
    for name, subset in {"even (tuning)": scores[::2], "odd": scores[1::2], "all": scores}.items():
        gains = subset[:, 1:] - subset[:, :1]
        print(f"{name}: {len(subset)} words, ARI {subset[:, 0].mean():.3f} before")
        for label, gain in zip(("selected", "random", "random, no proposals"), gains.T, strict=True):
            print(
                f"  {label:21} {gain.mean():+.3f} (standard error {gain.std(ddof=1) / len(gain) ** 0.5:.3f})"
            )
    correct, proposed, expected = split_counts
    print(f"After splitting off three: precision {correct / proposed:.2f}, recall {correct / expected:.2f}")


if __name__ == "__main__":
    main()
