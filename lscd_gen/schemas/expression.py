"""Records of a search from a meaning to its words."""

from pydantic import Field

from lscd_gen.schemas.base import Record
from lscd_gen.schemas.sense import AnnotatedUsage
from lscd_gen.schemas.text import IngestionSummary, Period


class Expression(Record):
    """One word that had the meaning in one period."""

    word: str
    period: str
    sampled: int
    usages: list[AnnotatedUsage]
    """The sampled usages that have the meaning, the most typical first."""
    per_million: float
    """How often the word is used with the meaning, estimated from the sample."""


class Expressions(Record):
    meaning: str
    periods: list[Period]
    candidates: list[str]
    """Every word that the model read."""
    expressions: list[Expression]
    """Period by period, the most frequent first."""
    account: IngestionSummary
    notes: list[str] = Field(default_factory=list)
