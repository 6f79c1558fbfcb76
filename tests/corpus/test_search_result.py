import pytest

from lscd_gen.corpus import search_usages
from lscd_gen.schemas.text import Document, IngestionSummary

TEXTS = [f"We counted {count} birds in the bush." for count in range(10)] + ["They wrote to Mr. Bush."]


@pytest.mark.parametrize("extra_columns", [{}, {"word": "bush"}])
@pytest.mark.parametrize("cache_size", [0, 10**6])
def test_unsampled_usages_continue_the_sample(monkeypatch, extra_columns, cache_size):
    monkeypatch.setattr("lscd_gen.corpus.search.MAX_CACHED_CHARACTERS", cache_size)
    rows = [{"year": 1850, "text": text, **extra_columns} for text in TEXTS]
    concordance, get_unsampled_usages = search_usages(rows, "bush", language="en", sample=3)
    expected = search_usages(rows, "bush", language="en", sample=99).concordance.usages
    assert concordance.usages + get_unsampled_usages("bush", "1850") == expected
    assert get_unsampled_usages("bush", "1850", 2) == expected[3:5]
    assert get_unsampled_usages("bush", "1950") == []
    assert len(expected) == 10


def test_author_is_derived_from_metadata():
    document = Document(id="d", year=1850, text=TEXTS[0], metadata={"Author": " Ann  Angler"})
    (usage,) = search_usages([document], "bush", language="en").concordance.usages
    assert usage.author == "Ann Angler"


def test_summary_names_the_first_skipped_files():
    summary = IngestionSummary(skipped_files={f"{name}.pdf": "unreadable" for name in "abcdef"})
    assert str(summary).endswith("Files not read: a.pdf, b.pdf, c.pdf, d.pdf, e.pdf and others.")
