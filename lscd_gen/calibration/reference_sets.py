"""Loads the small, model-labelled sets of usages and senses that are bundled with the package."""

from collections import defaultdict
from dataclasses import dataclass
from importlib.resources import files

from lscd_gen.schemas.text import Usage

_SET_DIRECTORY = files(__package__) / "sets"
_LANGUAGE_ALIASES = {"nb": "no", "nn": "no"}


@dataclass(frozen=True)
class SenseSet:
    """Usages of several words, with a sense label for each usage."""

    usages: list[Usage]
    senses: list[str]

    def group_rows_by_word(self) -> list[list[int]]:
        """Return the indices of each word's usages."""
        rows_by_word = defaultdict(list)
        for row, usage in enumerate(self.usages):
            rows_by_word[usage.word].append(row)
        return list(rows_by_word.values())


def load_bundled_set(language: str) -> SenseSet | None:
    """Return the bundled set for ``language``, an ISO 639-1 code, or None if there is none."""
    path = _SET_DIRECTORY / f"{_LANGUAGE_ALIASES.get(language, language)}.tsv"
    if not path.is_file():
        return None
    usages, senses = [], []
    for index, line in enumerate(path.read_text("utf-8").splitlines()[1:]):
        word, sense, marked_text = line.split("\t")
        before, form, after = marked_text.split("*")
        start, end = len(before), len(before + form)
        usages.append(Usage(id=str(index), word=word, context=before + form + after, start=start, end=end))
        senses.append(sense)
    return SenseSet(usages, senses)
