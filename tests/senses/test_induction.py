import numpy as np
import pytest

from lscd_gen.schemas.arrays import normalise_vectors
from lscd_gen.senses import induction
from lscd_gen.senses.induction import induce_senses
from lscd_gen.senses.projection import compute_map_positions
from tests.senses.vectors import PROFILE, generate_sense_vectors


@pytest.mark.parametrize("sizes", [[1], [2], [30], [20, 9], [20, 9, 4, 1]])
def test_number_of_senses_is_recovered(sizes):
    vectors, senses = generate_sense_vectors(sizes)
    clusters = induce_senses(vectors, PROFILE)
    assert clusters.labels.tolist() == senses.tolist()
    assert not clusters.doubtful.any()
    assert ((compute_map_positions(vectors) >= 0) & (compute_map_positions(vectors) <= 1)).all()


def test_usages_outside_core_sample_join_their_sense(monkeypatch):
    monkeypatch.setattr(induction, "MAX_CLUSTERED_USAGES", 40)
    vectors, senses = generate_sense_vectors([200, 100, 50, 1])
    assert induce_senses(vectors, PROFILE).labels.tolist() == senses.tolist()


@pytest.mark.parametrize(
    ("gap", "core_size", "is_split"),
    [(None, 99, False), (0.15, 99, True), (0.15, 40, True), (0.4, 99, False)],
)
def test_related_groups_are_split_by_their_gap(monkeypatch, gap, core_size, is_split):
    monkeypatch.setattr(induction, "MAX_CLUSTERED_USAGES", core_size)
    vectors, senses = generate_sense_vectors([50, 20])
    vectors = normalise_vectors(vectors + 1.5 * np.eye(32)[31])
    labels = induce_senses(vectors, PROFILE.model_copy(update={"gap": gap})).labels
    assert labels.tolist() == (senses * is_split).tolist()


def test_identical_vectors_are_not_split():
    vectors = np.tile(generate_sense_vectors([1])[0], (20, 1))
    assert not induce_senses(vectors, PROFILE.model_copy(update={"gap": 0.01})).labels.any()


def test_usage_between_two_senses_is_doubtful():
    vectors, _ = generate_sense_vectors([10, 10])
    clusters = induce_senses(np.vstack([vectors, normalise_vectors(vectors.mean(0))]), PROFILE)
    assert np.flatnonzero(clusters.doubtful).tolist() == [20]
