"""The control condition: periods that contain no change (Dubossarsky et al. 2017)."""

import numpy as np

from lscd_gen.schemas.arrays import Integers


def shuffle_periods(period_indices: Integers, rng: np.random.Generator) -> Integers:
    """Permute ``period_indices``, spreading each period's items evenly over all periods.

    An unrestricted permutation of a few documents often retains much of the original order.
    """
    sizes = np.bincount(period_indices)
    sorted_indices = np.sort(period_indices)
    ranks = np.arange(len(sorted_indices)) - (sizes.cumsum() - sizes)[sorted_indices]
    quantiles = (ranks + rng.random(len(sizes))[sorted_indices]) / sizes[sorted_indices]
    order = np.lexsort((rng.random(len(period_indices)), rng.permutation(len(sizes))[period_indices]))
    shuffled_indices = np.empty_like(period_indices)
    shuffled_indices[order] = sorted_indices[np.argsort(quantiles)]
    return shuffled_indices


def can_shuffle(period_indices: Integers) -> bool:
    """Return True if the median period in ``period_indices`` has enough items to mix with the others."""
    return bool(len(period_indices) and np.median(np.unique_counts(period_indices).counts) >= 3)


def group_documents(document_ids: Integers, period_indices: Integers) -> tuple[Integers, Integers]:
    """Return the document index of each item, and the period index of each document.

    An ID in ``document_ids`` whose items differ in ``period_indices`` is one document per period.
    """
    stride = int(period_indices.max(initial=0)) + 1
    keys, indices = np.unique(document_ids.astype(np.int64) * stride + period_indices, return_inverse=True)
    return indices, keys % stride
