"""German forms: separable verbs, and the capitalisation of nouns."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial

from lscd_gen.corpus.language import fold_word, lemmatise_word
from lscd_gen.corpus.morphology.form_index import FormIndex, get_previous_word
from lscd_gen.corpus.morphology.rules import Candidate, Condition, Occurrence, reject_occurrence

_PARTICLES = (
    "(?:her|hin|vor|dar)(?:ab|an|auf|aus|bei|ein|über|um|unter|vor|weg|zu)|zusammen|zurück|zurecht|entgegen|"
    "gegenüber|auseinander|aufrecht|wieder|weiter|nieder|empor|statt|durch|unter|über|dabei|davon|dazu|fest|fort|"
    "frei|heim|hoch|nach|teil|wahr|auf|aus|bei|dar|ein|her|hin|los|mit|vor|weg|ab|an|um|zu"
)
_PARTICLE_VERB_PATTERN = re.compile(rf"({_PARTICLES})(\w{{2,}}n)")
# A separated particle ends the clause of its verb, or follows an embedded clause alone.
_CLAUSE_PATTERN = re.compile(
    r"(?:(?!\b(?:und|oder)\b)[^.,;:!?]){0,200}(?:,[^.,;:!?]{1,200},\s*\w+(?=[.;:!?]))?"
)
_LAST_WORD_PATTERN = re.compile(r"(?<![\w-])(\w+)[\s\"'“”«»)]*$")


def _find_separated_particle(occurrence: Occurrence) -> str:
    clause = _CLAUSE_PATTERN.match(occurrence.text, occurrence.end)
    last_word = _LAST_WORD_PATTERN.search(clause[0]) if clause else None
    word = fold_word(last_word[1]) if last_word and last_word[1].islower() else ""
    return word if re.fullmatch(_PARTICLES, word) and not _is_noun(occurrence) else ""


def _is_noun(occurrence: Occurrence) -> bool:
    return occurrence.text[occurrence.start : occurrence.end].istitle() and bool(
        get_previous_word(occurrence)
    )


def _is_not_noun(occurrence: Occurrence) -> bool:
    return not _is_noun(occurrence)


def _has_particle(particle: str, occurrence: Occurrence) -> bool:
    return _find_separated_particle(occurrence) == particle


class GermanFormIndex(FormIndex):
    """Assigns a verb with a separated particle (nahm ... an) to the particle verb, not to its base verb."""

    def __init__(self, words: Iterable[str], language: str) -> None:
        words = list(words)
        self._particles_by_base: dict[str, list[str]] = defaultdict(list)
        super().__init__(words, language)
        self._verb_keys = {self.fold_form(word) for word in words if word.islower() and word.endswith("n")}
        # Swiss and antiqua printing have ss for every ß.
        self._keys_by_ss_spelling = {key.replace("ß", "ss"): key for key in self._keys if "ß" in key}
        for key in self._verb_keys:
            if (match := _PARTICLE_VERB_PATTERN.fullmatch(key)) and self._is_known_form(match[2]):
                self._particles_by_base[match[2]].append(match[1])
        particles = {particle for values in self._particles_by_base.values() for particle in values}
        self._particles = tuple(sorted(particles))
        self._base_index = GermanFormIndex(self._particles_by_base, language) if particles else None

    def _normalise_lemma(self, word: str) -> str:
        return word

    def _list_lemmas(self, form: str) -> list[str]:
        lemma = lemmatise_word(form, "de")
        # The dictionary files some participles under an arbitrary particle verb.
        match = _PARTICLE_VERB_PATTERN.fullmatch(lemma) if form[:2].lower() == "ge" else None
        key = self.fold_form(match[2] if match else lemma)
        return [self._keys_by_ss_spelling.get(key, key)]

    def _iter_candidates(self, form: str, folded_form: str) -> Iterator[Candidate]:
        for candidate in super()._iter_candidates(form, folded_form):
            if candidate.key in self._verb_keys and candidate.condition is not reject_occurrence:
                candidate = Candidate(candidate.key, partial(self._is_base_verb, candidate))
            yield candidate
        if not form.islower() and self._is_known_form(form) and (form.isupper() or self._lacks_noun(form)):
            yield from self._iter_unknown_form_candidates(form, folded_form)
        yield from self._iter_particle_verb_candidates(form, folded_form)

    def _iter_particle_verb_candidates(self, form: str, folded_form: str) -> Iterator[Candidate]:
        for base in self._list_base_verbs(form):
            if base[:2] == "ge" or folded_form[:2] != "ge" or folded_form[:3] == base[:3]:
                for particle in self._particles_by_base[base]:
                    yield Candidate(particle + base, partial(_has_particle, particle))
        for particle in filter(folded_form.startswith, self._particles):
            remainder = folded_form.removeprefix(particle)
            for base in self._list_base_verbs(remainder) + self._list_base_verbs(
                remainder.removeprefix("zu")
            ):
                if particle in self._particles_by_base[base]:
                    yield Candidate(particle + base, _is_not_noun)

    def _list_base_verbs(self, form: str) -> list[str]:
        candidates = self._base_index.list_candidates(form) if self._base_index else []
        return [candidate.key for candidate in candidates if candidate.condition is not reject_occurrence]

    def _is_base_verb(self, candidate: Candidate, occurrence: Occurrence) -> bool:
        particle = _find_separated_particle(occurrence)
        if particle and self._is_known_form(particle + candidate.key):
            return False
        return not candidate.condition or candidate.condition(occurrence)

    def _lacks_noun(self, form: str) -> bool:
        return lemmatise_word(form, "de").islower()

    def _get_homograph_condition(self, form: str, key: str, pos: str) -> Condition | None:
        if pos != "noun":
            return _is_not_noun
        return _is_noun if self._lacks_noun(form) else reject_occurrence
