import unicodedata

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from lscd_gen.corpus import collect_usages
from lscd_gen.corpus.language_filter import FOREIGN_REASON
from lscd_gen.errors import InputError
from lscd_gen.schemas.text import Document, Layout, Usage


def find_usages(text, words, language="en"):
    return collect_usages([Document(id="d", text=text, year=1850)], words, language=language).usages


def find_forms(text, words, language="en"):
    return sorted(usage.form for usage in find_usages(text, words, language))


def build_documents(document_count=12, sentence_count=5):
    return [
        Document(
            id=f"d{document_index}",
            year=1800 + 100 * (document_index % 2) + document_index,
            text=" ".join(
                f"Gardener {document_index} put plant number {sentence_index} beside the old stone wall."
                for sentence_index in range(sentence_count)
            ),
        )
        for document_index in range(document_count)
    ]


@pytest.mark.parametrize(
    ("text", "words", "language", "expected"),
    [
        (
            "Plants grew. She planted a plantain by the plant's pot.",
            "plant",
            "en",
            ["Plants", "plant", "planted"],
        ),
        ("The mice ran from a mouse.", "mouse", "en", ["mice", "mouse"]),
        ("Their lives were a life apart.", "life", "en", ["life", "lives"]),
        ("Building, mining, min and evening.", "build,mine,even", "en", ["Building", "mining"]),
        (
            "Developed, playing, bidding.",
            "develop,play,bid",
            "en",
            ["Developed", "bidding", "playing"],
        ),
        ("Fixed skies united the masses.", "fix,sky,unit,mass", "en", ["Fixed", "masses", "skies"]),
        ("He won. He won't again.", "win", "en", ["won"]),
        ("It took\nplace. Take it. Place it; take. Place", "take place", "en", ["took place"]),
        ("Two ice-creams and an ice cream.", "ice cream", "en", ["ice cream", "ice-creams"]),
        ("Its colours had no color.", "colour|color", "en", ["color", "colours"]),
        ("Congreſs met the veſſels.", "congress,vessel", "en", ["Congreſs", "veſſels"]),
        ("The oﬃces were shut.", "office", "en", ["oﬃces"]),
        ("A gov\xadern\xadment and a govern-\nment.", "government", "en", ["government", "government"]),
        ("The steam-\nengine ran.", "engine", "en", ["engine"]),
        pytest.param("Die Haͤuſer brannten.", "Haus", "de", ["Haͤuſer"], marks=pytest.mark.slow),
        pytest.param("Los árboles crecen.", "árbol", "es", ["árboles"], marks=pytest.mark.slow),
        pytest.param("Les e\u0301coles ferment.", "école", "fr", ["e\u0301coles"], marks=pytest.mark.slow),
        pytest.param("Les écoles ferment.", "e\u0301cole", "fr", ["écoles"], marks=pytest.mark.slow),
        ("他的电脑坏了。我用iPhone打电话。", "电脑,iphone", "zh", ["iPhone", "电脑"]),
        ("𝒳 😀 İİİ the plant", "plant", "en", ["plant"]),
        ("Ko te whare tenei.", "whare", "mi", ["whare"]),
    ],
)
def test_inflected_and_variant_forms_match(text, words, language, expected):
    assert find_forms(text, words, language) == expected


@given(st.text(max_size=400), st.text(max_size=400))
def test_offsets_mark_the_word_in_any_context(before, after):
    documents = [
        Document(id="random", text=f"{before}. zqplant {after}", year=1850),
        Document(id="english", text="This is the text that is never left out.", year=1850),
    ]
    concordance = collect_usages(documents, "zqplant", language="en")
    # Random text can resemble another language, which is then reported.
    assume(FOREIGN_REASON not in concordance.account.left_out | concordance.account.left_out_usages)
    assert "zqplant" in [usage.form for usage in concordance.usages]


@pytest.mark.slow
@given(st.sampled_from(["NFC", "NFD"]), st.sampled_from(["café", "naïve", "façade", "año"]))
def test_accents_match_in_either_normal_form(form, word):
    normalised_word = unicodedata.normalize(form, word)
    assert find_forms(f"Un {normalised_word} là.", word, "fr") == [normalised_word]


