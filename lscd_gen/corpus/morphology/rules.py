"""The types in which the inflection and spelling rules of a language are declared."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Literal, NamedTuple

from lscd_gen.corpus.language import fold_word


class Occurrence(NamedTuple):
    """A form at ``start:end`` in ``text``."""

    text: str
    start: int
    end: int
    year: int | None = None


type Condition = Callable[[Occurrence], bool]


class Candidate(NamedTuple):
    """A search word that a form may belong to."""

    key: str
    """The folded search word."""
    condition: Condition | None = None
    """Decides each occurrence of an ambiguous form."""
    suffix_pattern: re.Pattern[str] | None = None
    """Must follow the form, and is part of the hit."""


def reject_occurrence(_: Occurrence) -> bool:
    """Return False. This is the condition of a near spelling, which is reported but is never a hit."""
    return False


class Substitutions:
    """Regular expression substitutions, each written as ``pattern>replacement``, separated by spaces."""

    def __init__(self, rules: str = "") -> None:
        self._rules = [
            (re.compile(pattern), replacement)
            for pattern, _, replacement in (rule.rpartition(">") for rule in rules.split())
        ]

    def apply_all(self, word: str) -> str:
        """Return ``word`` after all substitutions, in order."""
        for pattern, replacement in self._rules:
            word = pattern.sub(replacement, word)
        return word

    def list_variants(self, word: str) -> list[str]:
        """Return the results of each single substitution and of each initial sequence of them on ``word``."""
        variants, cumulative_variant = [], word
        for pattern, replacement in self._rules:
            if pattern.search(cumulative_variant):
                cumulative_variant = pattern.sub(replacement, cumulative_variant)
                variants += [cumulative_variant, pattern.sub(replacement, word)]
        return [variant for variant in dict.fromkeys(variants) if variant and variant != word]


class Paradigm(NamedTuple):
    """A regular inflection class."""

    pos: Literal["noun", "verb", "adjective"]
    """Participles count as adjectives."""
    lemma_pattern: str
    """Matches a whole lemma of the class."""
    stems: str
    """Templates over the groups of ``lemma_pattern``, separated by spaces."""
    endings: str
    """Slots separated by ``+``, each with alternatives separated by spaces. ``-`` is the empty ending."""
    probe: str = ""
    """The template of a word that the dictionary has only if the lemma is in the class. Empty: no test."""
    has_alternations: bool = False
    """True if the language's stem alternations apply before these endings."""

    def list_forms(self, match: re.Match[str], stem_alternations: Substitutions) -> list[str]:
        """Return all forms of the lemma in ``match``, on each stem and its ``stem_alternations``."""
        slots = [slot.split() for slot in self.endings.split("+")]
        stems = [match.expand(template) for template in self.stems.split()]
        if self.has_alternations:
            stems += [variant for stem in stems for variant in stem_alternations.list_variants(stem)]
        return ["".join(parts).replace("-", "") for parts in product(stems, *slots)]


@dataclass(frozen=True)
class LanguageRules:
    """What the search needs to know of a language beyond its dictionary."""

    fold_case: Callable[[str], str] = fold_word
    equivalences: Substitutions = Substitutions()  # noqa: RUF009
    """Spelling differences that never distinguish two words."""
    historical_spellings: Substitutions = Substitutions()  # noqa: RUF009
    """Applied only to forms that the dictionary lacks, because they can merge two words."""
    paradigms: tuple[Paradigm, ...] = ()
    stem_alternations: Substitutions = Substitutions()  # noqa: RUF009
    """Each yields an additional stem of a paradigm."""
    clitics: Substitutions = Substitutions()  # noqa: RUF009
    """Removed from forms that the dictionary lacks."""
    participle_pattern: str = ""
    """Matches the participles that the dictionary gives as lemmas of their own inflected forms."""
    noun_cues: str = ""
    """Function words after which an ambiguous form is a noun, separated by spaces."""
    verb_cues: str = ""
    """Function words after which an ambiguous form is a verb."""

    def fold_form(self, form: str) -> str:
        """Return a comparison key for ``form`` that ignores case and equivalent spellings."""
        return self.equivalences.apply_all(self.fold_case(form))
