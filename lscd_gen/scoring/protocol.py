"""The interface of a change-scoring method, with its input and its result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol, cast

import numpy as np

from lscd_gen.schemas.arrays import Mask, Vectors
from lscd_gen.schemas.profile import Profile
from lscd_gen.schemas.reading import Reading
from lscd_gen.schemas.text import Usage
from lscd_gen.scoring.corpus_counts import CorpusCounts

type Requirement = Literal["usages", "vectors", "substitutes", "definitions", "cooccurrences", "frequencies"]
MODEL_REQUIREMENTS = frozenset({"vectors", "substitutes", "definitions"})
CORPUS_REQUIREMENTS = frozenset({"cooccurrences", "frequencies"})
MAX_EVIDENCE_ITEMS = 5


class ChangeScore(NamedTuple):
    """One word's change between two periods.

    Attributes:
        value: Higher for more change. None if it is undefined.
        gained: The neighbours, substitutes, topics or usages that characterise the later period.
        lost: Those that characterise the earlier period.
        detail: Other evidence, or the reason why ``value`` is None.
    """

    value: float | None
    gained: Sequence[str] = ()
    lost: Sequence[str] = ()
    detail: str = ""


@dataclass(frozen=True)
class WordComparison:
    """One word in two periods. Only the attributes that the scorer's ``requires`` selects are certain.

    Attributes:
        word: The word.
        language: Its ISO 639 code.
        seed: The seed for any random choice.
        usages: The word's usages in all periods. Set unless corpus counts are required.
        before: A mask of the ``usages`` in the earlier period. Use it instead of ``Usage.period``, which
            is not shuffled. It selects at least one.
        after: The same for the later period.
        vectors: A unit-length sense vector for each usage, if a model is required.
        profile: The model's calibration.
        readings: Each usage's substitutes and definition, if either is required.
        definition_vectors: The sentence embedding of each definition, if definitions are required.
        corpus: The counts of the whole corpus, if co-occurrences or frequencies are required.
        periods: The indices of the two periods in ``corpus``.
    """

    word: str
    language: str = ""
    seed: int = 0
    usages: Sequence[Usage] = ()
    before: Mask = field(default_factory=lambda: np.zeros(0, bool))
    after: Mask = field(default_factory=lambda: np.zeros(0, bool))
    vectors: Vectors = field(default_factory=lambda: np.zeros((0, 0), np.float32))
    profile: Profile | None = None
    readings: Sequence[Reading] = ()
    definition_vectors: Vectors = field(default_factory=lambda: np.zeros((0, 0), np.float32))
    corpus: CorpusCounts | None = None
    periods: tuple[int, int] = (0, 1)
    _cache: dict[object, Any] = field(default_factory=dict, repr=False)

    def get_cached[Result](self, function: Callable[[WordComparison], Result]) -> Result:
        """Return ``function(self)``, computed once for all of the word's period pairs and shuffles.

        ``function`` must therefore not depend on ``before``, ``after`` or ``periods``.
        """
        if function not in self._cache:
            self._cache[function] = function(self)
        return cast(Result, self._cache[function])


class ChangeScorer(Protocol):
    """A method that scores graded change."""

    @property
    def name(self) -> str:
        """The value of the ``method`` column."""

    @property
    def requires(self) -> Requirement:
        """The input that the method needs. ``substitutes`` and ``definitions`` include ``vectors``."""

    def score_word(self, comparison: WordComparison, /) -> ChangeScore | float | None:
        """Return the change in ``comparison``, with or without evidence, or None if it is undefined."""


class FunctionScorer(NamedTuple):
    """A ``ChangeScorer`` whose ``score_word`` is a plain function."""

    name: str
    requires: Requirement
    score_word: Callable[[WordComparison], ChangeScore]
