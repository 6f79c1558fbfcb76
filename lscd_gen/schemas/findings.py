"""Records of a whole analysis, as it is saved."""

import hashlib
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, model_validator

from lscd_gen.schemas.base import Record
from lscd_gen.schemas.change import AbsenceSearch, Change, EntryAttributes, Exclusion, History, Law
from lscd_gen.schemas.correction import Revision
from lscd_gen.schemas.dictionary import ListedSense
from lscd_gen.schemas.graph import Agreement, Graph
from lscd_gen.schemas.sense import AnnotatedUsage, Sense
from lscd_gen.schemas.text import IngestionSummary, Period, Usage, Vocabulary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMAT_VERSION = 2


class Signature(Record):
    """The settings that reproduce a run."""

    version: str
    language: str
    model: str = ""
    """Empty where the senses come from existing judgments."""
    revision: str = ""
    engine: str = ""
    prompt: str = ""
    profile: str = ""
    judge: str = ""
    """``pairs`` where the model was asked about pairs of usages."""
    sample: int | None = None
    seed: int = 0
    within: str = ""
    """The metadata column, such as genre, within whose values change was tested."""
    clusterer: str = Field(default="", exclude_if=lambda clusterer: not clusterer)
    """The user's clustering estimator with its parameters. Empty for the built-in correlation clustering."""


class Entry(Record):
    """The results for one word."""

    word: str
    usages: list[AnnotatedUsage]
    senses: list[Sense]
    changes: list[Change] = Field(default_factory=list)
    history: History = History()
    traits: EntryAttributes = EntryAttributes()
    graph: Graph | None = None
    """The judged pairs, where the senses come from existing judgments."""
    occurrences: dict[str, int] = Field(default_factory=dict)
    """Period → how often the word occurs, before sampling."""
    beyond: list[AnnotatedUsage] = Field(default_factory=list)
    """Uses of its senses that antedating or ``searches`` found outside the sample. They are in no count."""
    searches: list[AbsenceSearch] = Field(default_factory=list)
    """Where the senses that the sample shows as gained or lost were searched for."""
    exclusions: list[Exclusion] = Field(default_factory=list)
    """The sampled usages that are in no test."""
    names: list[Usage] = Field(default_factory=list)
    """Quotations in which the word is part of a name. They are in no sense, count or test."""
    name_counts: dict[str, int] = Field(default_factory=dict)
    """Period → how often the word is part of a name, which ``occurrences`` omits."""
    dictionary: list[ListedSense] | None = None
    """Its senses in the user's dictionary, where one was given."""
    revision: Revision | None = None
    """The steps of ``Findings.corrections`` that are in effect, with this entry's sense ids."""
    uncorrected: Entry | None = None
    """The model's original entry, where there are corrections."""

    @property
    def all_usages(self) -> list[AnnotatedUsage]:
        return [*self.usages, *self.beyond]

    @property
    def headword(self) -> str:
        return self.usages[0].headword if self.usages else self.word

    def members(self) -> dict[int, list[AnnotatedUsage]]:
        """Return the sampled usages of each sense, by sense id."""
        members: dict[int, list[AnnotatedUsage]] = {sense.id: [] for sense in self.senses}
        for usage in self.usages:
            if usage.sense is not None:
                members[usage.sense].append(usage)
        return members

    def compute_member_digest(self, sense_id: int) -> str:
        """Return a digest of the ids of the sampled usages in the sense ``sense_id``."""
        usage_ids = sorted(usage.id for usage in self.usages if usage.sense == sense_id)
        return hashlib.sha256(repr(usage_ids).encode()).hexdigest()[:16]

    def plot(self, kind: Literal["shares", "map", "graph"] | None = None) -> Figure:
        """Draw the entry with matplotlib, without pyplot.

        Args:
            kind: ``shares`` for each sense's share by period with its 95% interval, ``map`` for the usage
                map, or ``graph`` for the usage graph. By default, one panel for each that has data.

        Returns:
            A new figure. Write it with its ``savefig`` method.

        Raises:
            InputError: ``kind`` is unknown, or the entry has no data for it.
        """
        from lscd_gen.report.figures import plot_entry

        return plot_entry(self, kind)

    def __repr_args__(self) -> list[tuple[str, object]]:
        """Show counts only: the full repr would print every usage."""
        verdicts = [("verdict", change.verdict) for change in self.changes[:1]]
        return [("word", self.word), ("usages", len(self.usages)), ("senses", len(self.senses)), *verdicts]

    @model_validator(mode="after")
    def _validate_sense_ids(self) -> Self:
        sense_ids = {None, *(sense.id for sense in self.senses)}
        if orphan := next((usage for usage in self.all_usages if usage.sense not in sense_ids), None):
            raise ValueError(f"usage {orphan.id} is in sense {orphan.sense}, which {self.word} does not have")
        return self


class Findings(Record):
    format_version: int = FORMAT_VERSION
    signature: Signature
    periods: list[Period]
    entries: list[Entry]
    tokens: dict[str, int] = Field(default_factory=dict)
    """Period → running words, where they are known."""
    account: IngestionSummary = IngestionSummary()
    misassignment: float = 0.0
    """The measured share of a sense's usages that the model puts in one given other sense."""
    revised: bool = False
    """Corrections have been made or read, even if all were undone since."""
    corrections: list[Revision] = Field(default_factory=list)
    """The log of all corrections: a second copy of ``corrections.json``."""
    set_aside: list[Revision] = Field(default_factory=list)
    """Corrections to words that this run lacks, kept for a run that has them."""
    laws: list[Law] = Field(default_factory=list)
    vocabulary: Vocabulary | None = None
    """What a screen of the whole vocabulary found beside the entries."""
    agreement: list[Agreement] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list)
    """Caveats about this run, such as that its model generates no definitions."""
