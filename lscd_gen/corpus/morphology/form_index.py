"""Mapping of word forms to the search words that they may belong to."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import get_close_matches

from lscd_gen.corpus.language import is_known_word, lemmatise_word, modernise_typography
from lscd_gen.corpus.morphology.languages import get_language_rules
from lscd_gen.corpus.morphology.rules import Candidate, Condition, Occurrence, reject_occurrence

MAX_FORM_LENGTH = 64
"""Longer forms match only literally."""
_MIN_NEAR_SPELLING_RATIO = 0.8
_PREVIOUS_WORD_PATTERN = re.compile(r"(\w+)(?:\s+|['’])$")


def get_previous_word(occurrence: Occurrence) -> str:
    """Return the lower-case word before ``occurrence``, or an empty string after punctuation."""
    match = _PREVIOUS_WORD_PATTERN.search(occurrence.text, max(0, occurrence.start - 24), occurrence.start)
    return match[1].lower() if match else ""


class FormIndex:
    """Analyses forms with a dictionary, regular paradigms and spelling rules.

    Subclasses add what a language's rules cannot declare.

    Args:
        words: The search words, each one token.
        language: An ISO 639 code.
    """

    def __init__(self, words: Iterable[str], language: str) -> None:
        self._language, self._rules = language, get_language_rules(language)
        self.fold_form = self._rules.fold_form
        self._keys: set[str] = set()
        # Both map a generated form to its search words, each with the part of speech of the paradigm.
        self._generated_forms: dict[str, dict[str, str]] = defaultdict(dict)
        self._historical_forms: dict[str, dict[str, str]] = defaultdict(dict)
        self._keys_by_prefix: dict[str, list[str]] = defaultdict(list)
        for word in dict.fromkeys(words):
            self._add_word(modernise_typography(word))
        self._prefix_pattern = re.compile("|".join({re.escape(key[:3]) for key in self._keys}))

    def list_candidates(self, form: str) -> list[Candidate]:
        """Return the search words that ``form`` may belong to or is a near spelling of, each once."""
        folded_form = self.fold_form(form)
        if len(form) > MAX_FORM_LENGTH or not folded_form:
            return [Candidate(folded_form)] if folded_form in self._keys else []
        candidates: dict[str, Candidate] = {}
        for candidate in self._iter_candidates(form, folded_form):
            candidates.setdefault(candidate.key, candidate)
        return list(candidates.values())

    def _add_word(self, word: str) -> None:
        key = self.fold_form(word)
        self._keys.add(key)
        if len(word) > MAX_FORM_LENGTH:
            return
        self._keys_by_prefix[key[:3]].append(key)
        for form, pos in [*dict(self._iter_generated_forms(word)).items(), (word, "")]:
            folded_form = self.fold_form(form)
            self._generated_forms[folded_form][key] = pos
            self._historical_forms[self._rules.historical_spellings.apply_all(folded_form)][key] = pos

    def _iter_generated_forms(self, word: str) -> Iterator[tuple[str, str]]:
        """Yield each regular form of ``word`` with its part of speech. Some of them do not exist."""
        lemma = self._normalise_lemma(word)
        for paradigm in self._rules.paradigms:
            if match := re.fullmatch(paradigm.lemma_pattern, lemma):
                probe = match.expand(paradigm.probe)
                if not probe or self._is_known_form(probe) or not self._is_known_form(lemma):
                    for form in paradigm.list_forms(match, self._rules.stem_alternations):
                        yield form, paradigm.pos

    def _normalise_lemma(self, word: str) -> str:
        return self.fold_form(word)

    def _is_known_form(self, form: str) -> bool:
        return is_known_word(form, self._language)

    def _list_lemmas(self, form: str) -> list[str]:
        lemma, pattern = lemmatise_word(form, self._language), self._rules.participle_pattern
        return [lemma, lemmatise_word(lemma, self._language)] if re.fullmatch(pattern, lemma) else [lemma]

    def _iter_dictionary_candidates(self, form: str) -> Iterator[Candidate]:
        return (Candidate(key) for key in map(self.fold_form, self._list_lemmas(form)) if key in self._keys)

    def _iter_candidates(self, form: str, folded_form: str) -> Iterator[Candidate]:
        """Yield candidates, the most reliable first."""
        if folded_form in self._keys:
            yield Candidate(folded_form)
        if not self._is_known_form(form):
            yield from self._iter_unknown_form_candidates(form, folded_form)
            return
        yield from self._iter_dictionary_candidates(form)
        if folded_form in self._generated_forms:
            for key, pos in self._generated_forms[folded_form].items():
                yield Candidate(key, self._get_homograph_condition(form, key, pos))

    def _iter_unknown_form_candidates(self, form: str, folded_form: str) -> Iterator[Candidate]:
        # Lemmatising an unknown form is slow and only strips affixes, so test the prefix first.
        if self._prefix_pattern.search(folded_form):
            yield from self._iter_dictionary_candidates(form)
        spellings, clitics = self._rules.historical_spellings, self._rules.clitics
        lower_form = self._rules.fold_case(form)
        hosts = [folded_form, *clitics.list_variants(folded_form)]
        for host in hosts:
            yield from map(Candidate, self._generated_forms.get(host, ()))
        for host in dict.fromkeys([lower_form, *clitics.list_variants(lower_form), *hosts]):
            if self._is_known_form(host):
                yield from self._iter_dictionary_candidates(host)
        condition = self._get_respelling_condition(form)
        variants = spellings.list_variants(lower_form)
        for variant in filter(self._is_known_form, variants):
            for candidate in self._iter_dictionary_candidates(variant):
                yield Candidate(candidate.key, condition or candidate.condition)
        normalised_form = spellings.apply_all(folded_form) if variants else folded_form
        for host in (normalised_form, *clitics.list_variants(normalised_form)):
            yield from (Candidate(key, condition) for key in self._historical_forms.get(host, ()))
        if similar_keys := self._keys_by_prefix.get(folded_form[:3]):
            for key in get_close_matches(folded_form, similar_keys, cutoff=_MIN_NEAR_SPELLING_RATIO):
                yield Candidate(key, reject_occurrence)

    def _get_respelling_condition(self, form: str) -> Condition | None:
        """Return the condition under which the unknown ``form`` is a historical spelling."""
        return None

    def _get_homograph_condition(self, form: str, key: str, pos: str) -> Condition | None:
        """Return the condition under which ``form`` belongs to ``key``, though the dictionary disagrees."""
        is_headword = self.fold_form(lemmatise_word(form, self._language)) == self.fold_form(form)
        # Finite forms coincide with frequent nouns and prepositions, so they need positive evidence.
        if pos == "verb" and (verb_cues := self._rules.verb_cues.split()):
            return lambda occurrence: get_previous_word(occurrence) in verb_cues
        cues = (self._rules.verb_cues if pos == "noun" else self._rules.noun_cues).split()
        if pos == "noun" and is_headword:
            return reject_occurrence
        return lambda occurrence: get_previous_word(occurrence) not in cues
