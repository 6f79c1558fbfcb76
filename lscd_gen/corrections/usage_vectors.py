"""Decoding the vectors that an entry stores, from which corrections are proposed."""

import base64

import numpy as np

from lscd_gen.errors import InputError
from lscd_gen.schemas.arrays import Floats, normalise_vectors
from lscd_gen.schemas.findings import Entry


def decode_usage_vectors(entry: Entry) -> Floats:
    """Return a unit vector for each of ``entry.usages``.

    Raises:
        InputError: ``entry`` stores no vectors, as in format 1 or where the senses come from judgments.
    """
    stored = entry.traits.vectors
    values = np.frombuffer(base64.b64decode(stored.data if stored else ""), np.int8)
    if stored is None or len(values) != len(entry.usages) * stored.dimension:
        raise InputError(
            f"The analysis stores no vectors for {entry.word!r}.", "Run `analyse` again to store them."
        )
    return normalise_vectors(values.reshape(-1, stored.dimension).astype(np.float64))
