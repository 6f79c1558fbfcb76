"""The result of a corpus search: the sample, and lazy access to the usages outside it."""

from typing import NamedTuple, Protocol

from lscd_gen.schemas.text import Concordance, Usage


class UnsampledUsageLoader(Protocol):
    """Loads usages that passed the same filters as the sample but were not drawn."""

    def __call__(self, word: str, period: str, limit: int | None = None) -> list[Usage]:
        """Return up to ``limit`` (None: all) such usages of ``word`` in the period labelled ``period``.

        They continue the seeded sampling order, so the result for a smaller ``limit`` is a prefix.
        """


class SearchResult(NamedTuple):
    """A sample of usages, and a loader for the rest.

    Attributes:
        concordance: The sampled usages, with counts.
        get_unsampled_usages: Reads the input again only for texts that did not fit in the search's cache.
    """

    concordance: Concordance
    get_unsampled_usages: UnsampledUsageLoader
