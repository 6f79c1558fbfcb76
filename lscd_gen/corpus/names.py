"""Recognition of the hits that are part of a proper name, from tags, titles and capitalisation."""

import re
from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import regex

from lscd_gen.corpus.formulas import is_in_heading
from lscd_gen.corpus.items import Text
from lscd_gen.schemas.arrays import Integers, Mask

NOUN_CAPITALISING_LANGUAGES = {"de", "lb"}
MAX_CAPITALISED_WORD_SHARE = 0.2
"""Of the long words that follow a lowercase word. Above it, a text capitalises its nouns."""
MAX_CAPITALISED_NOUN_SHARE = 0.04
"""Of the words that follow a determiner. Above it, a period capitalises institutions (*the Government*)."""
_MIN_DOCUMENT_WORDS, _MIN_PERIOD_WORDS, _MIN_PERIOD_DETERMINERS = 100, 10, 200
_MAX_PERIOD_WORDS = 50_000
_STYLE_EXCERPT_LENGTH, _LONG_EXCERPT_LENGTH = 3000, 30_000
_CONTEXT_LENGTH = 60

_DETERMINERS = {
    language: set(words.split())
    for language, words in {
        "en": "the a an this that these those our your their its his her each every any such",
        "es": "el la los las un una del al este esta su sus nuestro nuestra",
        "fr": "le la les l un une du des au aux ce cette son sa notre",
        "it": "il lo la i gli le l un una del della dello al alla nostro nostra",
        "pt": "o a os as um uma do da no na ao nosso nossa",
        "nl": "de het een deze dit onze ons",
    }.items()
}
_TITLE_PATTERN = regex.compile(
    r"(?r)(?:\b(?:Mr|Mrs|Ms|Messrs|Dr|Prof|Rev|Gen|Capt|Col|Sen|Gov|Mme|Mlle|Sr|Sra|Hr|Frl)\.?"
    # After a determiner, a title is a common noun: "der Frau Blumen schenken".
    r"|(?<!\b(?i:the|a|die|de[mnrs]|\w?eine?[mnrs]?|ihre?[mnrs]?)\s)"
    r"\b(?:Miss|Sir|Lady|Lord|President|Senator|Governor|Captain|Judge|Herrn?|Frau))\s+"
)
_LEFT_CONTEXT_PATTERN = regex.compile(r"(?r)(?:(\w+)\W+)?(\w+)(\W+)")
_SENTENCE_START_PATTERN = re.compile(r"[.!?:;。¿¡•*“„«\]]|\n\s*\n|\s[\"'‘]|--|[–—]")
_NEXT_CAPITAL_PATTERN = regex.compile(r"(?:[ -]|[ ]?\n|\sof\s(?:the\s)?|\sdel?\s(?:la\s)?)\p{Lu}\p{Ll}")
_PREVIOUS_CAPITAL_PATTERN = regex.compile(r"(?r)\p{Lu}\p{Ll}+\s(?:of\s(?:the\s)?|del?\s(?:la\s)?)")
_LOWERCASE_WORD_PATTERN = regex.compile(r"\b\p{Ll}{2}")


class NameCue(IntEnum):
    """The evidence that a hit's own context gives."""

    COMMON = 0
    """Lowercase, or tagged as another part of speech."""
    UNINFORMATIVE = 1
    """In a heading or in capitals."""
    LINE_INITIAL = 2
    """At the start of a sentence or line."""
    AFTER_DETERMINER = 3
    BARE_CAPITAL = 4
    NEXT_TO_CAPITAL = 5
    TAG_OR_TITLE = 6


@dataclass(slots=True)
class _CaseCounts:
    words: int = 0
    capitalised_words: int = 0
    nouns: int = 0
    capitalised_nouns: int = 0

    def capitalises_nouns(self) -> bool:
        # Personal names also raise the first share, but seldom follow a determiner.
        return (
            self.capitalised_words > MAX_CAPITALISED_WORD_SHARE * self.words
            and self.capitalised_nouns >= 2 * MAX_CAPITALISED_WORD_SHARE * self.nouns
        )


