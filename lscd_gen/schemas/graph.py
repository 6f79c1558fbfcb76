"""Records of existing judgments: a word's usage graph, and how far its annotators agree."""

from lscd_gen.schemas.base import Record


class Relatedness(Record):
    """Mean edge weights within two periods and across them. None where no such pair was judged."""

    before: str
    after: str
    earlier: float | None
    later: float | None
    compare: float | None

    @property
    def delta_later(self) -> float | None:
        return None if self.earlier is None or self.later is None else self.later - self.earlier


class Graph(Record):
    nodes: dict[str, tuple[float, float]]
    """Usage id → its coordinates in the drawing, each axis from 0 to 1."""
    edges: list[tuple[int, int, float]]
    """Two indices into ``nodes``, and the pair's weight on the DURel scale. Sampled in large graphs."""
    judged: int
    """The total edge count."""
    loss: float
    """The weight of the judgments that the senses contradict."""
    relatedness: list[Relatedness]


class Agreement(Record):
    """Between two annotators or, where they are not named, among all."""

    annotators: tuple[str, str] | None = None
    pairs: int
    """Pairs of usages that more than one of them judged."""
    alpha: float | None
    """Krippendorff's, for ordinal values."""
    spearman: float | None
    reason: str = ""
    """Why a statistic is undefined."""
