"""No small model passes the ROC AUC check for pairs, so a fake engine simulates a strong one."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from lscd_gen import Annotator, InputError, Usage
from lscd_gen.annotation.context_window import mark_target_word
from lscd_gen.annotation.pair_scoring import score_usage_pairs
from lscd_gen.api.analyse import analyse_concordance
from lscd_gen.calibration.pair_scorers import attach_pair_scorer, load_pair_scorer
from lscd_gen.calibration.profile_store import get_shipped_profile_path
from lscd_gen.corpus import collect_usages
from lscd_gen.engines.protocol import EngineIdentity, Output
from lscd_gen.senses.clustering import find_correlation_clusters
from lscd_gen.senses.pair_refinement import MAX_PAIRS_PER_WORD, refine_with_pair_scores
from tests.support.benchmark_sets import load_labelled_words


class OraclePairEngine:
    """Knows the bundled senses. Like a real model, it favours "close" and returns a long label's prefix."""

    identity = EngineIdentity("oracle", "", "fake")
    capabilities = frozenset({"generation", "top_tokens"})

    def __init__(self):
        self.senses = {
            mark_target_word(usage): sense
            for word in load_labelled_words(99).values()
            for usage, sense in word
        }

    def run(self, requests):
        for index, request in enumerate(requests):
            first, second = map(self.senses.get, request.body[1:].split("\nWord")[0].split("\nText 2: "))
            label = " ident" if first == second else " unrel"
            tokens = ((" close", -0.3), (label, -1.5), (" the", -3)) if first else ((" the", 0),)
            yield index, (Output(top_tokens=tokens),)


@pytest.fixture
def oracle_model(small_model):
    """The profile only lets the model skip calibration; pair prompts do not use it."""
    profile = get_shipped_profile_path(small_model, "en")
    return Annotator(engine=OraclePairEngine(), profile=profile).get_calibrated_model("en")


@pytest.mark.slow
def test_biased_scores_are_recentred_and_missing_labels_give_nan(oracle_model):
    scorer = load_pair_scorer(oracle_model, "pairs")
    pairs = [(word[0], other) for word in load_labelled_words(5).values() for other in word[1:]]
    scores = score_usage_pairs(scorer, [(first, second) for (first, _), (second, _) in pairs])
    assert (scores > 2.5).tolist() == [first == second for (_, first), (_, second) in pairs]
    unknown = Usage(id="", word="a", context="a", start=0, end=1)
    assert np.isnan(score_usage_pairs(scorer, [(unknown, unknown)])).all()


def test_unknown_judge_error_lists_valid_names(oracle_model):
    with pytest.raises(InputError, match="'vectors' or 'pairs', not 'pair'"):
        load_pair_scorer(oracle_model, "pair")


@pytest.mark.model
def test_pair_scores_determine_the_senses_of_an_analysis(annotator, oracle_model):
    words = load_labelled_words(2)
    refine_relatedness = attach_pair_scorer(oracle_model, "pairs").refine_relatedness
    model = replace(annotator.get_calibrated_model("en"), refine_relatedness=refine_relatedness)
    concordance = collect_usages([usage for word in words.values() for usage, _ in word], language="en")
    for entry in analyse_concordance(concordance, model, 0).entries:
        expected = [sense for _, sense in words[entry.word]]
        assert adjusted_rand_score(expected, [usage.sense for usage in entry.usages]) == 1


@pytest.mark.parametrize("shift", [-0.5, 0.5])
def test_pair_scores_repair_split_or_merged_senses(shift):
    rng = np.random.default_rng(0)
    senses = rng.integers(0, 3, 200)
    topics = 4 * senses + rng.integers(0, 4, 200)
    noise = rng.normal(0, 0.1, (200, 200))
    relatedness = (
        2.2 + shift + 0.6 * (senses[:, None] == senses) + 0.5 * (topics[:, None] == topics) + noise + noise.T
    )
    scored_pairs = []

    def score_pairs(pairs):
        scored_pairs.extend(pairs)
        return np.array([4.0 if senses[first] == senses[second] else 1.0 for first, second in pairs])

    def compute_ari(matrix):
        return adjusted_rand_score(senses, find_correlation_clusters(matrix - 2.5))

    assert compute_ari(relatedness) < 0.5
    assert compute_ari(refine_with_pair_scores(relatedness, range(200), score_pairs)) > 0.95
    assert len(scored_pairs) <= MAX_PAIRS_PER_WORD
