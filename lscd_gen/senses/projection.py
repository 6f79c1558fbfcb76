"""Projecting one word's sense vectors onto a plane, for the usage map."""

import numpy as np
from numpy.typing import NDArray

from lscd_gen.schemas.arrays import Vectors, normalise_vectors

_MAX_PCA_SAMPLE_SIZE = 300
"""A few hundred usages estimate the first two components as well as all would."""


def compute_map_positions(vectors: Vectors) -> NDArray[np.float64]:
    """Return the first two principal components of ``vectors``, scaled equally to fit the unit square."""
    positions = np.zeros((len(vectors), 2))
    centred = vectors - vectors.mean(0)
    sample = centred[:: 1 + len(vectors) // _MAX_PCA_SAMPLE_SIZE]
    components = normalise_vectors(np.linalg.eigh(sample @ sample.T).eigenvectors.T[::-1][:2] @ sample)
    positions[:, : len(components)] = centred @ components.T
    positions -= (positions.min(0) + positions.max(0)) / 2
    return np.asarray(0.5 + positions / max(np.ptp(positions, axis=0).max(), 1e-6)).clip(0, 1).round(3)