def test_context_is_the_sentence():
    expected = "Mr. Hill of the U.S. Army set the plant on the sill, where the sun could reach it."
    text = f"It had rained all through the night. {expected.replace('sill, ', 'sill,  ')} Then he left."
    assert find_usages(text, "plant")[0].context == expected


def test_short_context_is_extended_within_its_paragraph():
    text = "A heading\n\nThe frost came early to the valley that year, and hard. The plant died. We left."
    assert find_usages(text, "plant")[0].context == text[11:].removesuffix(" We left.")


def test_long_sentence_is_truncated_around_the_word():
    (usage,) = find_usages("on and " * 500 + "a plant " + "and on " * 500, "plant")
    assert usage.form == "plant"
    assert len(usage.context) < 620
    assert usage.context[0] == usage.context[-1] == "…"


def get_usage_ids(concordance, word="plant"):
    return {usage.id for usage in concordance.usages if usage.word == word}


@pytest.mark.slow
@given(st.integers(1, 35), st.integers(0, 9))
def test_larger_sample_contains_smaller_sample(size, seed):
    small, large = (
        collect_usages(build_documents(), "plant", "century", language="en", sample=n, seed=seed)
        for n in (size, 36)
    )
    assert get_usage_ids(small) <= get_usage_ids(large)
    assert len(get_usage_ids(small)) == 2 * min(size, 30)


def test_sample_depends_on_seed_and_not_on_other_words_or_order():
    def sample_ids(documents, words, seed=0):
        return get_usage_ids(collect_usages(documents, words, "century", language="en", sample=4, seed=seed))

    assert (
        sample_ids(build_documents(), "plant")
        == sample_ids(build_documents()[::-1], "wall,plant")
        != sample_ids(build_documents(), "plant", 1)
    )


@pytest.mark.parametrize("cache_size", [0, 3000])
def test_text_cache_size_does_not_affect_usages(monkeypatch, cache_size):
    expected = collect_usages(build_documents(), "plant", "century", sample=4)
    monkeypatch.setattr("lscd_gen.corpus.search.MAX_CACHED_CHARACTERS", cache_size)
    assert collect_usages(build_documents(), "plant", "century", sample=4) == expected


def test_sample_is_spread_over_documents():
    long_document = Document(
        id="long", year=1801, text=" ".join(f"Here is the long tale of plant {n}." for n in range(500))
    )
    concordance = collect_usages(
        [long_document, *build_documents()], "plant", "1800-1899", language="en", sample=7
    )
    assert len({usage.document for usage in concordance.usages}) == 7
    assert concordance.occurrences == {"plant": {"1800-1899": 530}}


def test_reprints_count_once_where_they_first_appeared():
    passage = "The plant must be watered every morning before the sun is high."
    documents = [
        Document(id="anthology", year=1950, text=f"As was once said. {passage.upper()} A new plant opened."),
        Document(id="original", year=1850, text=passage),
        Document(id="copy", year=1860, text=passage.replace(" ", "  ")),
        Document(id="undated", text="A plant."),
        Document(id="late", year=2020, text="No plant."),
    ]
    concordance = collect_usages(documents, "plant", "1800-1899,1900-1999", language="en")
    assert [usage.document for usage in concordance.usages] == ["original", "anthology"]
    assert concordance.occurrences["plant"] == {"1800-1899": 1, "1900-1999": 1}
    assert (concordance.account.read, concordance.account.used) == (5, 2)
    assert concordance.account.left_out == {"duplicate": 1, "undated": 1, "outside the periods": 1}


def test_absent_word_is_kept_with_no_usages():
    concordance = collect_usages(build_documents(), ["plant", "zebra"], "century")
    assert concordance.words == ["plant", "zebra"]
    assert concordance.occurrences["zebra"] == {"1800-1899": 0, "1900-1999": 0}
    assert concordance.tokens == {"1800-1899": 330, "1900-1999": 330}
    assert concordance.language == "en"


