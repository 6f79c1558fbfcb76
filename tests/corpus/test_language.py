import logging
import subprocess
import sys

import pytest
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from lscd_gen.corpus import collect_usages, lemmatise_word
from lscd_gen.corpus.language import parse_language_code
from lscd_gen.schemas.text import Document


def test_lemmatise_word_falls_back_to_the_form():
    assert [
        lemmatise_word(*pair) for pair in [("mice", "en"), ("mice", "xx"), ("", "en"), ("biler", "no")]
    ] == [
        "mouse",
        "mice",
        "",
        "bil",
    ]


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("deu", "de"),
        ("ger", "de"),
        ("en-GB", "en"),
        (" EN_us ", "en"),
        ("nor", "no"),
        ("nob", "nb"),
        ("hrv", "hr"),
        ("tgl", "tl"),
        ("zh-Hant", "zh"),
    ],
)
def test_language_code_is_normalised(language, expected):
    assert parse_language_code(language) == expected


def test_dictionary_codes_and_their_aliases_are_unchanged():
    codes = [*SUPPORTED_LANGUAGES, "no", "hr", "sr", "bs", "xx", "und"]
    assert list(map(parse_language_code, codes)) == codes


@pytest.mark.slow
def test_detectable_codes_are_unchanged():
    import py3langid

    codes = [code for code, _ in py3langid.rank("a")]
    assert list(map(parse_language_code, codes)) == codes


@pytest.mark.slow
def test_two_letter_code_does_not_import_langcodes():
    script = (
        "import sys; from lscd_gen.corpus.language import parse_language_code; "
        "parse_language_code('en'); print('langcodes' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True, timeout=120) == "False\n"


@pytest.mark.parametrize(("language", "expected"), [("eng", "en (specified)"), (None, "en (detected)")])
def test_language_is_logged(caplog, language, expected):
    document = Document(id="d", year=1850, text="the root of the plant and the leaf " * 5)
    with caplog.at_level(logging.INFO, "lscd_gen"):
        collect_usages([document], "plant", language=language)
    assert caplog.messages == [f"Language: {expected}"]
