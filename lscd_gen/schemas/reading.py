"""Records of a model's output for usages and pairs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lscd_gen.schemas.base import Record


@dataclass(frozen=True)
class Reading:
    """The result of one model pass over a usage."""

    vector: NDArray[np.float32]
    """Of unit length. Usages of one sense have a high dot product."""
    definition: str = ""
    substitutes: tuple[str, ...] = ()


class Judgment(Record):
    """How related two usages are, on the DURel scale: 1 unrelated, 2 distantly, 3 closely, 4 identical."""

    identifier1: str
    identifier2: str
    judgment: int
    """0 where the pair can't be judged."""
    score: float | None = None
    """The unrounded judgment."""
    reason: str = ""
    """Why the pair can't be judged."""
