import pytest

from tests.support.sentences import search_texts


def get_formula_flags(texts, word):
    usages = sorted(search_texts(texts, word).usages, key=lambda usage: usage.document)
    return [usage.is_formula for usage in usages]


def test_sign_off_and_its_variants_are_formulas():
    texts = [f"That was the news of day {day}. Good night." for day in range(3)]
    texts += ["Thank you all for listening to me, and good night.", "The night was dark and very cold."]
    assert get_formula_flags(texts, "night") == [True, True, True, True, False]


def test_sentence_in_two_documents_is_no_formula():
    assert get_formula_flags([f"Day {day} ended. Good night." for day in range(2)], "night") == [False, False]


def test_phrase_that_seldom_stands_alone_is_no_formula_in_a_sentence():
    texts = [f"Item {index}. Last night." for index in range(3)]
    texts += [f"We counted {count} stars in the sky last night." for count in range(7)]
    assert get_formula_flags(texts, "night") == [True] * 3 + [False] * 7


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It ended.\n\nThe long night\n\nIt began to snow.", True),
        ("THE LONG NIGHT\nIt began to snow.", True),
        ("Friends of the night:\n\nIt began to snow.", True),
        ("It was a long night.\n\nIt began to snow.", False),
        ("It was a long night\nand it began to snow.", False),
        ("The long night", False),
    ],
)
def test_heading_line_is_a_formula(text, expected):
    assert get_formula_flags([text], "night") == [expected]
