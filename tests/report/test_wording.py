import pytest
from lxml import html

from lscd_gen.api.analysis import Analysis
from lscd_gen.report.text import extract_excerpt
from lscd_gen.report.wording import format_finding
from lscd_gen.schemas.sense import AnnotatedUsage, Sense
from lscd_gen.schemas.text import Period, Usage
from lscd_gen.senses.numbering import renumber_senses
from lscd_gen.senses.quotations import select_quotations
from tests.support.analyses import build_analysis, build_entry
from tests.support.topic_model import analyse_topics

DECADES = [Period(label=f"{year}s", start=year, end=year + 9) for year in range(1900, 1980, 10)]


def build_usage(text, usage_id="u", **fields):
    start = text.index("mouse")
    return AnnotatedUsage(id=usage_id, word="mouse", context=text, start=start, end=start + 5, **fields)


@pytest.mark.parametrize(
    ("senses", "expected_prefix"),
    [
        (
            {"old": (20, 8), "new": (0, 12)},
            "Gained the sense “new”, from 0 of 20 usages in 1900-1949 to 12 of 20",
        ),
        (
            {"old": (12, 0), "new": (8, 20)},
            "Lost the sense “old”, from 12 of 20 usages in 1900-1949 to 0 of 20",
        ),
        ({"old": (25, 1), "new": (25, 49)}, "The sense “old” became rare, from 25 of 50"),
        ({"old": (49, 25), "new": (1, 25)}, "The sense “new” rose, from 1 of 50"),
        ({"old": (30, 10), "new": (10, 30)}, "Shifted towards the sense “new”, from 10 of 40"),
        (
            {"old": (20, 20)},
            "No significant change between 1900-1949 and 1950-1999, with the sense “old” in 40",
        ),
        ({"old": (1, 20)}, "Too little evidence to tell: only 1 usage in 1900-1949"),
        (
            {"old": (9, 4), "odd": (0, 1)},
            "Too little evidence to tell: only 4 usages in 1950-1999, not counting",
        ),
        ({}, "Not found in the text."),
    ],
)
def test_finding_states_event_and_counts(senses, expected_prefix):
    analysis = build_analysis(build_entry("mouse", senses))
    assert format_finding(analysis["mouse"], analysis.findings).startswith(expected_prefix)


def test_finding_reports_large_fall_instead_of_small_rise_when_sense_is_gained():
    analysis = build_analysis(build_entry("mouse", {"fell": (43, 6), "held": (7, 11), "new": (0, 33)}))
    assert "; shifted from the sense “fell”, from 43 of 50" in format_finding(
        analysis["mouse"], analysis.findings
    )


def test_late_usage_of_lost_sense_is_quoted_as_exception(tmp_path):
    analysis = build_analysis(build_entry("mouse", {"old": (25, 1), "new": (25, 49)}))
    page = html.parse(analysis.save(tmp_path))
    assert page.xpath("//*[@data-sense=1]//*[starts-with(@class, 'event')]/text()") == ["became rare"]
    assert page.xpath("//li[contains(., 'An exception')]/b/text()") == ["1950"]


def test_consecutive_periods_are_formatted_as_year_range():
    senses = {"old": [10] * 8, "new": [0] * 4 + [10] * 4}
    analysis = build_analysis(build_entry("mouse", senses, DECADES), periods=DECADES)
    assert format_finding(analysis["mouse"], analysis.findings).endswith(
        "in 1900-1939 to 40 of 80 in 1940-1979."
    )


def test_senses_are_numbered_by_first_attestation_with_rare_senses_last():
    analysis = build_analysis(build_entry("mouse", {"new": (0, 30), "stray": (1, 0), "old": (5, 5)}))
    renumbered_entry = renumber_senses(analysis["mouse"], analysis.findings.periods)
    assert [sense.definition for sense in renumbered_entry.senses] == ["old", "new", "stray"]
    assert [len(members) for members in renumbered_entry.members().values()] == [10, 30, 1]


