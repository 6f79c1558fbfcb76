import pytest
from hypothesis import given
from hypothesis import strategies as st

from lscd_gen.annotation.parsing import (
    contains_headword,
    list_word_forms,
    parse_definition,
    parse_substitutes,
)
from lscd_gen.schemas.text import Usage

USAGE = Usage(id="1", word="mill", context="The mills stood idle.", start=4, end=9)
LINES = st.lists(st.sampled_from(["mill", "Mills", "factory", ",", " ", "(", ")", "and"]) | st.text()).map(
    " ".join
)


@pytest.mark.parametrize(
    ("line", "truncated", "expected"),
    [
        (" factory, works, plant.", False, ("factory", "works", "plant")),
        (" mill, Mills, cotton mill, factory, factories, Factory", False, ("factory",)),
        (" factory, works, manufact", True, ("factory", "works")),
        (' "windmill"; 12, *workshop*', False, ("windmill", "workshop")),
    ],
)
def test_parse_substitutes_cleans_and_filters_items(line, truncated, expected):
    assert parse_substitutes(line, truncated, USAGE, "en") == expected


@pytest.mark.parametrize(
    ("line", "truncated", "expected"),
    [
        (" a building where grain is ground.", False, "a building where grain is ground"),
        (" a building for making cloth, such as a cotton mill", False, "a building for making cloth"),
        (" a building where grain is ground and where the", True, "a building where grain is ground"),
        (" a building for grinding (as of corn, or", True, "a building for grinding"),
        (" to deal with or deal with grain", False, "to deal with grain"),
        (" a small or small-scale factory", False, "a small or small-scale factory"),
        (" fine, smooth, and smooth", False, "fine, smooth"),
        (" once more, once more", False, "once more"),
        (" to grind again and again", False, "to grind again and again"),
        (" a large, noisy mill", False, ""),
        (" a place for the", True, ""),
    ],
)
def test_parse_definition_keeps_complete_clauses(line, truncated, expected):
    assert parse_definition(line, truncated, USAGE, "en") == expected


@pytest.mark.slow
@given(LINES, st.booleans())
def test_parsed_output_has_no_duplicates_or_headword(line, truncated):
    substitutes = parse_substitutes(line, truncated, USAGE, "en")
    assert len(set(substitutes)) == len(substitutes)
    assert not any(
        contains_headword(text, USAGE, "en")
        for text in (*substitutes, parse_definition(line, truncated, USAGE, "en"))
    )


def test_contains_headword_matches_alternative_lemma():
    assert contains_headword("to become developed", USAGE.model_copy(update={"word": "develop"}), "en")


def test_list_word_forms_returns_only_real_inflections():
    assert {"mill", "mills", "milled"} <= set(list_word_forms(USAGE, "en"))
    assert "miles" not in list_word_forms(USAGE, "en")
