"""Russian forms, from the paradigms and form frequencies of pymorphy3."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from lscd_gen.corpus.morphology.form_index import FormIndex, get_previous_word
from lscd_gen.corpus.morphology.rules import Candidate, Condition, Occurrence, reject_occurrence

_MIN_LEMMA_PROBABILITY = 0.1


@cache
def _load_analyser() -> Any:
    import pymorphy3

    return pymorphy3.MorphAnalyzer()


class RussianFormIndex(FormIndex):
    """Generates whole paradigms, and accepts a rare noun reading of a form only after a preposition."""

    def _iter_generated_forms(self, word: str) -> Iterator[tuple[str, str]]:
        key = self.fold_form(word)
        for analysis in _load_analyser().parse(key):
            if self.fold_form(analysis.normal_form) == key:
                pos = "noun" if analysis.tag.POS == "NOUN" else "other"
                yield from ((form.word, pos) for form in analysis.lexeme)

    def _is_known_form(self, form: str) -> bool:
        return self.fold_form(form) in self._generated_forms or super()._is_known_form(form)

    def _iter_dictionary_candidates(self, form: str) -> Iterator[Candidate]:
        for key, pos in self._generated_forms.get(self.fold_form(form), {}).items():
            yield Candidate(key, self._get_homograph_condition(form, key, pos))
        yield from super()._iter_dictionary_candidates(form)

    def _get_homograph_condition(self, form: str, key: str, pos: str) -> Condition | None:
        analyses = _load_analyser().parse(self.fold_form(form))
        own_analyses = [analysis for analysis in analyses if self.fold_form(analysis.normal_form) == key]
        if not own_analyses or sum(analysis.score for analysis in own_analyses) >= _MIN_LEMMA_PROBABILITY:
            return None
        return (
            self._follows_preposition
            if pos == "noun" and analyses[0].tag.POS != "NOUN"
            else reject_occurrence
        )

    def _follows_preposition(self, occurrence: Occurrence) -> bool:
        return self.fold_form(get_previous_word(occurrence)) in self._rules.noun_cues.split()
