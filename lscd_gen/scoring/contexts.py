"""The words around a usage's target."""

from functools import lru_cache

from lscd_gen.corpus.language import fold_word, lemmatise_word
from lscd_gen.corpus.tokens import mask_non_word_characters
from lscd_gen.schemas.text import Usage

_MAX_CONTEXT_CHARACTERS = 400
_EXCERPT_CHARACTERS = 40


def lemmatise_context(usage: Usage, language: str) -> tuple[list[str], list[str]]:
    """Return the case-folded lemmas in ``language`` before and after the target of ``usage``."""
    left, right = (
        [_fold_lemma(form, language) for form in mask_non_word_characters(text).split() if not form.isdigit()]
        for text in split_context(usage)
    )
    return left, right


def split_context(usage: Usage, length: int = _MAX_CONTEXT_CHARACTERS) -> tuple[str, str]:
    """Return up to ``length`` characters to the left and to the right of the target of ``usage``."""
    return usage.context[max(0, usage.start - length) : usage.start], usage.context[usage.end :][:length]


def format_excerpt(usage: Usage) -> str:
    """Return the target of ``usage`` in brackets, with a few words on each side."""
    left, right = split_context(usage, _EXCERPT_CHARACTERS)
    if usage.start > len(left):
        left = "…" + left.split(" ", 1)[-1]
    if usage.end + len(right) < len(usage.context):
        right = right.rsplit(" ", 1)[0] + "…"
    return " ".join(f"{left}[{usage.form}]{right}".split())


@lru_cache(maxsize=100_000)
def _fold_lemma(form: str, language: str) -> str:
    return fold_word(lemmatise_word(form, language))
