import pytest
from hypothesis import given
from hypothesis import strategies as st

from lscd_gen.annotation.context_window import mark_target_word
from lscd_gen.schemas.text import Usage


def build_usage(before, after):
    return Usage(id="1", word="mill", context=f"{before}mill{after}", start=len(before), end=len(before) + 4)


@pytest.mark.slow
@given(st.text(max_size=400), st.text(max_size=400))
def test_marked_text_is_one_line_with_only_the_target_marked(before, after):
    text = mark_target_word(build_usage(before, after))
    assert text.split("*")[1::2] == ["mill"]
    assert len(text.splitlines()) == 1


def test_long_context_is_truncated():
    assert len(mark_target_word(build_usage("字" * 100_000, " on" * 100_000))) < 400
