"""Language detection, language codes, typographic normalisation and lemmatisation."""

import logging
import re
import unicodedata
from collections.abc import Iterable
from functools import cache

import simplemma
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from lscd_gen.errors import Argument, InputError

_logger = logging.getLogger(__name__)

_ENGLISH_FUNCTION_WORDS = {"the", "and", "of", "to", "that", "with"}
"""These exceed 10% of tokens only in English."""
_ENGLISH_PRIOR = 4
"""Log-odds. Prevents a few English words from being classified as Walloon; a sentence outweighs it."""
# langcodes maps these to codes that differ from those of simplemma (hbs, tl) and py3langid (gug, kik).
_CODE_OVERRIDES = {"hbs": "hbs", "tgl": "tl", "gug": "gug", "kik": "kik"}
_DICTIONARY_CODES = {"no": ("nb", "nn"), "hr": ("hbs",), "sr": ("hbs",), "bs": ("hbs",)}
# NFKC does not normalise these: the superscript e of old umlauts, r rotunda and invisible characters.
_HISTORICAL_CHARACTERS = str.maketrans(
    {"\u0364": "\u0308", "ꝛ": "r", "\xad": None, "\u200d": None, "\u2060": None}
)


def detect_language(texts: Iterable[str]) -> str:
    """Return the ISO 639 code of the most probable language of ``texts``."""
    # Sample the middle of each text: a digitised book often starts with an English notice.
    excerpts = " ".join(text[max(0, len(text) // 2 - 500) :][:1000] for text in texts)
    words = excerpts.split()
    if sum(word in _ENGLISH_FUNCTION_WORDS for word in words) > 5 + len(words) / 10:
        return "en"
    # Loading its model takes longer than searching a small corpus.
    import py3langid

    scores: dict[str, float] = dict(py3langid.rank(excerpts))
    scores["en"] += _ENGLISH_PRIOR
    return max(scores, key=scores.__getitem__)


def parse_language_code(language: str) -> str:
    """Normalise a language code.

    Args:
        language: An ISO 639-1, 639-2 or 639-3 code, optionally with subtags (``de``, ``ger``, ``en-GB``).

    Returns:
        The primary language subtag, with two letters if the language has such a code.

    Raises:
        InputError: ``language`` is malformed.
    """
    match = re.fullmatch(r"([a-z]{2,3})(?:[-_]\w+)*", language.strip().lower())
    if not match:
        raise InputError(
            t"{Argument('language')} must be an ISO 639 code such as en, deu or en-GB, not {language!r}."
        )
    code = match[1]
    # Two-letter codes are not normalised: langcodes would replace tl, which has a dictionary, with fil.
    if len(code) == 2 or code in _CODE_OVERRIDES:
        return _CODE_OVERRIDES.get(code, code)
    # Deferred because the import loads large tables.
    import langcodes

    return langcodes.Language.get(code).language or code


def resolve_language(language: str | None, texts: Iterable[str]) -> str:
    """Return the parsed code of ``language``, or the detected language of ``texts`` if it is None."""
    code = parse_language_code(language) if language else detect_language(texts)
    _logger.info("Language: %s (%s)", code, "specified" if language else "detected")
    return code


def modernise_typography(word: str) -> str:
    """Return ``word`` with long s, ligatures, soft hyphens and combining accents normalised."""
    return word if word.isascii() else unicodedata.normalize("NFKC", word.translate(_HISTORICAL_CHARACTERS))


def fold_word(word: str) -> str:
    """Return a comparison key for ``word`` that ignores typography and case."""
    return modernise_typography(word).lower().replace("æ", "ae").replace("œ", "oe").replace("i\u0307", "i")


def lemmatise_word(word: str, language: str) -> str:
    """Return the lemma of ``word``, or ``word`` itself if ``language`` has no dictionary."""
    word, dictionaries = modernise_typography(word), _get_dictionary_codes(language)
    return simplemma.lemmatize(word, dictionaries) if word and dictionaries else word


def is_known_word(word: str, language: str) -> bool:
    """Return True if ``word`` is in the dictionary of ``language``."""
    word, dictionaries = modernise_typography(word), _get_dictionary_codes(language)
    return bool(word and dictionaries) and simplemma.is_known(word, dictionaries)


@cache
def _get_dictionary_codes(language: str) -> tuple[str, ...]:
    return tuple(code for code in _DICTIONARY_CODES.get(language, (language,)) if code in SUPPORTED_LANGUAGES)
