"""Alternative lemmas for English forms, where simplemma's single lemma is ambiguous or wrong."""

import re

from lscd_gen.corpus.language import is_known_word, lemmatise_word

IRREGULAR_LEMMAS = {
    "bore": "bear", "born": "bear", "bent": "bend", "bound": "bind", "bit": "bite", "broke": "break",
    "dove": "dive", "drunk": "drink", "felt": "feel", "gone": "go", "ground": "grind", "left": "leave",
    "rung": "ring", "rose": "rise", "shook": "shake", "shot": "shoot", "slew": "slay", "smelt": "smell",
    "spelt": "spell", "swore": "swear", "thought": "think", "trod": "tread", "won": "win", "wound": "wind",
    "lives": "life", "leaves": "leaf", "halves": "half", "shelves": "shelf", "calves": "calf",
    "wives": "wife", "thieves": "thief", "loaves": "loaf", "bases": "basis", "axes": "axis",
    "data": "datum", "worse": "bad", "means": "mean", "remains": "remain", "sales": "sale", "thanks": "thank",
}  # fmt: skip
_NOT_PARTICIPLES = {"during", "earring", "evening", "herring", "inning", "morning", "pudding", "shilling"}
_INFLECTION_PATTERN = re.compile(r"(?=[a-z]*[aeiouy][a-z]*(?:ing|ed|es)$)([a-z]{3,30})(ing|ed|es)")
# A short stem doubles its last letter (pinning), so an undoubled one has dropped an e (mining).
_SHORT_STEM_PATTERN = re.compile(r"[^aeiou]*[aeiou][^aeiouwxy]")
# simplemma returns archaic lemmas such as playe, thinke and fixe.
_ARCHAIC_E_PATTERN = re.compile(r"(?:[aeiou][wxy]|[lnrcs][kdpmn]|ss|[cs]h|[aeo][aeiou][dklmnprt])e$")


def find_alternative_lemma(form: str, lemma: str) -> str:
    """Return a lemma of the lower-case ``form`` other than ``lemma``, or ``form`` if there is none."""
    inflected = _INFLECTION_PATTERN.fullmatch(form)
    if form in IRREGULAR_LEMMAS or form in _NOT_PARTICIPLES or not inflected:
        return IRREGULAR_LEMMAS.get(form, form)
    stem, suffix = inflected.groups()
    if lemma == form and suffix == "ing":
        return _lemmatise_participle_stem(stem)
    if stem[-1] == stem[-2] != "s" and lemma.startswith(stem) and len(lemma) > 4:
        return stem[:-1]
    if lemma == f"{stem}e" and has_archaic_e(lemma):
        return stem
    if suffix == "es":
        return f"{stem[:-1]}y" if stem[-1] == "i" and lemma != form else form
    # If simplemma is wrong for one participle, it is usually correct for the other.
    participle_lemma = lemmatise_word(stem + ("ed" if suffix == "ing" else "ing"), "en")
    return participle_lemma if participle_lemma in (stem, f"{stem}e", stem[:-1]) else form


def has_archaic_e(word: str) -> bool:
    """Return True if ``word`` ends in an e that modern spelling rarely has after those letters."""
    return bool(_ARCHAIC_E_PATTERN.search(word))


def _lemmatise_participle_stem(stem: str) -> str:
    if _SHORT_STEM_PATTERN.fullmatch(stem) or stem[-1] in "cv" or (stem[-1] == "s" and stem[-2] != "s"):
        return f"{stem}e"
    if stem[-1] == stem[-2] and stem[-1] not in "flsz" and len(stem) > 3:
        return stem[:-1]
    return stem if is_known_word(stem, "en") else f"{stem}e"
