"""Matching of target words and phrases, in any inflected form or historical spelling."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from lscd_gen.corpus.english_lemmas import find_alternative_lemma
from lscd_gen.corpus.items import Text, Token
from lscd_gen.corpus.language import fold_word, lemmatise_word
from lscd_gen.corpus.morphology.english import EnglishFormIndex
from lscd_gen.corpus.morphology.form_index import FormIndex
from lscd_gen.corpus.morphology.german import GermanFormIndex
from lscd_gen.corpus.morphology.rules import Candidate, Occurrence, reject_occurrence
from lscd_gen.corpus.morphology.russian import RussianFormIndex
from lscd_gen.corpus.morphology.spanish import SpanishFormIndex
from lscd_gen.corpus.morphology.unspaced import compile_word_pattern, is_chinese_word
from lscd_gen.corpus.targets import Target
from lscd_gen.corpus.tokens import UNSPACED_SCRIPT_PATTERN, get_word_at, mask_non_word_characters
from lscd_gen.errors import InputError

_MAX_CACHED_FORMS = 500_000
_FORM_INDEX_TYPES: dict[str, type[FormIndex]] = {
    "de": GermanFormIndex,
    "en": EnglishFormIndex,
    "es": SpanishFormIndex,
    "ru": RussianFormIndex,
}
_NEXT_WORD_PATTERN = re.compile(r" +([^ ]+)")
_PHRASE_SEPARATOR_PATTERN = re.compile(r"[^\S\n]*\n?[^\S\n]*|[-‐‑'’./&]")
# These make the preceding letters part of another word: won't, C++, F#.
_WORD_CONTINUATION_PATTERN = re.compile(r"(?<=n)['’]t\b|\+\+|(?<=\b[A-Z])#")
_LEADING_SYMBOLS_PATTERN = re.compile(r"[#@$.*+]*")
_TRAILING_SYMBOLS_PATTERN = re.compile(r"[#+*%$°]*$")


class Hit(NamedTuple):
    """An occurrence of a target, with its character offsets."""

    target: Target
    start: int
    end: int


class SearchResult(NamedTuple):
    """What a search of one text finds."""

    hits: list[Hit]
    near_misses: list[Hit]
    """Forms that were left out: near spellings, homographs rejected in context, and excluded forms."""
    token_count: int


class _Phrase(NamedTuple):
    target: Target
    remaining_words: tuple[str, ...] = ()
    """The folded words after the first."""
    leading_symbols: str = ""
    trailing_symbols: str = ""


class _PhrasesByForm(dict[str, tuple[tuple[_Phrase, Candidate], ...]]):
    """Cache of the phrases that each form can start. A form is analysed on first lookup."""

    def __init__(self, phrases: dict[str, list[_Phrase]], form_index: FormIndex) -> None:
        self._phrases, self._form_index = phrases, form_index

    def __missing__(self, form: str) -> tuple[tuple[_Phrase, Candidate], ...]:
        if len(self) > _MAX_CACHED_FORMS:
            self.clear()
        candidates = self._form_index.list_candidates(form)
        self[form] = phrases = (
            tuple((phrase, item) for item in candidates for phrase in self._phrases.get(item.key, ()))
            if candidates
            else ()
        )
        return phrases


def list_lemmas(form: str, language: str) -> list[str]:
    """Return the folded ``form``, its lemma in ``language`` and any alternative lemma, without duplicates."""
    folded, lemma = fold_word(form), fold_word(lemmatise_word(form, language))
    alternative_lemma = find_alternative_lemma(folded, lemma) if language == "en" else folded
    return list(dict.fromkeys((folded, lemma, alternative_lemma)))


class WordMatcher:
    """Finds occurrences of target words in texts.

    Args:
        targets: The words and phrases to find.
        language: The ISO 639 code that selects the dictionary and rules.
        disambiguate: False accepts every homograph, for texts that are known to contain the word.
    """

    def __init__(self, targets: Sequence[Target], language: str, disambiguate: bool = True) -> None:
        self._language, self._disambiguate = language, disambiguate
        self._tagged_targets = [target for target in targets if target.pos]
        self._phrases: dict[str, list[_Phrase]] = defaultdict(list)
        self._unspaced_patterns: list[tuple[Target, re.Pattern[str]]] = []
        words = [
            word for target in targets for spelling in target.spellings for word in _split_words(spelling)
        ]
        self._form_index = _FORM_INDEX_TYPES.get(language, FormIndex)(words, language)
        for target in targets:
            for spelling in target.spellings:
                self._add_spelling(target, spelling)
        self._phrases_by_form = _PhrasesByForm(self._phrases, self._form_index)
        self._get_lemma_phrases = lru_cache(_MAX_CACHED_FORMS)(self._list_literal_phrases)
        self._get_keys = lru_cache(_MAX_CACHED_FORMS)(self._list_keys)

    def find_hits(self, text: Text) -> tuple[list[Hit], int]:
        """Return the hits in ``text`` and its token count, as :meth:`search` finds them."""
        hits, _, token_count = self.search(text)
        return hits, token_count

    def may_start_hit(self, form: str) -> bool:
        """Return True if a hit or near miss in untagged text can start with ``form``."""
        return any(candidate.key in self._phrases for candidate in self._form_index.list_candidates(form))

    def may_start_tagged_hit(self, lemma: str, form: str = "") -> bool:
        """Return True if a hit or near miss can start at a token with ``lemma``, or else with ``form``."""
        return bool(self._list_literal_phrases(lemma or form)) or (not lemma and self.may_start_hit(form))

    def accepts_positions(self, is_tagged: bool) -> bool:
        """Return True if ``search`` of a text, tagged or not, may be limited to candidate positions."""
        return is_tagged or not (self._tagged_targets or self._unspaced_patterns)

    def search(self, text: Text, positions: Sequence[int] | None = None) -> SearchResult:
        """Return the hits and near misses in ``text``, and its token count.

        Args:
            text: The text to search.
            positions: The ascending character offsets or, in a tagged text, token indices of all the words
                that may start a hit. With them, the tokens of an untagged text are not counted.

        Raises:
            InputError: A target has a part of speech and ``text`` is untagged.
        """
        if text.tokens is not None:
            return self._build_result(
                text, self._match_tokens(text, text.tokens, positions), len(text.tokens)
            )
        if positions is not None:
            forms_at_positions = ((start, get_word_at(text.text, start)) for start in positions)
            return self._build_result(text, self._match_plain_text(text, forms_at_positions), 0)
        masked_text = f" {mask_non_word_characters(text.text)} "
        forms = masked_text.split()
        if self._tagged_targets and forms:
            target, location = self._tagged_targets[0], text.location or f"the document {text.document!r}"
            raise InputError(
                f"{target.name} specifies a part of speech, but {location} has no tags.",
                f"Search for {target.spellings[0]}: its senses separate the parts of speech.",
            )
        matches = [*self._match_plain_text(text, self._locate_candidate_forms(masked_text, forms))]
        if not self._unspaced_patterns:
            return self._build_result(text, matches, len(forms))
        # In scripts without spaces, each character counts as a token.
        token_count = len(forms) + len(UNSPACED_SCRIPT_PATTERN.findall(text.text))
        return self._build_result(text, [*matches, *self._match_unspaced_text(text)], token_count)

    def _add_spelling(self, target: Target, spelling: str) -> None:
        fold_form = self._form_index.fold_form
        first_word, *remaining_words = map(fold_form, _split_words(spelling))
        if UNSPACED_SCRIPT_PATTERN.search(spelling):
            self._unspaced_patterns.append((target, compile_word_pattern(spelling, self._language)))
        else:
            matches = _LEADING_SYMBOLS_PATTERN.match(spelling), _TRAILING_SYMBOLS_PATTERN.search(spelling)
            symbols = (match[0] if match else "" for match in matches)
            self._phrases[first_word].append(_Phrase(target, tuple(remaining_words), *symbols))
        if first_word != fold_form(spelling) or UNSPACED_SCRIPT_PATTERN.search(spelling):
            # A tagged file may have the whole phrase as one token.
            self._phrases[fold_form(spelling)].append(_Phrase(target))

    def _list_literal_phrases(self, word: str) -> list[tuple[_Phrase, Candidate]]:
        key = self._form_index.fold_form(word)
        return [(phrase, Candidate(key)) for phrase in self._phrases.get(key, ())]

    def _list_keys(self, form: str) -> list[str]:
        """Return the search words that ``form`` can be inside a phrase, which disambiguates it."""
        return [
            key
            for key, condition, suffix_pattern in self._form_index.list_candidates(form)
            if condition is not reject_occurrence and not suffix_pattern
        ]

    def _is_accepted(self, phrase: _Phrase, candidate: Candidate, occurrence: Occurrence) -> bool:
        if phrase.remaining_words or not self._disambiguate:
            return candidate.condition is not reject_occurrence
        return not candidate.condition or candidate.condition(occurrence)

    def _locate_candidate_forms(self, masked_text: str, forms: list[str]) -> Iterator[tuple[int, str]]:
        """Yield the offset and form of each candidate.

        ``masked_text`` has one leading space, so a word's preceding space is at its offset.
        """
        end = 0
        for form in filter(self._phrases_by_form.__getitem__, forms):
            start = masked_text.index(f" {form} ", end)
            end = start + len(form)
            yield start, form

    def _match_plain_text(self, text: Text, forms: Iterable[tuple[int, str]]) -> Iterator[tuple[Hit, bool]]:
        """Yield each match at the (offset, form) pairs ``forms``, and whether it is accepted."""
        masked_text = ""
        for start, form in forms:
            end = start + len(form)
            for phrase, candidate in self._phrases_by_form[form]:
                phrase_end: int | None = end
                if candidate.suffix_pattern:
                    suffix = candidate.suffix_pattern.match(text.text, end)
                    phrase_end = suffix.end() if suffix else None
                if phrase_end and phrase.remaining_words:
                    masked_text = masked_text or f" {mask_non_word_characters(text.text)} "
                    phrase_end = self._find_phrase_end(
                        text.text, masked_text, phrase_end, phrase.remaining_words
                    )
                if phrase_end and (hit := _build_hit(phrase, text.text, start, phrase_end)):
                    yield (
                        hit,
                        self._is_accepted(phrase, candidate, Occurrence(text.text, start, end, text.year)),
                    )

    def _find_phrase_end(
        self, text: str, masked_text: str, end: int, remaining_words: tuple[str, ...]
    ) -> int | None:
        for word in remaining_words:
            next_word = _NEXT_WORD_PATTERN.match(masked_text, end + 1)
            if not next_word or not _PHRASE_SEPARATOR_PATTERN.fullmatch(text, end, next_word.start(1) - 1):
                return None
            if word not in self._get_keys(next_word[1]):
                return None
            end = next_word.end() - 1
        return end

    def _match_unspaced_text(self, text: Text) -> Iterator[tuple[Hit, bool]]:
        is_segmented = self._disambiguate and self._language == "zh"
        for target, pattern in self._unspaced_patterns:
            for match in pattern.finditer(text.text):
                is_accepted = not is_segmented or is_chinese_word(Occurrence(text.text, *match.span()))
                yield Hit(target, *match.span()), is_accepted

    def _match_tokens(
        self, text: Text, tokens: Sequence[Token], positions: Sequence[int] | None
    ) -> Iterator[tuple[Hit, bool]]:
        def list_token_keys(token: Token) -> list[str]:
            form, fold_form = text.text[token.start : token.end], self._form_index.fold_form
            return [fold_form(token.lemma), fold_form(form)] if token.lemma else self._get_keys(form)

        for index, token in (
            enumerate(tokens) if positions is None else ((index, tokens[index]) for index in positions)
        ):
            if token.lemma:
                phrases = self._get_lemma_phrases(token.lemma)
            else:
                form = text.text[token.start : token.end]
                phrases = [*self._phrases_by_form[form]] or self._get_lemma_phrases(form)
            for phrase, candidate in phrases:
                target, remaining_words = phrase.target, phrase.remaining_words
                phrase_tokens = tokens[index : index + 1 + len(remaining_words)]
                if (
                    candidate.suffix_pattern
                    or len(phrase_tokens) <= len(remaining_words)
                    or (target.pos and target.pos not in (phrase_token.pos for phrase_token in phrase_tokens))
                ):
                    continue
                pairs = zip(remaining_words, phrase_tokens[1:], strict=True)
                if all(word in list_token_keys(phrase_token) for word, phrase_token in pairs) and (
                    hit := _build_hit(phrase, text.text, token.start, phrase_tokens[-1].end)
                ):
                    occurrence = Occurrence(text.text, token.start, token.end, text.year)
                    yield hit, self._is_accepted(phrase, candidate, occurrence)

    def _build_result(
        self, text: Text, matches: Iterable[tuple[Hit, bool]], token_count: int
    ) -> SearchResult:
        """Keep one match per target and offset; two spellings can match at the same offset."""
        hits: dict[tuple[str, int], Hit] = {}
        near_misses: dict[tuple[str, int], Hit] = {}
        for hit, is_accepted in matches:
            is_hit = is_accepted and not (hit.target.excluded_forms and _is_excluded(hit, text.text))
            (hits if is_hit else near_misses)[hit.target.name, hit.start] = hit
        return SearchResult(
            list(hits.values()), [hit for key, hit in near_misses.items() if key not in hits], token_count
        )


def _split_words(spelling: str) -> list[str]:
    return mask_non_word_characters(spelling).split() or [spelling]


def _build_hit(phrase: _Phrase, text: str, start: int, end: int) -> Hit | None:
    """Return the hit for the words at ``start:end`` with the symbols of ``phrase``, if ``text`` has them."""
    if not (
        text.endswith(phrase.leading_symbols, 0, start) and text.startswith(phrase.trailing_symbols, end)
    ):
        return None
    end += len(phrase.trailing_symbols)
    if _WORD_CONTINUATION_PATTERN.match(text, end):
        return None
    return Hit(phrase.target, start - len(phrase.leading_symbols), end)


def _is_excluded(hit: Hit, text: str) -> bool:
    form = " ".join(fold_word(text[hit.start : hit.end]).casefold().split())
    return any(form == fold_word(excluded_form).casefold() for excluded_form in hit.target.excluded_forms)
