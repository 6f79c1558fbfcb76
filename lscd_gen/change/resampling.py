"""Seeded permutations and bootstrap resamples of documents."""

import hashlib
from collections.abc import Hashable
from functools import lru_cache

import numpy as np

from lscd_gen.schemas.arrays import Floats, Integers

BOOTSTRAP_RESAMPLES = 200
_MAX_CACHED_DOCUMENTS = 250
"""Draws up to this size are cached, since an analysis compares thousands of periods of a few sizes."""


def create_rng(*key: object) -> np.random.Generator:
    """Return a generator seeded by ``key`` alone, so that one word's draws do not affect another's."""
    return np.random.default_rng(int.from_bytes(hashlib.sha256(repr(key).encode()).digest()))


def draw_permutations(strata: Integers, permutation_count: int, seed: Hashable) -> Integers:
    """Permute documents within their strata.

    Args:
        strata: The stratum of each document.
        permutation_count: The number of permutations, including the identity.
        seed: The key of the random generator.

    Returns:
        Document indices, permutations × documents. Row 0 is the identity. The array may be cached, so the
        caller must not modify it.
    """
    generate = (
        _generate_cached_permutations if len(strata) <= _MAX_CACHED_DOCUMENTS else _generate_permutations
    )
    return generate(tuple(strata.tolist()), permutation_count, seed)


def draw_bootstrap_weights(document_count: int, seed: Hashable) -> Floats:
    """Return Bayesian bootstrap weights (Rubin 1981) for ``seed``, as resamples × ``document_count``.

    All weights are positive, so no resample has an empty period.
    """
    generate = _generate_cached_weights if document_count <= _MAX_CACHED_DOCUMENTS else _generate_weights
    return generate(document_count, seed)


def _generate_permutations(strata: tuple[int, ...], permutation_count: int, seed: Hashable) -> Integers:
    sort_keys = create_rng(seed, permutation_count).random((permutation_count, len(strata)))
    sort_keys[0] = np.arange(len(strata)) / len(strata)
    permutations = (sort_keys + strata).argsort(1)
    return permutations[:, permutations[0].argsort()] if any(strata) else permutations


def _generate_weights(document_count: int, seed: Hashable) -> Floats:
    return create_rng(seed).standard_exponential((BOOTSTRAP_RESAMPLES, document_count))


_generate_cached_permutations = lru_cache(64)(_generate_permutations)
_generate_cached_weights = lru_cache(64)(_generate_weights)
