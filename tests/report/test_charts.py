import pytest
from lxml import html

from lscd_gen.api.analysis import Analysis
from lscd_gen.change import detect_changes
from lscd_gen.schemas.change import EntryAttributes, SenseAttributes
from lscd_gen.schemas.text import IngestionSummary
from tests.support.analyses import read_csv_rows
from tests.support.count_tables import build_entry, build_findings, build_usage, get_period_label

RISING_SENSE_COUNTS = [[30, 0], [30, 0], [0, 0], [24, 6], [12, 18], [6, 24], [6, 24]]


def build_described_entry(table, word="mouse", valences=(0, 0, 0), relations=({}, {}, {}), **fields):
    """Build an entry whose senses have orthogonal vectors, with one valence and relation map each."""
    meanings = [
        SenseAttributes(
            sense=index + 1,
            vector=[int(axis == index) for axis in range(3)],
            valence=valence,
            relations=relations[index],
        )
        for index, valence in enumerate(valences)
    ]
    return build_entry(table, word).model_copy(
        update={"traits": EntryAttributes(meanings=meanings), **fields}
    )


def build_time_series_analysis(table=RISING_SENSE_COUNTS, dated=True, extra_word_count=0):
    counts = {get_period_label(index): 40 * sum(row) + 300 * index for index, row in enumerate(table)}
    entries = [
        build_described_entry(table, valences=(0, -0.8), relations=({}, {1: "metaphor"}), occurrences=counts),
        *(
            build_described_entry([[20, index % 9]] * len(table), f"w{index}")
            for index in range(extra_word_count)
        ),
    ]
    return Analysis(
        detect_changes(build_findings(entries, len(table), dated, tokens=dict.fromkeys(counts, 10**6)))
    )


@pytest.mark.slow
def test_report_shows_relation_valence_curve_stage_and_laws(tmp_path):
    page = build_time_series_analysis(extra_word_count=20).save(tmp_path).read_text("utf-8")
    for text in ("Probably from sense 1, by metaphor", "more negative: 0.00 to -0.", "half done about 194"):
        assert text in page
    assert "A new stage begins in 1930" in page and "Laws of change" in page


@pytest.mark.parametrize(("table", "dated"), [([[30, 0], [10, 20]], True), (RISING_SENSE_COUNTS, False)])
def test_two_periods_or_undated_groups_render_table_instead_of_line_chart(tmp_path, table, dated):
    page = build_time_series_analysis(table, dated).save(tmp_path).read_text("utf-8")
    assert '<table class="measures">' in page and '<svg class="series"' not in page


def test_saved_tables_contain_events_stages_and_trajectories(tmp_path):
    build_time_series_analysis().save(tmp_path)
    events = {row["kind"]: row for row in read_csv_rows(tmp_path / "events.csv")}
    assert (events["gained"]["relation"], events["gained"]["before_count"]) == ("metaphor", "0")
    assert float(events["pejorated"]["valence_after"]) < -0.5
    assert [row["stage"] for row in read_csv_rows(tmp_path / "periods.csv")][:4] == ["1", "1", "1", "2"]
    assert read_csv_rows(tmp_path / "trajectories.csv")[1]["first"] == "1930"
    assert read_csv_rows(tmp_path / "laws.csv") == []


def render_page(entry, **fields):
    return html.fromstring(Analysis(detect_changes(build_findings([entry], **fields)))._render_report())


def list_texts(page, class_name, path):
    return [" ".join(node.text_content().split()) for node in page.xpath(f"//*[@class='{class_name}']{path}")]


def test_many_periods_show_counts_year_ticks_and_frequency():
    page = html.fromstring(build_time_series_analysis()._render_report())
    assert list_texts(page, "period-counts note", "/li")[:3] == [
        "1900: 30 of 30",
        "1910: 30 of 30",
        "1930: 24 of 30",
    ]
    assert list_texts(page, "frequency", "//text[@class='year']") == ["1900", "1920", "1940", "1960"]
    assert list_texts(page, "frequency", "//tr[2]/*") == ["1900", "1,200", "1,200", "810–1,713"]


def test_unclear_relation_and_neutral_valence_are_hidden():
    entry = build_described_entry([[30, 0], [10, 20]], valences=(0.001, -0.01), relations=({}, {}))
    text = render_page(entry).find("body/main").text_content()
    assert "Gained sense 2" in text and "Diversity" in text
    assert "Relation" not in text and "Valence" not in text


def test_entry_lists_forms_by_period():
    plural = build_usage("Mice", "plural", "1910", 1).model_copy(update={"word": "mouse"})
    page = render_page(build_entry([[4], [3]], extra=[plural]))
    assert list_texts(page, "forms", "/*") == ["1900", "mouse (4)", "1910", "mouse (3), mice (1)"]


def test_method_lists_skipped_usages_files_and_language():
    account = IngestionSummary(
        left_out_usages={"reprinted": 1200}, skipped_files={"<b>.bin": "unknown format"}, language="sv"
    )
    (text,) = list_texts(render_page(build_entry([[4], [3]]), account=account), "prose", "")
    for expected in ("Usages left out: reprinted (1,200).", "language sv", "<b>.bin: unknown format"):
        assert expected in text