def test_selected_quotations_are_typical_clean_diverse_and_unique():
    text = "On day {} of that long winter a mouse ran across the kitchen floor."
    typical_fields = {"typicality": 3.8, "period": "early"}
    members = [
        *(
            build_usage(text.format(day), f"same book {day}", document="book", **typical_fields)
            for day in "abcd"
        ),
        build_usage(text.format("a"), "z reprint", document="reprint", **typical_fields),
        build_usage("@@ 12 % ) the mouse # ; 77 ((", "noise", **typical_fields),
        build_usage(text.format("e"), "doubtful", doubtful=True, **typical_fields),
        build_usage(text.format("f"), "other book", typicality=3.6, period="early"),
        build_usage(text.format("g"), "third book", typicality=3.6, period="early"),
        build_usage(text.format("h"), "late", typicality=3.3, period="late"),
    ]
    assert set(select_quotations(members)) == {"same book a", "other book", "third book", "late"}


def test_excerpt_is_sentence_containing_target_word():
    excerpt = extract_excerpt(
        build_usage("It was late. Mr. J. Smith saw a mouse, i.e. a pest! Nobody else did.")
    )
    assert excerpt.before + excerpt.word + excerpt.after == "Mr. J. Smith saw a mouse, i.e. a pest!"


def test_long_excerpt_is_truncated_at_word_boundaries():
    excerpt = extract_excerpt(build_usage("then " * 100 + "a mouse" + " again" * 100))
    assert excerpt.before.startswith("… then") and excerpt.after.endswith("again …")


def test_finding_names_numeric_periods_and_senses_without_definitions():
    periods = [Period(label="1", start=1900, end=1949), Period(label="2", start=1950, end=1999)]
    entry = build_entry("mouse", {"old": (20, 8), "new": (0, 12)}, periods)
    entry_without_definitions = entry.model_copy(update={"senses": [Sense(id=1), Sense(id=2)]})
    analysis = build_analysis(entry_without_definitions, periods=periods)
    assert format_finding(analysis["mouse"], analysis.findings) == (
        "Gained sense 2, from 0 of 20 usages in period 1 to 12 of 20 in period 2."
    )


@pytest.mark.parametrize(
    ("new_counts", "periods", "expected"),
    [
        ([0, 0, 0, 0, 20, 20, 20, 20], DECADES, "within one period"),
        ([0, 0, 20, 20], DECADES[:2] + DECADES[6:], "between 1910s and 1960s"),
        ([0, 1, 3, 7, 13, 17, 19, 20], DECADES, "within 39 years"),
    ],
)
def test_transition_is_no_more_precise_than_the_periods(new_counts, periods, expected, tmp_path):
    senses = {"old": [20 - count for count in new_counts], "new": new_counts}
    page = html.parse(build_analysis(build_entry("mouse", senses, periods), periods=periods).save(tmp_path))
    (text,) = page.xpath("//*[@data-sense=2]//dt[.='S-curve']/following-sibling::dd[1]/text()")
    assert text.endswith(f"most of it {expected}")


def test_names_are_shown_apart_with_counts_and_quotations(tmp_path):
    name = Usage(id="name", word="mouse", context="Said Mickey Mouse <b>.", start=12, end=17, period="1910s")
    analysis, _ = analyse_topics([[20], [20]], names=[name], name_counts={"mouse": {"1900s": 0, "1910s": 30}})
    page = html.parse(analysis.save(tmp_path))
    entry = Analysis.load(tmp_path)["mouse"]
    assert (entry.names, len(entry.usages), entry.changes[0].verdict) == ([name], 40, "stable")
    text = page.xpath("normalize-space(//details[@class='names'])")
    assert "In names: 30 usages" in text and "30 in 1910s." in text and "Said Mickey Mouse <b>." in text


def test_word_that_occurs_only_in_names_says_so():
    analysis, _ = analyse_topics([[], []], name_counts={"mouse": {"1910s": 30}})
    assert format_finding(analysis["mouse"], analysis.findings) == "Found only in names: 30 usages."