@pytest.mark.parametrize(
    ("periods", "labels"),
    [
        ("1900–1950, 1800-1850", ["1800-1850", "1900-1950"]),
        ([(1800, 1800), "1900s"], ["1800", "1900-1909"]),
        ("decade", ["1800-1809", "1810-1819", "1900-1909", "1910-1919"]),
        ("100", ["1800-1899", "1900-1999"]),
        ("50", ["1800-1849", "1900-1949"]),
        (None, ["1800-1810", "1901-1911"]),
    ],
)
def test_period_specification_yields_labels(periods, labels):
    assert [
        period.label for period in collect_usages(build_documents(), "plant", periods, language="en").periods
    ] == labels


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"periods": "1800-1900,1900-1950"}, "overlap"),
        (
            {"periods": "1700-1750,1800-1900"},
            "1700-1750 contains no text. The input ranges from 1800 to 1911",
        ),
        ({"periods": "1900-1800"}, "ends before"),
        ({"periods": "1800-1850,later"}, "Can't read the period 'later'"),
        ({"periods": "weekly"}, "Can't read the period"),
        ({"words": None}, "`words`"),
        ({"words": " , "}, "empty"),
        ({"words": "@absent.txt"}, "absent.txt"),
        ({"words": "plant_noun"}, "has no tags"),
        ({"sample": 0}, "at least 1"),
        ({"language": "English!"}, "ISO 639"),
    ],
)
def test_invalid_arguments_are_rejected(options, message):
    with pytest.raises(InputError, match=message):
        collect_usages(build_documents(), **{"words": "plant", "language": "en", **options})


def test_missing_tags_error_names_the_file_or_document(tmp_path):
    (tmp_path / "1790.csv").write_text("year,author,text\n1790,Washington,A plant.\n")
    (tmp_path / "1791.txt").write_text("A plant.")
    (tmp_path / "metadata.csv").write_text("file,author\n1791.txt,Washington\n")
    for source, location in [
        (tmp_path / "1790.csv", "1790.csv, row 2"),
        (tmp_path / "1791.txt", "1791.txt"),
        (Document(id="d1", text="A plant.", year=1790, source="Washington"), "document 'd1'"),
    ]:
        with pytest.raises(InputError, match=f"{location} has no tags"):
            collect_usages(source, "plant_noun", language="en")


def test_word_list_is_read_from_utf8_file(tmp_path):
    (tmp_path / "words.txt").write_bytes(b"\xef\xbb\xbf# mine\r\nplant \r\n\r\nstone wall\r\nplant\r\n")
    assert collect_usages(build_documents(), f"@{tmp_path}/words.txt", language="en").words == [
        "plant",
        "stone wall",
    ]
    (tmp_path / "words.txt").write_text("café", encoding="cp1252")
    with pytest.raises(InputError, match="Save it as"):
        collect_usages(build_documents(), f"@{tmp_path}/words.txt", language="en")


def test_groups_replace_periods():
    documents = [
        document.model_copy(update={"metadata": {"genre": "ab"[n < 3]}})
        for n, document in enumerate(build_documents())
    ]
    concordance = collect_usages(documents, "plant", language="en", layout=Layout(group="genre"))
    assert [(period.label, period.start) for period in concordance.periods] == [("a", None), ("b", None)]
    assert concordance.occurrences["plant"] == {"a": 45, "b": 15}


def test_usage_records_pass_through_unchanged():
    usages = [
        Usage(
            id=f"u{n}",
            word="saw_nn",
            lemma="saw",
            pos="noun",
            context="A saw.",
            start=2,
            end=5,
            period=period,
        )
        for n, period in enumerate(["old", "new"])
    ]
    concordance = collect_usages(usages, language="en")
    assert concordance.usages == usages
    assert [period.label for period in concordance.periods] == ["old", "new"]


def test_concordance_counts_forms_and_near_misses():
    documents = [
        Document(id="a", year=1850, text="Plants grow. The plants died, and a plant lived by the planting."),
        Document(id="b", year=1950, text="She planted a tree near the plantx."),
    ]
    concordance = collect_usages(documents, "plant|-planting", "century", language="en")
    assert list(concordance.forms.values()) == [
        {"1800-1899": {"plants": 2, "plant": 1}, "1900-1999": {"planted": 1}}
    ]
    assert list(concordance.near_misses.values()) == [{"planting": 1, "plantx": 1}]
