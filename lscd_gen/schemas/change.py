"""Records of how a word's senses changed."""

from typing import Literal, Self

from pydantic import Field, model_validator

from lscd_gen.schemas.base import Record

Verdict = Literal["changed", "stable", "too_few"]
EventKind = Literal["gained", "lost", "shift", "broadened", "narrowed", "ameliorated", "pejorated"]
Relation = Literal[
    "generalisation",
    "specialisation",
    "co-hyponymous transfer",
    "auto-antonymy",
    "metaphor",
    "metonymy",
    "unrelated",
    "unclear",
]
"""The relation of a new sense to an older one."""
ExclusionKind = Literal["formula", "phrase", "author"]
Interval = tuple[float, float]
"""The bounds of a 95% interval."""


class Share(Record):
    """One sense's share of a word's usages in one or more consecutive periods."""

    periods: list[str] = Field(min_length=1)
    count: int
    total: int
    """The word's usages that are in any sense."""
    documents: int
    """How many documents the ``count`` usages come from."""
    share: float | None = None
    """None where ``total`` is 0."""
    interval: Interval | None = None

    @model_validator(mode="after")
    def _validate_counts(self) -> Self:
        if not 0 <= self.count <= self.total or (self.total and None in (self.share, self.interval)):
            raise ValueError(
                f"count={self.count} must be within total={self.total}, with share and interval set"
            )
        return self


class Exclusion(Record):
    """Usages of one sense that count in its shares but in no test, as they are not independent evidence."""

    kind: ExclusionKind
    sense: int
    source: str = ""
    """The fixed phrase or the author. Empty for formulas."""
    usages: list[str]
    """Their ids."""


class AbsenceSearch(Record):
    """A search for one sense among one period's unsampled usages. Its matches are in ``Entry.beyond``."""

    members: str
    """The digest of the sense's sampled usages. The search does not apply to a sense with other members."""
    period: str
    read_count: int
    """How many of the unsampled usages the model read, the likeliest first."""


class Absence(Record):
    """The evidence that a sense is absent from the periods before its gain or after its loss."""

    max_share: float
    """The upper bound of the 95% interval of its share there, from the sample alone."""
    unsampled_count: int
    """The word's usages in those periods that are not in the sample."""
    read_count: int
    """How many of them the model read without finding the sense."""


class Event(Record):
    """A typed change. Gained, lost and shift have ``sense``, ``before`` and ``after``; others do not."""

    kind: EventKind
    sense: int | None = None
    candidate: bool = False
    """The evidence is insufficient for a finding."""
    before: Share | None = None
    after: Share | None = None
    quotations: list[str] = Field(default_factory=list)
    """Ids of usages that show it, each from a different document."""
    source: int | None = None
    """For a sense that was gained or rose: the older sense that is closest to it in meaning."""
    relation: Relation | None = None
    """The relation of the sense to ``source``."""
    valence: tuple[float, float] | None = None
    """For ameliorated and pejorated: the word's mean valence before and after."""
    absence: Absence | None = None
    """For gained and lost."""
    counterexamples: list[str] = Field(default_factory=list)
    """For a shift that would otherwise be a gain or a loss: ids of the usages that disprove the absence."""
    confined_to: ExclusionKind | None = None
    """For a candidate that rests on usages which are in no test: the kind of their ``Exclusion``."""

    @model_validator(mode="after")
    def _validate_fields(self) -> Self:
        if len({part is None for part in (self.sense, self.before, self.after)}) > 1:
            raise ValueError("sense, before and after must be all set or all None")
        if self.relation and self.source is None:
            raise ValueError(f"relation={self.relation!r} requires source")
        return self

    @property
    def absent_share(self) -> Share | None:
        """The share before a gain or after a loss, also where ``counterexamples`` make the event a shift."""
        if self.counterexamples:
            return self.before if self.share_change > 0 else self.after
        return {"gained": self.before, "lost": self.after}.get(self.kind)

    @property
    def share_change(self) -> float:
        """The share after minus the share before; 0 for an event without a sense."""
        return (self.after.share or 0) - (self.before.share or 0) if self.before and self.after else 0


