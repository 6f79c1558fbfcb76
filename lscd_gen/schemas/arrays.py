"""Array type aliases, and vector normalisation."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating[Any]]
type Integers = NDArray[np.integer[Any]]
type Mask = NDArray[np.bool_]
type Vectors = NDArray[np.float32]
"""Embeddings or hidden states, one per row."""
type Labels = NDArray[np.int64]
"""A cluster index for each usage."""


def normalise_vectors[Float: np.floating[Any]](vectors: NDArray[Float]) -> NDArray[Float]:
    """Return ``vectors`` scaled to unit length along the last axis. Zero vectors stay zero."""
    normalised: NDArray[Float] = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12)
    return normalised
