"""The ``Clusterer`` protocol, its default implementation, and the adapter for a user's estimator."""

import re
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Protocol

import numpy as np
from numpy.typing import ArrayLike

from lscd_gen.errors import Argument, InputError, get_first_line
from lscd_gen.schemas.arrays import Floats, Labels, Vectors
from lscd_gen.schemas.profile import SAME_SENSE_THRESHOLD
from lscd_gen.senses.clustering import NOISE_LABEL, find_correlation_clusters

MIN_RELATEDNESS, MAX_RELATEDNESS = 1, 4
"""The ends of the DURel scale."""
_SIZE_PARAMETERS = ("n_clusters", "n_components", "min_samples", "min_cluster_size")
"""Estimator parameters that are lower bounds on the number of samples."""
_ARGUMENT = Argument("clusterer")

type InputKind = Literal["vectors", "distances", "similarities"]


class Clusterer(Protocol):
    """A scikit-learn style clustering estimator. It is cloned for each word.

    Its attributes select the input of ``fit_predict``:

    - ``metric="precomputed"`` or ``affinity="precomputed_nearest_neighbors"``: a square matrix of distances,
      4 minus the DURel relatedness.
    - ``affinity="precomputed"`` or ``kernel="precomputed"``: a square matrix of similarities, the DURel
      relatedness minus 1.
    - Otherwise: a unit-length sense vector for each usage.

    Distances and similarities range from 0 to 3, and 1.5 is the boundary between one sense and two.
    """

    def fit_predict(self, samples: Floats, /) -> ArrayLike:
        """Return an integer cluster label for each row of ``samples``; -1 means no sense."""


@dataclass(frozen=True)
class CorrelationClusterer:
    """The default ``Clusterer``: correlation clustering, which determines the number of clusters itself.

    Attributes:
        seed: The random seed of the local search.
    """

    seed: int = 0
    affinity: ClassVar[str] = "precomputed"

    def fit_predict(self, similarities: Floats, /) -> Labels:
        """Return a label for each row of the square matrix ``similarities``, the largest cluster first."""
        threshold = SAME_SENSE_THRESHOLD - MIN_RELATEDNESS
        return find_correlation_clusters(similarities - threshold, seed=self.seed)


def validate_clusterer(clusterer: Clusterer | None, judge: str) -> None:
    """Check a ``clusterer`` argument before any model is loaded.

    Args:
        clusterer: The user's estimator, or None for the default.
        judge: The ``judge`` argument of the same call.

    Raises:
        InputError: If ``clusterer`` is not an estimator instance, or cannot use the scores of ``judge``.
    """
    if clusterer is None:
        return
    if isinstance(clusterer, type) or not callable(getattr(clusterer, "fit_predict", None)):
        raise InputError(
            t"{_ARGUMENT} must be an instance with a fit_predict method, not {clusterer!r:.80}.",
            "An example is sklearn.cluster.KMeans(n_clusters=2).",
        )
    if judge == "pairs" and get_input_kind(clusterer) == "vectors":
        raise InputError(
            t"{_ARGUMENT} {describe_clusterer(clusterer)} takes vectors, so it would ignore the pair scores "
            t"of {Argument('judge', 'pairs')}.",
            "Use an estimator with metric='precomputed' or affinity='precomputed'.",
        )


def get_input_kind(clusterer: Clusterer) -> InputKind:
    """Return the kind of input that ``clusterer`` declares; see ``Clusterer``."""
    metric, affinity, kernel = (str(getattr(clusterer, key, "")) for key in ("metric", "affinity", "kernel"))
    if metric == "precomputed" or affinity == "precomputed_nearest_neighbors":
        return "distances"
    return "similarities" if "precomputed" in (affinity, kernel) else "vectors"


def get_min_usage_count(clusterer: Clusterer) -> int:
    """Return the smallest number of usages that the parameters of ``clusterer`` allow, at least 2."""
    parameters = _get_parameters(clusterer).items()
    sizes = [value for name, value in parameters if name.rpartition("__")[2] in _SIZE_PARAMETERS]
    return max([2, *(int(size) for size in sizes if isinstance(size, int | np.integer))])


def describe_clusterer(clusterer: Clusterer) -> str:
    """Return the ``repr`` of ``clusterer`` on one line, without memory addresses, which vary between runs."""
    if type(clusterer).__repr__ is object.__repr__:
        return type(clusterer).__name__
    return re.sub(r" at 0x[0-9a-fA-F]+", "", " ".join(repr(clusterer).split()))


def run_clusterer(clusterer: Clusterer, vectors: Vectors, relatedness: Floats, seed: int) -> Labels:
    """Cluster one word's usages with a clone of the user's estimator.

    Args:
        clusterer: The estimator. It is not modified.
        vectors: A sense vector for each usage.
        relatedness: The square matrix of the usages' relatedness, on the DURel scale.
        seed: The value for each ``random_state`` parameter that is None.

    Returns:
        A label for each usage: non-negative, or ``NOISE_LABEL``.

    Raises:
        InputError: If the estimator raises an exception or returns invalid labels.
    """
    samples = _build_input(get_input_kind(clusterer), vectors, relatedness)
    name = describe_clusterer(clusterer)
    try:
        labels = np.asarray(_clone_with_seed(clusterer, seed).fit_predict(samples))
    except Exception as error:
        raise InputError(
            t"{_ARGUMENT} {name} failed on {len(vectors)} usages: "
            t"{type(error).__name__}: {get_first_line(error)}"
        ) from error
    is_integral = labels.dtype.kind in "biuf" and np.isfinite(labels).all() and (labels % 1 == 0).all()
    if labels.shape != (len(vectors),) or not is_integral or labels.min() < NOISE_LABEL:
        raise InputError(
            t"{_ARGUMENT} {name} must return {len(vectors)} integer labels of at least {NOISE_LABEL}, "
            t"but fit_predict returned shape {labels.shape} with values {labels.ravel()[:5].tolist()!r:.80}."
        )
    return labels.astype(np.int64)


def _build_input(kind: InputKind, vectors: Vectors, relatedness: Floats) -> Floats:
    if kind == "vectors":
        return vectors.copy()
    # Estimators reject the asymmetry that float32 rounding leaves.
    symmetric = ((relatedness + relatedness.T) / 2).clip(MIN_RELATEDNESS, MAX_RELATEDNESS)
    np.fill_diagonal(symmetric, MAX_RELATEDNESS)
    return MAX_RELATEDNESS - symmetric if kind == "distances" else symmetric - MIN_RELATEDNESS


def _get_parameters(clusterer: Any) -> dict[str, Any]:
    """Return the estimator's parameters. Those of a pipeline's steps are named ``step__parameter``."""
    return dict(clusterer.get_params()) if hasattr(clusterer, "get_params") else {}


def _clone_with_seed(clusterer: Clusterer, seed: int) -> Any:
    # scikit-learn is slow to import, and the default clusterer does not need it.
    from sklearn.base import clone

    estimator = clone(clusterer, safe=False)
    parameters = _get_parameters(estimator).items()
    seeds = {
        name: seed % 2**32 for name, value in parameters if name.endswith("random_state") and value is None
    }
    if seeds:
        estimator.set_params(**seeds)
    return estimator
