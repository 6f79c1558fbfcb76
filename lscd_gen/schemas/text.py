"""Records of the corpus: documents, periods, and the usages found in them."""

from typing import Self

from pydantic import Field, model_validator

from lscd_gen.schemas.base import Record

_MAX_PRINTED_FILES = 5


class Document(Record):
    id: str
    text: str
    date: str = ""
    """As it is shown in a citation."""
    year: int | None = None
    source: str = ""
    metadata: dict[str, str] = Field(default_factory=dict)


class Period(Record):
    """A span of years, both ends included, or a named group with no dates."""

    label: str
    start: int | None = None
    end: int | None = None


class Usage(Record):
    """One occurrence of a word: ``context[start:end]`` is the word as it stands in the text."""

    id: str
    word: str
    """The key of the word's results, such as ``plane`` or a benchmark's ``plane_nn``."""
    context: str
    start: int
    end: int
    lemma: str = ""
    """The dictionary form, where that is not ``word`` itself."""
    pos: str = ""
    """``noun``, ``verb``, ``adjective`` or ``adverb``, if the input is tagged."""
    period: str = ""
    date: str = ""
    year: int | None = None
    document: str = ""
    """Usages of one document are not independent evidence. Empty means a document of its own."""
    source: str = ""
    metadata: dict[str, str] = Field(default_factory=dict)
    author: str = ""
    """The writer or speaker. Empty if unknown."""
    is_formula: bool = False
    """True in a heading, or in a short segment that recurs across documents, such as a sign-off."""

    @model_validator(mode="after")
    def _validate_offsets(self) -> Self:
        if not 0 <= self.start < self.end <= len(self.context):
            raise ValueError(
                f"offsets {self.start}:{self.end} are outside the {len(self.context)} characters of the text"
            )
        return self

    @property
    def form(self) -> str:
        return self.context[self.start : self.end]

    @property
    def headword(self) -> str:
        """The dictionary form, as shown in prompts and reports."""
        return self.lemma or self.word


class IngestionSummary(Record):
    """Row counts of the input: ``read`` is ``used`` plus the sum of ``left_out``."""

    unit: str = "documents"
    read: int = 0
    used: int = 0
    left_out: dict[str, int] = Field(default_factory=dict)
    """Counts by reason."""
    skipped_files: dict[str, str] = Field(default_factory=dict)
    """File → the reason it was not read. Limited to the first 1,000 files."""
    left_out_usages: dict[str, int] = Field(default_factory=dict)
    """Counts by reason of the hits in the used documents that are not occurrences."""
    language: str = ""
    """The ISO 639 code of the corpus."""

    def __str__(self) -> str:
        summary = f"Read {self.read:,} {self.unit} and used {self.used:,}."
        if self.left_out:
            summary += f" Left out: {_format_counts(self.left_out)}."
        if self.left_out_usages:
            summary += f" Usages left out: {_format_counts(self.left_out_usages)}."
        if self.language:
            summary += f" Language: {self.language}."
        if self.skipped_files:
            names = ", ".join(list(self.skipped_files)[:_MAX_PRINTED_FILES])
            suffix = " and others" if len(self.skipped_files) > _MAX_PRINTED_FILES else ""
            summary += f" Files not read: {names}{suffix}."
        return summary


def _format_counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in counts.items())


class Concordance(Record):
    """The sampled usages of some words, and what they were drawn from."""

    words: list[str]
    """Every word asked for, found or not."""
    periods: list[Period]
    usages: list[Usage]
    language: str
    """ISO 639-1 code."""
    sample: int | None = None
    """Usages per word and period; None where all were kept."""
    occurrences: dict[str, dict[str, int]] = Field(default_factory=dict)
    """Word → period → how often it occurs, before sampling."""
    tokens: dict[str, int] = Field(default_factory=dict)
    """Period → running words. Empty where the input is a list of usages."""
    account: IngestionSummary = IngestionSummary()
    names: list[Usage] = Field(default_factory=list)
    """A few usages per word and period in which the word is part of a name. They are not in ``usages``."""
    name_counts: dict[str, dict[str, int]] = Field(default_factory=dict)
    """Word → period → occurrences in names, which ``occurrences`` omits. Lacks words that are in no name."""
    forms: dict[str, dict[str, dict[str, int]]] = Field(default_factory=dict)
    """Word → period → lower-case form → occurrences. Empty where the input is a list of usages."""
    near_misses: dict[str, dict[str, int]] = Field(default_factory=dict)
    """Word → form → count, for the 20 commonest near spellings, homographs and excluded forms left out."""


class Layout(Record):
    """Options that resolve ambiguous input."""

    columns: dict[str, str] = Field(default_factory=dict)
    """Role → the column or attribute that holds it, such as ``{"text": "Body"}``. Empty for none."""
    encoding: str | dict[str, str] = "utf-8"
    """The encoding of the corpus, or path pattern → encoding, such as ``{"old/*.txt": "cp1252"}``.

    Patterns also apply to word lists and dictionaries. The pattern ``""`` is the rest of the corpus.
    """
    date_format: str = ""
    """For dates without a four-digit year: a ``strptime`` pattern, ``excel`` (days) or ``unix`` (seconds)."""
    group: str = ""
    """A column whose values, such as genres, are compared in place of periods."""


class WordCount(Record):
    """A word that is new, vanished, rising or falling."""

    word: str
    counts: dict[str, int]
    """Period → occurrences."""
    documents: int
    first: int | None = None
    last: int | None = None
    """The years of its earliest and latest occurrence."""
    quotation: Usage | None = None


class Vocabulary(Record):
    """What the screen of a whole vocabulary found, beside the words that it passed on to the model."""

    screened: int
    """Words that were frequent enough to compare."""
    new: list[WordCount] = Field(default_factory=list)
    vanished: list[WordCount] = Field(default_factory=list)
    """Both lists begin with the word that is in the most documents."""
    rising: list[WordCount] = Field(default_factory=list)
    falling: list[WordCount] = Field(default_factory=list)
    """Both lists begin with the most significant change in frequency."""