class NameRecogniser:
    """Collects the capitalisation habits of a corpus in ``language``, and decides which hits are names."""

    def __init__(self, language: str) -> None:
        self._always_capitalises_nouns = language in NOUN_CAPITALISING_LANGUAGES
        self._determiners = _DETERMINERS.get(language, set())
        self._counts: dict[int, _CaseCounts] = defaultdict(_CaseCounts)

    def observe_text(self, text: str, period: int) -> None:
        """Count ``text`` towards the capitalisation habits of ``period``."""
        if self.needs_texts(period):
            counts = self._counts[period]
            # A period of a few long documents needs more of each to show its habits.
            is_undersampled = counts.nouns < _MIN_PERIOD_DETERMINERS
            self._count_capitals(
                text, counts, _LONG_EXCERPT_LENGTH if is_undersampled else _STYLE_EXCERPT_LENGTH
            )

    def needs_texts(self, period: int) -> bool:
        """Return whether ``observe_text`` still counts texts of ``period``."""
        return self._counts[period].words < _MAX_PERIOD_WORDS

    def get_text_style(self, text: str) -> bool | None:
        """Return whether ``text`` capitalises common nouns, or None if it is too short to show that."""
        if self._always_capitalises_nouns:
            return True
        if len(text) < _STYLE_EXCERPT_LENGTH // 3:
            return None
        counts = self._count_capitals(text, _CaseCounts())
        return counts.capitalises_nouns() if counts.words >= _MIN_DOCUMENT_WORDS else None

    def capitalises_nouns(self, period: int) -> bool:
        """Return whether the observed texts of ``period`` capitalise common nouns."""
        counts = self._counts[period]
        return self._always_capitalises_nouns or (
            counts.words >= _MIN_PERIOD_WORDS and counts.capitalises_nouns()
        )

    def get_cue(self, text: Text, start: int, end: int) -> NameCue:
        """Return the evidence that the hit at offsets ``start:end`` of ``text`` is part of a name."""
        if pos := text.get_pos_at(start):
            return NameCue.TAG_OR_TITLE if pos == "name" else NameCue.COMMON
        content, context_start = text.text, max(0, start - _CONTEXT_LENGTH)
        if not content[start].isupper():
            return NameCue.COMMON
        if _TITLE_PATTERN.match(content, context_start, start):
            return NameCue.TAG_OR_TITLE
        if (
            content[start:end].isupper()
            or not _LOWERCASE_WORD_PATTERN.search(content, context_start, end + _CONTEXT_LENGTH)
            or is_in_heading(content, start)
        ):
            return NameCue.UNINFORMATIVE
        left_context = _LEFT_CONTEXT_PATTERN.match(content, context_start, start)
        if not left_context:
            return NameCue.LINE_INITIAL
        earlier_word, previous_word, separator = left_context.groups("")
        is_after_abbreviation = len(previous_word) == 1 and previous_word.isupper() and separator == ". "
        has_next_capital = _NEXT_CAPITAL_PATTERN.match(content, end)
        is_after_determiner = previous_word.lower() in self._determiners
        # Verse capitalises the start of each line. A line that ends in a determiner is wrapped prose.
        is_verse_line = "\n" in separator and not is_after_determiner
        if not is_after_abbreviation and (
            _SENTENCE_START_PATTERN.search(separator)
            or (is_verse_line and not has_next_capital and not previous_word[0].isupper())
        ):
            return NameCue.LINE_INITIAL
        if (
            has_next_capital
            or (
                previous_word[0].isupper() and separator.strip() in ("", "-", ".") and not is_after_determiner
            )
            or _PREVIOUS_CAPITAL_PATTERN.match(content, context_start, start)
        ):
            return NameCue.NEXT_TO_CAPITAL
        if is_after_determiner or earlier_word.lower() in self._determiners:
            return NameCue.AFTER_DETERMINER
        return NameCue.BARE_CAPITAL

    def find_names(
        self, cues: Integers, periods: Integers, documents: Integers, is_case_marked: Mask
    ) -> Mask:
        """Decide which hits of one word are part of a name.

        Args:
            cues: The ``NameCue`` of each hit.
            periods: The period index of each hit.
            documents: The document ID of each hit.
            is_case_marked: For each hit, False if its text capitalises common nouns.

        Returns:
            A mask of the hits in names.
        """
        cues = np.where(
            is_case_marked | np.isin(cues, (NameCue.COMMON, NameCue.TAG_OR_TITLE)),
            cues,
            NameCue.UNINFORMATIVE,
        )
        is_standalone = np.isin(cues, (NameCue.BARE_CAPITAL, NameCue.TAG_OR_TITLE))
        is_name = cues >= NameCue.AFTER_DETERMINER
        # One decision for all periods: a sense that is kept in only some of them would seem to change.
        if (
            self._capitalises_institutions()
            and (cues == NameCue.AFTER_DETERMINER).sum() > is_standalone.sum()
        ):
            is_name = cues >= NameCue.NEXT_TO_CAPITAL
        # A sentence-initial hit follows the other hits of its document, or else those of its period.
        is_initial, is_standalone = cues == NameCue.LINE_INITIAL, is_standalone & is_name
        is_name_document = np.isin(documents, documents[is_standalone])
        is_common_document = np.isin(documents, documents[cues == NameCue.COMMON])
        medial_counts = np.bincount(periods, ~is_initial)
        is_name_period = (2 * np.bincount(periods, is_standalone) > medial_counts)[periods]
        return np.asarray(is_name | (is_initial & ~is_common_document & (is_name_document | is_name_period)))

    def _capitalises_institutions(self) -> bool:
        return any(
            counts.nouns >= _MIN_PERIOD_DETERMINERS
            and counts.capitalised_nouns > MAX_CAPITALISED_NOUN_SHARE * counts.nouns
            and not counts.capitalises_nouns()
            for counts in self._counts.values()
        )

    def _count_capitals(
        self, text: str, counts: _CaseCounts, length: int = _STYLE_EXCERPT_LENGTH
    ) -> _CaseCounts:
        """Add the middle ``length`` characters of ``text`` to ``counts``, and return them."""
        start = max(0, (len(text) - length) // 2)
        words = text[start : start + length].split()
        for previous, word, following in zip(words, words[1:], [*words[2:], " "], strict=False):
            is_capitalised = word[0].isupper()
            # A run of capitals is a name in any convention.
            is_in_run = is_capitalised and word.isalpha() and following[0].isupper()
            if len(word) > 3 and previous.isalpha() and previous.islower() and not is_in_run:
                counts.words += 1
                counts.capitalised_words += is_capitalised
                if previous in self._determiners:
                    counts.nouns += 1
                    counts.capitalised_nouns += is_capitalised
        return counts
