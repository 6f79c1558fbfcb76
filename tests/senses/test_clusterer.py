import numpy as np
import pytest
from sklearn.cluster import HDBSCAN, AgglomerativeClustering, KMeans, SpectralClustering
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline

from lscd_gen.errors import InputError
from lscd_gen.senses import induction
from lscd_gen.senses.clusterer import CorrelationClusterer, describe_clusterer, validate_clusterer
from lscd_gen.senses.induction import induce_senses
from tests.senses.vectors import PROFILE, generate_sense_vectors

AGGLOMERATIVE = AgglomerativeClustering(None, metric="precomputed", linkage="average", distance_threshold=1.5)


class FunctionClusterer:
    def __init__(self, function, **attributes):
        self.fit_predict = function
        vars(self).update(attributes)


@pytest.mark.parametrize("core_size", [1000, 40])
@pytest.mark.parametrize(
    "clusterer",
    [
        KMeans(3, n_init=3),
        AGGLOMERATIVE,
        HDBSCAN(copy=True),
        HDBSCAN(metric="precomputed", copy=True),
        SpectralClustering(3, affinity="precomputed"),
        make_pipeline(PCA(4), KMeans(3, n_init=3)),
        CorrelationClusterer(),
    ],
    ids=describe_clusterer,
)
def test_estimator_recovers_senses(clusterer, core_size, monkeypatch):
    monkeypatch.setattr(induction, "MAX_CLUSTERED_USAGES", core_size)
    vectors, senses = generate_sense_vectors([25, 20, 15])
    assert induce_senses(vectors, PROFILE, clusterer=clusterer).labels.tolist() == senses.tolist()


def test_estimator_is_cloned_and_seeded():
    vectors, _ = generate_sense_vectors([40])
    clusterer = KMeans(5)
    first, repeated, reseeded = (
        induce_senses(vectors, PROFILE, seed, clusterer=clusterer).labels.tolist() for seed in (0, 0, 1)
    )
    assert first == repeated != reseeded
    assert clusterer.random_state is None and not hasattr(clusterer, "labels_")


def test_usages_outside_core_sample_form_no_new_cluster(monkeypatch):
    monkeypatch.setattr(induction, "MAX_CLUSTERED_USAGES", 10)
    vectors, _ = generate_sense_vectors([1] * 30)
    assert set(induce_senses(vectors, PROFILE, clusterer=KMeans(2)).labels) == {0, 1}


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ({}, np.eye(2, 4)),
        ({"metric": "precomputed"}, [[0, 3], [3, 0]]),
        ({"affinity": "precomputed_nearest_neighbors"}, [[0, 3], [3, 0]]),
        ({"affinity": "precomputed"}, [[3, 0], [0, 3]]),
        ({"kernel": "precomputed"}, [[3, 0], [0, 3]]),
    ],
)
def test_attributes_select_input(attributes, expected):
    inputs = []
    clusterer = FunctionClusterer(lambda samples: inputs.append(samples) or [0, 1], **attributes)
    induce_senses(np.eye(2, 4), PROFILE, clusterer=clusterer)
    np.testing.assert_array_equal(inputs, [expected])


@pytest.mark.parametrize(
    ("labels", "expected"),
    [([7, -1, 3, 3], [1, -1, 0, 0]), ([-1] * 4, [-1] * 4), ([2.0, 2.0, -1.0, 2.0], [0, 0, -1, 0])],
)
def test_labels_are_renumbered_and_noise_is_kept(labels, expected):
    vectors, _ = generate_sense_vectors([4])
    clusters = induce_senses(vectors, PROFILE, clusterer=FunctionClusterer(lambda _: labels))
    assert clusters.labels.tolist() == expected
    is_noise = clusters.labels == -1
    assert np.isnan(clusters.typicality[is_noise]).all() and not clusters.doubtful[is_noise].any()


@pytest.mark.parametrize(
    ("clusterer", "sizes"), [(KMeans(5), [3, 1]), (HDBSCAN(copy=True), [2, 2]), (AGGLOMERATIVE, [1])]
)
def test_too_few_usages_fall_back_to_default_clusterer(clusterer, sizes):
    vectors, senses = generate_sense_vectors(sizes)
    assert induce_senses(vectors, PROFILE, clusterer=clusterer).labels.tolist() == senses.tolist()


@pytest.mark.parametrize(
    "labels", [None, [0], [[0], [1]], ["a", "b"], [0.5, 1], [np.nan, 0], [np.inf, 0], [-2, 0]], ids=str
)
def test_invalid_labels_raise_input_error(labels):
    with pytest.raises(InputError, match="`clusterer` FunctionClusterer must return 2 integer labels"):
        induce_senses(np.eye(2), PROFILE, clusterer=FunctionClusterer(lambda _: labels))


def test_estimator_exception_becomes_input_error():
    with pytest.raises(InputError, match=r"KMeans\(n_clusters=0\) failed on 2 usages.*n_clusters"):
        induce_senses(np.eye(2), PROFILE, clusterer=KMeans(0))


@pytest.mark.parametrize("clusterer", ["kmeans", KMeans, PCA(), len])
def test_object_without_fit_predict_is_rejected(clusterer):
    with pytest.raises(InputError, match="must be an instance with a fit_predict method"):
        validate_clusterer(clusterer, "vectors")


def test_pair_judge_requires_precomputed_input():
    validate_clusterer(AGGLOMERATIVE, "pairs")
    with pytest.raises(InputError, match="would ignore the pair scores"):
        validate_clusterer(KMeans(2), "pairs")
