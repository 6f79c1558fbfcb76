"""Records of a word's senses and of the usages assigned to them."""

from pydantic import Field

from lscd_gen.schemas.base import Record
from lscd_gen.schemas.text import Usage

MIN_SENSE_SIZE = 3
"""Smaller clusters are rare senses, excluded from tests. Human usage graphs have such outliers too."""


class AnnotatedUsage(Usage):
    sense: int | None = None
    """None for a usage that is in no sense and in no count: unreadable, noise or discarded."""
    definition: str = ""
    substitutes: list[str] = Field(default_factory=list)
    typicality: float | None = None
    """Mean relatedness to the other members of its sense, on the DURel scale."""
    doubtful: bool = False
    """It fits another sense nearly as well, or its own sense barely."""
    position: tuple[float, float] | None = None
    """Its coordinates on a map where related usages lie close together, each axis from 0 to 1."""
    listed: str = ""
    """The id of the dictionary sense that it has, where a dictionary was given and one of its senses fits."""


class Sense(Record):
    """Its members are the usages whose ``sense`` is this ``id``."""

    id: int
    """The number it has in the report and in every table, from 1."""
    definition: str = ""
    pos: str = ""
    substitutes: list[str] = Field(default_factory=list)
    quotations: list[str] = Field(default_factory=list)
    """Ids of the usages that show it best."""
    searched: bool = False
    """The corpus beyond the sample was searched for its earliest and latest uses."""
    model_definition: str | None = None
    """The generated definition, where a user has replaced ``definition``."""

    @property
    def generated_definition(self) -> str:
        return self.definition if self.model_definition is None else self.model_definition
