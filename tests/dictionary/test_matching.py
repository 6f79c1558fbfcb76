"""Dictionary matching and antedating, on senses that even a small model can distinguish."""

import pytest
from playwright.sync_api import expect

import lscd_gen
from lscd_gen.dictionary.matching import locate_word
from lscd_gen.schemas.dictionary import ListedSense
from lscd_gen.senses import antedating
from tests.support.analyses import build_analysis, build_mouse_entry

ANIMAL_TEXTS = [
    "A {} flew out of the dark cave at night, hunting moths on leathery wings.",
    "The {} flew from the cave after dark, and hunted insects on its wings.",
    "At night a {} flew round the cave, catching moths and other insects.",
    "We saw a {} hanging in the cave with folded wings, before it flew off to hunt insects.",
]
CLUB_TEXTS = [
    "The player swung his {} and hit the baseball for a home run.",
    "He swung the wooden {} hard and hit the pitcher's ball over the fence.",
    "The hitter gripped his {} and swung at the baseball in the ninth inning.",
    "She swung her {} at the pitch and hit the ball for a home run.",
]
PERIODS = ["1900-1949", "1950-1999"]


def build_documents(*extra_texts):
    dated_texts = [*enumerate(ANIMAL_TEXTS, 1920), *enumerate(CLUB_TEXTS, 1970), *extra_texts]
    return [lscd_gen.Document(id=str(year), year=year, text=text.format("bat")) for year, text in dated_texts]


@pytest.mark.model
def test_usages_are_matched_to_dictionary_senses(annotator):
    glosses = {
        "animal": "a nocturnal flying mammal with wings",
        "club": "a club for hitting the ball in baseball",
        "rate": "speed of travel",
    }
    dictionary = [ListedSense(id=name, headword="bat", definition=gloss) for name, gloss in glosses.items()]
    result = lscd_gen.analyse(
        build_documents(), ["bat", "cave", "zebra"], PERIODS, model=annotator, dictionary=dictionary
    )
    assert [usage.listed for usage in result["bat"].usages] == ["animal"] * 4 + ["club"] * 4
    assert result["cave"].dictionary == []
    partial_result = lscd_gen.analyse(
        build_documents(), ["bat"], PERIODS, model=annotator, dictionary=dictionary[::2]
    )
    assert [usage.listed for usage in partial_result["bat"].usages] == ["animal"] * 4 + [""] * 4


@pytest.mark.model
def test_dictionary_without_target_words_is_accepted(annotator):
    dictionary = [ListedSense(id="1", headword="owl", definition="a bird")]
    assert (
        lscd_gen.analyse(build_documents(), ["bat"], PERIODS, model=annotator, dictionary=dictionary)[
            "bat"
        ].dictionary
        == []
    )


def analyse_with_antedating(annotator):
    early_text = (1860, "The player swung the {} and hit the baseball over the fence for a home run.")
    return lscd_gen.analyse(build_documents(early_text), ["bat"], PERIODS, model=annotator, antedate=True)


@pytest.mark.model
@pytest.mark.slow
def test_antedating_finds_earlier_usage_that_report_shows_until_discarded(annotator, page, tmp_path):
    result = analyse_with_antedating(annotator)
    [early_usage] = result["bat"].beyond
    assert (early_usage.year, early_usage.period, len(result["bat"].usages)) == (1860, "", 8)
    attestation = page.locator(f"[data-sense='{early_usage.sense}'] .facts")
    page.goto(result.save(tmp_path).as_uri())
    expect(attestation).to_contain_text("1860–1973 in the whole corpus")
    expect(page.locator(".quotations li", has_text="beyond the sample")).to_contain_text("1860")
    page.goto(result.discard("bat", early_usage.id).save(tmp_path).as_uri())
    expect(attestation).to_contain_text("1970–1973 in the usages shown here")


@pytest.mark.model
def test_antedating_marks_no_sense_searched_when_truncated(annotator, monkeypatch):
    monkeypatch.setattr(antedating, "MAX_SEARCHED_USAGES", 0)
    assert not any(sense.searched for sense in analyse_with_antedating(annotator)["bat"].senses)


@pytest.mark.parametrize("gloss", ["*", "\u200d", "летучая мышь " * 300])
@pytest.mark.model
def test_encoder_accepts_any_gloss(gloss):
    dictionary = [ListedSense(id="1", headword="bat", definition=gloss)]
    model = "google-bert/bert-base-uncased"
    result = lscd_gen.analyse(build_documents(), ["bat"], PERIODS, model=model, dictionary=dictionary)
    assert {usage.listed for usage in result["bat"].usages} <= {"", "1"}


@pytest.mark.parametrize(
    ("word", "text", "form"),
    [
        ("mouse", "Two mice ran", "mice"),
        ("give up", "She gives up.", "gives up"),
        ("harbour", "the harborough", "harborough"),
    ],
)
def test_locate_word_finds_inflected_forms(word, text, form):
    assert locate_word(word, text, "en").form == form
    assert locate_word(word, "Not at all", "en") is None


@pytest.mark.slow
def test_report_lists_unmatched_senses_on_both_sides(page, tmp_path):
    word = build_mouse_entry()
    dictionary_senses = [
        ListedSense(id=name, headword="mouse", definition=name) for name in ("an animal", "a black eye")
    ]
    usages = [usage.model_copy(update={"listed": "an animal" * (usage.sense == 1)}) for usage in word.usages]
    page.goto(
        build_analysis(word.model_copy(update={"usages": usages, "dictionary": dictionary_senses}))
        .save(tmp_path)
        .as_uri()
    )
    expect(page.locator(".dictionary li")).to_have_text(["Sense 2: a pointing device", "a black eye"])
    expect(page.locator("[data-sense='1'] .facts")).to_contain_text("an animal (27)")
