"""Synthetic sense vectors, and a profile that maps cosine 0–1 to relatedness 1–4."""

import numpy as np

from lscd_gen.schemas.arrays import normalise_vectors
from lscd_gen.schemas.profile import Profile, ScaledFeatureSource

PROFILE = Profile(
    model="m",
    language="en",
    prompt="p",
    evidence=[ScaledFeatureSource(kind="state", mean=[0], scale=[1])],
    similarities=[0, 0.5, 1],
    judgments=[1, 2.5, 4],
)


def generate_sense_vectors(sizes, seed=0):
    senses = np.repeat(np.arange(len(sizes)), sizes)
    return normalise_vectors(
        np.eye(32)[senses] + np.random.default_rng(seed).normal(0, 0.05, (len(senses), 32))
    ), senses
