"""Records of the user's own dictionary."""

from pydantic import Field

from lscd_gen.schemas.base import Record


class ListedSense(Record):
    """A sense as a dictionary gives it."""

    id: str
    headword: str
    definition: str
    pos: str = ""
    examples: list[str] = Field(default_factory=list)
