"""Deterministic sampling order. A sample is a prefix of it, so a larger sample contains a smaller one."""

import numpy as np
from numpy.typing import NDArray

from lscd_gen.corpus.items import compute_fingerprint

Keys = NDArray[np.uint64]


def compute_sampling_order(keys: Keys, documents: Keys, seed: int) -> NDArray[np.intp]:
    """Order usages round-robin over documents, independently of the input order.

    Args:
        keys: A hash of each usage, from which its random key is derived.
        documents: A hash of each usage's document.
        seed: The random seed.

    Returns:
        Indices into ``keys``, in sampling order.
    """
    random_keys = hash_keys(keys, seed)
    document_order = np.lexsort((random_keys, documents))
    sorted_documents = documents[document_order]
    rank_in_document = np.arange(len(keys)) - np.searchsorted(sorted_documents, sorted_documents)
    return document_order[np.lexsort((random_keys[document_order], rank_in_document))]


def hash_keys(keys: Keys, seed: int) -> Keys:
    """Return a pseudorandom number for each of ``keys`` under ``seed``, using the SplitMix64 finaliser."""
    mixed = keys ^ np.uint64(compute_fingerprint(f"{seed % 2**64}"))
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray(mixed ^ (mixed >> np.uint64(31)))
