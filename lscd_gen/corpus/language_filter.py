"""Detection of a corpus's majority language, and of the texts that are in another language."""

from collections.abc import Iterable
from functools import cache, lru_cache

import stopwordsiso

from lscd_gen.corpus.language import detect_language, is_known_word
from lscd_gen.corpus.passages import split_words

FOREIGN_REASON = "in another language"
MIN_WORD_COUNT = 5
"""Shorter texts are always kept."""
MIN_STOP_WORD_SHARE = 0.15
"""Of a text's words. Running text has about twice this share of stop words with three or more letters."""
MAX_UNKNOWN_WORD_SHARE = 0.3
MIN_LOG_ODDS = 15
"""The identifier's required margin for another language over the corpus's."""
_EXCERPT_LENGTH = 400
_MAX_EXCERPTS = 256
# Old or regional spelling of one of these is often identified as another.
_RELATED_LANGUAGES = [
    set(group.split())
    for group in (
        "en sco pcm",
        "da no nb nn sv is fo",
        "de lb gsw nds",
        "nl af fy li nds",
        "es gl pt ca an ast ext oc lad",
        "fr oc wa ht",
        "it co vec lij",
        "hr sr bs hbs sl",
        "cs sk",
        "ru uk be bg mk",
        "id ms",
        "hi mr ne",
        "ar arz ary",
        "zh ja yue wuu",
    )
]


def is_foreign_text(text: str, language: str) -> bool:
    """Return whether ``text`` is clearly not in ``language``. A long text is judged by three excerpts."""
    if len(text) <= _EXCERPT_LENGTH:
        return is_foreign_passage(split_words(text), language)
    return all(
        is_foreign_passage(split_words(_get_excerpt(text, position)), language)
        for position in (0.5, 0.1, 0.9)
    )


def is_foreign_passage(words: list[str], language: str) -> bool:
    """Return whether the case-folded ``words`` are clearly not in ``language``. The cheap tests run first."""
    stop_words = get_stop_words(language)
    if len(words) < MIN_WORD_COUNT or not stop_words:
        return False
    if sum(map(_get_long_stop_words(language).__contains__, words)) >= MIN_STOP_WORD_SHARE * len(words):
        return False
    unknown_count = sum(_is_unknown_word(word, language) for word in words)
    if unknown_count <= MAX_UNKNOWN_WORD_SHARE * len(words):
        return False
    # Loading its model takes longer than searching a small corpus.
    import py3langid

    scores: dict[str, float] = dict(py3langid.rank(" ".join(words)))
    best_language = max(scores, key=scores.__getitem__)
    if language not in scores or any({language, best_language} <= group for group in _RELATED_LANGUAGES):
        return False
    # OCR noise and lists of names get an arbitrary language, but lack its stop words.
    foreign_count = len((get_stop_words(best_language) - stop_words).intersection(words))
    return (
        foreign_count >= max(1, len(words) // 15) and scores[best_language] - scores[language] >= MIN_LOG_ODDS
    )


def select_majority_excerpts(texts: Iterable[str]) -> list[str]:
    """Return excerpts, spread evenly over ``texts``, in the language that has the most characters."""
    sample: list[tuple[str, int]] = []
    stride = 1
    for index, text in enumerate(texts):
        if index % stride == 0:
            sample.append((_get_excerpt(text, 0.5), len(text)))
            if len(sample) == _MAX_EXCERPTS:
                sample, stride = sample[::2], 2 * stride
    language = detect_language(excerpt for excerpt, _ in sample)
    matching: list[tuple[str, int]] = []
    foreign: list[tuple[str, int]] = []
    for excerpt, length in sample:
        (foreign if is_foreign_text(excerpt, language) else matching).append((excerpt, length))
    majority = max(matching, foreign, key=lambda group: sum(length for _, length in group))
    return [excerpt for excerpt, _ in majority]


@cache
def get_stop_words(language: str) -> frozenset[str]:
    """Return the Stopwords ISO list of ``language``, which is empty if there is none."""
    return frozenset(stopwordsiso.stopwords({"nb": "no", "nn": "no"}.get(language, language)))


@cache
def _get_long_stop_words(language: str) -> frozenset[str]:
    """Return the stop words of ``language`` with over two letters, which other languages seldom share."""
    return frozenset(word for word in get_stop_words(language) if len(word) > 2)


@lru_cache(maxsize=100_000)
def _is_unknown_word(word: str, language: str) -> bool:
    return not (word.isdigit() or word in get_stop_words(language) or is_known_word(word, language))


def _get_excerpt(text: str, position: float) -> str:
    start = int(position * max(0, len(text) - _EXCERPT_LENGTH))
    return text[start : start + _EXCERPT_LENGTH]
