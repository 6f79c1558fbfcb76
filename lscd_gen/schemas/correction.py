"""Records of a lexicographer's corrections, as the page and the API save them."""

from operator import not_
from typing import Annotated, Literal

from pydantic import Field, PositiveInt, StringConstraints

from lscd_gen.schemas.base import Record

CORRECTIONS_FORMAT = 2
_MAX_SAFE_INTEGER = 2**53 - 1
"""JavaScript rounds larger integers, and would order the steps differently."""

StepId = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{0,64}$")]
SenseKey = PositiveInt | StepId
"""A sense id in ``Revision.seen``, or the id of the ``Split`` that created the sense."""
UsageIds = Annotated[list[str], Field(min_length=1)]
NonBlankText = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Snapshot = dict[str, tuple[PositiveInt | None, int]]
"""Usage id → its sense before the first step, and a checksum of its text."""


class _StepBase(Record):
    id: StepId = Field(default="", exclude_if=not_)
    """Unique within the word's log. Empty in format 1 and in ``Entry.revision``."""
    time: int = Field(default=0, ge=0, le=_MAX_SAFE_INTEGER, exclude_if=not_)
    """Unix time in milliseconds, raised above that of every step that the author had seen."""


class Define(_StepBase):
    action: Literal["define"] = "define"
    sense: SenseKey
    definition: NonBlankText


class SetPos(_StepBase):
    action: Literal["set_pos"] = "set_pos"
    sense: SenseKey
    pos: NonBlankText


class Merge(_StepBase):
    action: Literal["merge"] = "merge"
    sense: SenseKey
    into: SenseKey


class Split(_StepBase):
    action: Literal["split"] = "split"
    usages: UsageIds
    sense: PositiveInt
    """The new sense's id, unless a concurrent split has taken it."""
    definition: Annotated[str, StringConstraints(strip_whitespace=True)] = ""


class Move(_StepBase):
    action: Literal["move"] = "move"
    usages: UsageIds
    sense: SenseKey


class Discard(_StepBase):
    action: Literal["discard"] = "discard"
    usages: UsageIds


class Undo(_StepBase):
    action: Literal["undo"] = "undo"
    target: StepId
    """The id of the step to cancel."""


Step = Annotated[Define | SetPos | Merge | Split | Move | Discard | Undo, Field(discriminator="action")]


class Revision(Record):
    """The steps that were made on one sample of one word."""

    word: str
    steps: list[Step]
    seen: Snapshot
    """A rerun renumbers the senses, so the steps' sense ids are resolved against this snapshot."""


class Corrections(Record):
    """A log of steps. A word has one revision for each sample on which it was corrected."""

    format_version: int = CORRECTIONS_FORMAT
    words: list[Revision]

    @property
    def steps(self) -> dict[str, list[Step]]:
        """Each word's steps, including undone ones, in replay order."""
        steps_by_word: dict[str, list[Step]] = {}
        for revision in self.words:
            steps_by_word.setdefault(revision.word, []).extend(revision.steps)
        return {word: sorted(steps, key=get_step_sort_key) for word, steps in steps_by_word.items() if steps}


def get_step_sort_key(step: Step) -> tuple[int, str]:
    """Return the key of ``step`` in the total order in which a word's steps are replayed."""
    return step.time, step.id


def get_sense_keys(step: Step) -> dict[str, SenseKey]:
    """Return the existing senses that ``step`` refers to, by field name."""
    if isinstance(step, Merge):
        return {"sense": step.sense, "into": step.into}
    return {"sense": step.sense} if isinstance(step, Define | SetPos | Move) else {}
