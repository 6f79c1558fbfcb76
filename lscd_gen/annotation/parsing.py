"""Parses generated text into substitutes and a definition."""

import re
from collections.abc import Iterable

from lscd_gen.corpus.language import fold_word, is_known_word, lemmatise_word, modernise_typography
from lscd_gen.corpus.matcher import list_lemmas
from lscd_gen.schemas.text import Usage

_WORD_PATTERN = re.compile(r"\w+")
_SEPARATOR_PATTERN = re.compile(r"[,;，、；]")
_STRIPPED_CHARACTERS = ' \t.*"“”«»:;,-–—'
_MAX_SUBSTITUTE_WORDS = 4
_CLAUSE_BOUNDARY_PATTERN = re.compile(r"[,;.，；。]| \(| (?:such as|especially|usually|typically|often)\b")
_CONJUNCTION_PATTERN = re.compile(r" (?:and|or|but|that|which|who|with)\b")
_MIN_PARTIAL_DEFINITION_WORDS = 4
# With the headword banned, a model repeats its second choice: "to deal with or deal with".
_REPETITION_PATTERN = re.compile(r"\b(\w+(?: \w+)?)(?:,? or|, and|,) (?:to )?\1\b(?![-'])")


def parse_substitutes(line: str, truncated: bool, usage: Usage, language: str) -> tuple[str, ...]:
    """Parse a comma-separated list of substitutes.

    Args:
        line: The generated text.
        truncated: True if generation reached its token limit, so the last item may be incomplete.
        usage: The usage that the substitutes are for.
        language: An ISO 639-1 code.

    Returns:
        The items that pass ``filter_substitutes``.
    """
    items = _SEPARATOR_PATTERN.split(line)
    return filter_substitutes(items[:-1] if truncated else items, usage, language)


def filter_substitutes(items: Iterable[str], usage: Usage, language: str) -> tuple[str, ...]:
    """Clean candidate substitutes.

    Args:
        items: The candidates, best first.
        usage: The usage that they are for.
        language: An ISO 639-1 code.

    Returns:
        The candidates without duplicate lemmas, non-words, long phrases or the headword.
    """
    substitutes_by_lemmas: dict[tuple[str, ...], str] = {}
    for item in items:
        substitute = " ".join(item.split()).strip(_STRIPPED_CHARACTERS)
        lemmas = _lemmatise_text(substitute, language)
        if (
            any(map(str.isalpha, substitute))
            and len(lemmas) <= _MAX_SUBSTITUTE_WORDS
            and not contains_headword(substitute, usage, language)
        ):
            substitutes_by_lemmas.setdefault(lemmas, substitute)
    return tuple(substitutes_by_lemmas.values())


def parse_definition(line: str, truncated: bool, usage: Usage, language: str) -> str:
    """Parse a generated definition.

    Args:
        line: The generated text.
        truncated: True if generation reached its token limit, so the last clause may be incomplete.
        usage: The usage that is defined.
        language: An ISO 639-1 code.

    Returns:
        The leading clauses that are complete and lack the headword; empty if there are none.
    """
    text = _REPETITION_PATTERN.sub(r"\1", " ".join(line.split()).lstrip(_STRIPPED_CHARACTERS))
    # In ascending order of preference.
    patterns = (_CONJUNCTION_PATTERN, _CLAUSE_BOUNDARY_PATTERN)
    end_offsets = [match.start() for pattern in patterns for match in pattern.finditer(text)]
    for end in reversed(end_offsets if truncated else [*end_offsets, len(text)]):
        definition = text[:end].strip(_STRIPPED_CHARACTERS)
        # Rejects a fragment such as "a small" from "a small, round fruit".
        is_complete = end == len(text) or len(definition.split()) >= _MIN_PARTIAL_DEFINITION_WORDS
        if (
            is_complete
            and any(map(str.isalpha, definition))
            and definition.count("(") == definition.count(")")
            and not contains_headword(definition, usage, language)
        ):
            return definition
    return ""


def list_word_forms(usage: Usage, language: str) -> tuple[str, ...]:
    """Return the forms of the headword of ``usage`` that a model is likely to generate in ``language``."""
    lemma, surface_form = modernise_typography(usage.headword), modernise_typography(usage.form)
    forms = {lemma, lemma.lower(), surface_form, surface_form.lower()}
    if language == "en":
        stems = (lemma, lemma[:-1], lemma + lemma[-1:])
        candidates = (stem + suffix for stem in stems for suffix in ("s", "es", "ies", "ed", "ied", "ing"))
        forms.update(
            candidate
            for candidate in candidates
            if is_known_word(candidate, language) and lemma in list_lemmas(candidate, language)
        )
    # Phrases are excluded: banning a phrase's first word would ban that word everywhere.
    return tuple(sorted(form for form in forms if form.isalpha()))


def contains_headword(text: str, usage: Usage, language: str) -> bool:
    """Return True if ``text`` contains the headword of ``usage`` in any inflection of ``language``."""
    alternative_lemmas = tuple(list_lemmas(word, language)[-1] for word in _WORD_PATTERN.findall(text))
    text_variants = (_tokenise_text(text), _lemmatise_text(text, language), alternative_lemmas)
    target_variants = filter(None, (_tokenise_text(usage.headword), _tokenise_text(usage.form)))
    return any(
        f" {' '.join(target)} " in f" {' '.join(words)} "
        for target in target_variants
        for words in text_variants
    )


def _tokenise_text(text: str) -> tuple[str, ...]:
    return tuple(_WORD_PATTERN.findall(fold_word(text)))


def _lemmatise_text(text: str, language: str) -> tuple[str, ...]:
    return tuple(fold_word(lemmatise_word(word, language)) for word in _WORD_PATTERN.findall(text))
