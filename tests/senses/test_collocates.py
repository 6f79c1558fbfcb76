from lscd_gen.senses.collocates import find_collocates
from tests.support.analyses import (
    build_entry,
)


def test_collocates_need_several_documents_and_exclude_frequent_words():
    filler = "the day was long and the night was cold and " * 3
    cheese = build_entry("mouse", {"a": (3, 3)}, context=f"{filler} seen cheese for the ")
    single_document = build_entry(
        "rat", {"a": (3, 3)}, context=f"{filler} seen poison for the ", document="book"
    )
    actual = find_collocates(
        [cheese, single_document, build_entry("cat", {"a": (9, 9)}, context="for seen " * 20)]
    )
    assert (actual["mouse", 1], actual["rat", 1]) == (["cheese"], [])
