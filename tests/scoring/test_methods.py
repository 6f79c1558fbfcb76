from types import SimpleNamespace

import numpy as np
import pytest

from lscd_gen import Reading, Usage, WordComparison
from lscd_gen.schemas.text import Concordance, Period
from lscd_gen.scoring.methods.graph import compare_partitions
from lscd_gen.scoring.registry import SCORERS
from lscd_gen.scoring.runner import score_usages
from lscd_gen.scoring.usage_inputs import iter_annotated_words


def build_usages(contexts):
    """Return usages of the word that starts with `plan`; the first half is in the earlier period."""
    usages = []
    for index, context in enumerate(contexts):
        start, period = context.index("plan"), "old" if 2 * index < len(contexts) else "new"
        end = start + len(context[start:].split()[0])
        usages.append(Usage(id=str(index), word="plan", context=context, start=start, end=end, period=period))
    return usages


def score_halves(method, contexts, **attributes):
    is_earlier = np.arange(len(contexts)) < len(contexts) / 2
    comparison = WordComparison(
        "plan", "en", 0, build_usages(contexts), is_earlier, ~is_earlier, **attributes
    )
    return SCORERS[method].score_word(comparison)


@pytest.mark.parametrize("method", ["apd", "prt", "ap-jsd", "widid"])
def test_vector_score_increases_with_new_sense(method):
    rng = np.random.default_rng(0)
    old, same, new = (np.eye(20)[axis] + rng.normal(0, 0.05, (30, 20)) for axis in (0, 0, 1))
    changed, stable = (
        score_halves(method, ["plan"] * 60, vectors=np.vstack([old, later])) for later in (new, same)
    )
    assert changed.value > stable.value + 0.2


def test_grammar_detects_noun_becoming_verb():
    changed = score_halves("grammar", ["the plan of it"] * 4 + ["we planned to go"] * 4)
    assert changed.value == pytest.approx(1)
    assert "form: planned (0% → 100%)" in changed.gained and "previous: the (100% → 0%)" in changed.lost
    assert score_halves("grammar", ["the plan of it", "we planned to go"] * 4).value == 0


def test_substitutes_and_merged_definitions_give_known_distances():
    descriptions = [("a map", ("map",))] * 2 + [("the map", ("Map",)), ("an intention", ("aim",))]
    model = SimpleNamespace(
        profile=None,
        annotate_usages=lambda usages, describe: [
            Reading(np.ones(2), *pair) for pair in descriptions if describe
        ],
        embed_texts=lambda texts: np.array([np.eye(2)[int("map" in text)] for text in texts]),
    )
    periods = [Period(label="old"), Period(label="new")]
    concordance = Concordance(
        words=["plan"], periods=periods, usages=build_usages(["plan"] * 4), language="en"
    )
    (word,) = iter_annotated_words(concordance, model, {"definitions"}, seed=0)
    rows = list(score_usages([SCORERS["substitutes"], SCORERS["definitions"]], word, ["old", "new"]))
    # The Jensen-Shannon distance between (1, 0) and (1/2, 1/2).
    assert [row.score for row in rows] == pytest.approx([0.5579, 0.5579], abs=1e-4)
    assert [row.gained for row in rows] == [("aim (0% → 50%)",), ("an intention (0% → 50%)",)]
    assert [row.lost for row in rows] == [("map (100% → 50%)",), ("a map (100% → 50%)",)]


def test_graph_reports_birth_death_split_and_join():
    before, after = ([list(name) for name in side.split()] for side in ("abcd ef gh xy", "ab cd efgh uv"))
    score = compare_partitions(before, after)
    assert (score.gained, score.lost) == (["u v"], ["x y"])
    assert score.detail == "split: a b c d → a b | c d; joined: e f | g h → e f g h"
    assert score.value == pytest.approx(0.6)
    assert compare_partitions(before, before).value == 0
