"""English forms: homographs of inflected verbs (ground, saw), and elided endings (lov'd)."""

import json
import re
from collections.abc import Iterator
from functools import cache, cached_property, partial
from importlib.resources import files
from typing import TypedDict

from lscd_gen.corpus.english_lemmas import find_alternative_lemma, has_archaic_e
from lscd_gen.corpus.language import fold_word, lemmatise_word
from lscd_gen.corpus.morphology.form_index import FormIndex, get_previous_word
from lscd_gen.corpus.morphology.rules import Candidate, Condition, Occurrence, reject_occurrence

_STANDARD_SPELLING_YEAR = 1750
_LITERAL_MATCH_MARGIN = 2.0
"""Log-odds. A form that is spelled like the search word is rejected only on strong contextual evidence."""
_MAX_IRREGULAR_LENGTH = 7
_INTERCHANGEABLE_LETTERS = str.maketrans("vwjy", "uuii")
_ARTICLES = {"a", "an", "the"}
_TOKEN_PATTERN = re.compile(r"\w+|[^\w\s]")
_ELIDED_ENDING_PATTERN = re.compile(r"['’](?:d|dst|st)\b", re.IGNORECASE)


class _VerbModel(TypedDict):
    weights: dict[str, float]
    homographs: dict[str, tuple[str, str, float]]
    """The verb lemma, the other lemma and the prior log-odds of the verb, by form."""


@cache
def _load_verb_model() -> _VerbModel:
    model: _VerbModel = json.loads(files(__package__).joinpath("english_verbs.json").read_bytes())
    return model


def list_context_features(occurrence: Occurrence) -> list[str]:
    """Return the features from which the model predicts whether ``occurrence`` is an inflected verb."""
    text, start, end, _ = occurrence
    *_, second_previous, previous = [
        ".",
        ".",
        *_TOKEN_PATTERN.findall(text[max(0, start - 50) : start].lower()),
    ]
    following, *_ = [*_TOKEN_PATTERN.findall(text[end : end + 30].lower()), "."]
    features = [f"-2 {second_previous}", f"-1 {previous}", f"+1 {following}"]
    features += [f"-1 *{previous[-length:]}" for length in (1, 2) if len(previous) > 3]
    if text[start:end].istitle() and previous.isalpha():
        features.append("capitalised")
    return features


def _has_reading(is_verb: bool, bias: float, occurrence: Occurrence) -> bool:
    # The prior of a frequent verb would outweigh even an article.
    if get_previous_word(occurrence) in _ARTICLES:
        return not is_verb
    weights = _load_verb_model()["weights"]
    log_odds = bias + sum(weights.get(feature, 0) for feature in list_context_features(occurrence))
    return (log_odds > 0) == is_verb


def _is_early_modern(occurrence: Occurrence) -> bool:
    return occurrence.year is not None and occurrence.year < _STANDARD_SPELLING_YEAR


def _get_prefix(word: str) -> str:
    return word.replace("vv", "w")[:2].translate(_INTERCHANGEABLE_LETTERS)


class EnglishFormIndex(FormIndex):
    """Decides homographs with a logistic model of the adjacent words."""

    @cached_property
    def _prefixes(self) -> set[str]:
        return set(map(_get_prefix, self._keys))

    @cached_property
    def _initials(self) -> set[str]:
        return {prefix[:1] for prefix in self._prefixes}

    def _may_be_irregular(self, form: str) -> bool:
        if self._is_known_form(form):
            return not self._keys.isdisjoint(self._list_lemmas(form))
        return _get_prefix(form.lower())[:1] in self._initials

    def _list_lemmas(self, form: str) -> list[str]:
        lemma = fold_word(lemmatise_word(form, "en"))
        return [lemma, find_alternative_lemma(fold_word(form), lemma)]

    def _iter_candidates(self, form: str, folded_form: str) -> Iterator[Candidate]:
        if homograph := _load_verb_model()["homographs"].get(folded_form):
            verb, other_lemma, bias = homograph
            if verb in self._keys:
                yield Candidate(verb, partial(_has_reading, True, bias))
            if other_lemma in self._keys:
                if other_lemma == folded_form:
                    bias = min(bias, 0) - _LITERAL_MATCH_MARGIN
                yield Candidate(other_lemma, partial(_has_reading, False, bias))
        yield from super()._iter_candidates(form, folded_form)
        if folded_form[-1] == "e" and folded_form[:-1] in self._keys and has_archaic_e(folded_form):
            yield Candidate(folded_form[:-1], _is_early_modern)

    def list_candidates(self, form: str) -> list[Candidate]:
        """Return the candidates of ``form``, including those of a stem before an elided ending."""
        stem = form.lower()
        # Most forms are rejected here. Those that start unlike their lemma are short (went, taught).
        if (
            _get_prefix(stem) not in self._prefixes
            and stem.isascii()
            and (len(stem) > _MAX_IRREGULAR_LENGTH or not self._may_be_irregular(form))
        ):
            return []
        candidates = super().list_candidates(form)
        if len(stem) > 2 and stem not in self._keys:
            for key in (f"{stem}e", stem[:-1] if stem[-1] == stem[-2] else ""):
                if key in self._keys:
                    candidates.append(Candidate(key, None, _ELIDED_ENDING_PATTERN))
        return candidates

    def _get_respelling_condition(self, form: str) -> Condition | None:
        # In later texts, a capitalised old spelling is a surname (Greene, Wolfe).
        return None if form.islower() else _is_early_modern

    def _get_homograph_condition(self, form: str, key: str, pos: str) -> Condition | None:
        if form.lower().endswith("eth") and len(key) > 2 and key in self._list_lemmas(f"{form[:-3]}ing"):
            return None
        return reject_occurrence
