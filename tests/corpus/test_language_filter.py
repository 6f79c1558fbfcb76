import pytest

from lscd_gen.corpus import collect_usages
from lscd_gen.corpus.language_filter import is_foreign_text
from lscd_gen.errors import InputError
from tests.support.sentences import build_documents, search_texts

pytestmark = pytest.mark.slow

ENGLISH = "She wrapped the gift in blue paper and hid it under the bed in the year {}."
GERMAN = "Der Bauer legte im Jahre {} Gift gegen die Ratten in der Scheune aus."


def test_language_comes_from_the_whole_corpus_and_other_texts_are_counted():
    texts = [*map(GERMAN.format, range(40)), *map(ENGLISH.format, range(60))]
    concordance = search_texts(texts, "gift", None)
    assert (concordance.language, len(concordance.usages)) == ("en", 60)
    assert str(concordance.account) == (
        "Read 100 documents and used 60. Left out: 40 in another language. Language: en."
    )


def test_specified_language_selects_the_minority():
    texts = [GERMAN.format(1), *map(ENGLISH.format, range(3))]
    assert [usage.context for usage in search_texts(texts, "Gift", "de").usages] == texts[:1]


def test_foreign_sentence_in_a_document_is_left_out():
    concordance = search_texts([" ".join([*map(ENGLISH.format, range(9)), GERMAN.format(1)])], "gift")
    assert len(concordance.usages) == 9
    assert concordance.account.left_out_usages == {"in another language": 1}


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Das Gift wirkt.", "en"),
        ("Whan that Aprille with his shoures soote the droghte of Marche hath perced", "en"),
        ("Tlie sbip sailcd frorn tbe barbour witb a fuIl cargo", "en"),
        ("Schmidt, Okonkwo, Delacroix, Yamamoto, Fernandez, Kowalski", "en"),
        ("omg lol ur gift iz gr8 tbh ngl fr", "en"),
        ("Vnd Gott sahe das es gut war vnd theilet das Liecht vom Finsternis", "de"),
        ("Han havde ikke været i Byen siden sin Barndom, og kjendte Ingen der", "no"),
        ("Ko te whare tenei o toku whanau katoa", "mi"),
    ],
)
def test_short_noisy_or_old_text_is_kept(text, language):
    assert not is_foreign_text(text, language)


def test_corpus_wholly_in_another_language_is_an_error():
    with pytest.raises(InputError, match="not in the language 'en' are left out: 2"):
        collect_usages(build_documents(map(GERMAN.format, range(2))), "gift", language="en")