class Change(Record):
    """One word compared between two periods, or over all of them."""

    before: str
    after: str
    overall: bool = False
    """The test, score and events cover every period; ``jsd`` and ``binary`` only the two named."""
    verdict: Verdict
    score: float | None = None
    """The Jensen-Shannon distance, corrected for sampling bias. From 0 to 1."""
    interval: Interval | None = None
    p_value: float | None = None
    q_value: float | None = None
    detectable: float | None = None
    """For a stable word: the smallest share of a new sense that would be detected with 80% power."""
    jsd: float | None = None
    binary: Literal[0, 1] | None = None
    events: list[Event] = Field(default_factory=list)
    reason: str = ""
    """Why a statistic is missing, or why the verdict is ``too_few``."""

    @property
    def types(self) -> list[EventKind]:
        """The kinds of change found, each once, without the candidates."""
        return list(dict.fromkeys(event.kind for event in self.events if not event.candidate))


class Curve(Record):
    """A logistic curve fitted to a sense's share over the years."""

    midpoint: float
    """The year in which the share is midway between ``floor`` and ``ceiling``."""
    slope: float
    """Log-odds a year; negative for a sense that falls."""
    floor: float
    ceiling: float
    """The lower and upper asymptotes."""


class Trajectory(Record):
    """One sense through all periods."""

    sense: int
    shares: list[Share]
    """One for each period of the run, in order."""
    first: str = ""
    """The id of its earliest usage in the sample. Empty, like the fields below, where there are no dates."""
    last: str = ""
    novelty: float | None = None
    """Its share in the last period that has the word, minus its share in the first."""
    conventionality: float | None = None
    """Mean share × the fraction of periods that it spans × the fraction in which it occurs."""
    curve: Curve | None = None
    """Only for a sense that rose or fell significantly, over four periods or more."""


class PeriodStatistics(Record):
    """A word in one period. A statistic is None if the period has no usages or the input lacks its data."""

    period: str
    usages: int
    documents: int
    entropy: float | None = None
    """The diversity of its senses, in bits."""
    density: float | None = None
    """The mean pairwise relatedness of its usages, on the DURel scale. It falls as a word broadens."""
    valence: float | None = None
    """From -1, wholly negative, to 1, wholly positive."""
    per_million: float | None = None


class History(Record):
    """A word period by period."""

    snapshots: list[PeriodStatistics] = Field(default_factory=list)
    trajectories: list[Trajectory] = Field(default_factory=list)
    stages: list[list[str]] = Field(default_factory=list)
    """Runs of periods with similar shares: one unless the word changed. Empty for groups with no dates."""

    @property
    def change_points(self) -> list[str]:
        """The first period of each new stage."""
        return [stage[0] for stage in self.stages[1:]]


class SenseAttributes(Record):
    """The model-derived attributes of one sense."""

    sense: int
    vector: list[int] = Field(repr=False)
    """The direction of its sentence embedding, quantised to integers to keep a saved analysis small."""
    valence: float | None = None
    relations: dict[int, Relation] = Field(default_factory=dict)
    """Other sense id → this sense's relation to it, assuming the other is older. Omits ``unclear``."""


class UsageVectors(Record):
    """The sampled usages' sense vectors, reduced to their principal components and quantised."""

    data: str = Field(repr=False)
    """Base64 of signed bytes, with one row for each of ``Entry.usages``."""
    dimension: int = Field(gt=0)
    similarities: list[float]
    judgments: list[float]
    """The profile's mapping from similarity to the DURel scale."""


class EntryAttributes(Record):
    """The model outputs that the statistics need, stored so that they can be recomputed without a model."""

    embedder: str = ""
    meanings: list[SenseAttributes] = Field(default_factory=list)
    density: dict[str, float] = Field(default_factory=dict)
    vectors: UsageVectors | None = None
    """The source of density and typicality after corrections."""


class Law(Record):
    """A proposed law of semantic change, tested on the words of a run."""

    name: Literal["conformity", "innovation", "analogy"]
    words: int
    observed: float | None = None
    """A partial rank correlation; for analogy, the share of words whose neighbours move together."""
    control: float | None = None
    """The same, with each word's documents shuffled in time."""
    interval: Interval | None = None
    """Of ``observed`` minus ``control``."""
    supported: bool = False
    reason: str = ""
    """Why it could not be tested."""


class PeriodSimilarity(Record):
    """The similarity of two words in one period, from 0 to 1. None if either has too few usages."""

    period: str
    glosses: tuple[str, str]
    """Each word's main sense."""
    similarity: float | None = None
    interval: Interval | None = None


class SimilarityTrend(Record):
    """Two words compared over time."""

    words: tuple[str, str]
    overlaps: list[PeriodSimilarity]
    verdict: Literal["diverged", "converged", "stable", "too_few"]
    difference: float | None = None
    """Their similarity in the later half of the periods, minus that in the earlier half."""
    p_value: float | None = None
    reason: str = ""
