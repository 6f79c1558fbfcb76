import numpy as np
import pytest
from lxml import html

from lscd_gen.api.analysis import Analysis
from lscd_gen.change import detect_changes
from lscd_gen.report.wording import format_finding, list_evidence_notes
from lscd_gen.schemas.text import Usage
from lscd_gen.senses.absence_search import MAX_FULL_SEARCHES, MIN_READ_LIMIT
from lscd_gen.senses.ranking import rank_usages
from tests.support.topic_model import analyse_topics

GAIN, LOSS = [[20, 0], [8, 12]], [[8, 12], [20, 0]]


def get_first_event(analysis):
    return analysis["mouse"].changes[0].events[0]


def test_sense_found_outside_the_sample_became_rare_and_is_quoted(tmp_path):
    analysis, read_ids = analyse_topics(LOSS, [[], [500, 1]])
    change = analysis["mouse"].changes[0]
    assert (change.verdict, change.types) == ("changed", ["shift"])
    assert get_first_event(analysis).counterexamples == ["rest-1910s-screen-0"]
    assert len(read_ids) == 4
    assert format_finding(analysis["mouse"], analysis.findings) == (
        "Sense 2 became rare, from 12 of 20 usages in 1900s to 0 of 20 in 1910s, "
        "but other usages in 1910s have it."
    )
    page = html.parse(analysis.save(tmp_path))
    assert page.xpath("//li[contains(., 'An exception')]//blockquote/text()") == [": 0, screen"]
    assert detect_changes(Analysis.load(tmp_path).findings).entries[0].changes == analysis["mouse"].changes


def test_one_match_keeps_the_verdict_and_p_value():
    gained, risen = (analyse_topics(GAIN, [[300, count], []])[0]["mouse"].changes[0] for count in (0, 1))
    assert (gained.types, risen.types) == (["gained", "broadened"], ["shift"])
    assert (risen.verdict, risen.p_value) == ("changed", gained.p_value)


@pytest.mark.parametrize(
    ("unsampled_count", "read_count", "expected_text"),
    [
        (0, 0, "and the input has no others"),
        (9, 9, "did not find it in the 9 other usages there"),
        (300, MIN_READ_LIMIT, "did not find it in the likeliest 16 of the 300 other usages there"),
    ],
)
def test_gain_states_the_search_and_the_bound(unsampled_count, read_count, expected_text):
    analysis, read_ids = analyse_topics(GAIN, [[unsampled_count], [50, 50]])
    absence = get_first_event(analysis).absence
    assert (absence.unsampled_count, absence.read_count, len(read_ids)) == (
        unsampled_count,
        read_count,
        read_count,
    )
    assert absence.max_share == pytest.approx(1.96**2 / (20 + 1.96**2))
    (note,) = list_evidence_notes(analysis["mouse"], analysis.findings)
    assert expected_text in note and note.endswith("up to 17%.")


def test_stable_word_costs_no_search():
    assert analyse_topics([[10, 10], [10, 10]], [[50, 50], [50, 50]])[1] == []


def test_match_moves_a_gain_to_an_earlier_period():
    analysis, read_ids = analyse_topics([[20, 0]] * 4 + [[8, 12]] * 2, [[40], [40], [40], [40, 2], [], []])
    gain = get_first_event(analysis)
    assert (gain.kind, gain.before.periods) == ("gained", ["1900s", "1910s", "1920s"])
    assert 0 < gain.absence.read_count < len(read_ids) <= MAX_FULL_SEARCHES * 30
    assert not any("gained" in change.types for change in analysis["mouse"].changes[1:])


def test_discarding_the_match_restores_the_gain():
    analysis = analyse_topics(GAIN, [[300, 1], []])[0].discard("mouse", "rest-1900s-screen-0")
    assert analysis["mouse"].changes[0].types == ["gained", "broadened"]


def test_corrected_sense_claims_only_the_bound():
    analysis = analyse_topics(GAIN, [[9], []])[0].move("mouse", "sample-1910s-cheese-0", 2)
    absence = get_first_event(analysis).absence
    assert (absence.unsampled_count, absence.read_count) == (9, 0)
    assert (
        "9 other usages there went unsearched" in list_evidence_notes(analysis["mouse"], analysis.findings)[0]
    )
    assert get_first_event(analysis.undo("mouse")).absence.read_count == 9


def build_usage(text):
    return Usage(
        id=text, word="bond", context=text.replace("*", ""), start=text.index("*"), end=text.rindex("*") - 1
    )


def test_ranking_uses_form_neighbours_and_embeddings():
    members = [
        build_usage(f"{verb} treasury *bonds* {index}") for index, verb in enumerate(["sell", "buy", "hold"])
    ]
    others = [build_usage(f"a close *bond* {index}") for index in range(10, 20)]
    texts = [*(f"a close *bond* {index}" for index in range(20, 60)), "a municipal *bond*", "two *bonds*"]
    candidates = [build_usage(text) for text in [*texts, "treasury *bonds*"]]

    def embed_texts(snippets):
        return np.array(
            [["municipal" in text or "treasury" in text, "close" in text] for text in snippets], float
        )

    lexical_ids = [usage.id for usage in rank_usages(candidates, members, others, None)]
    assert lexical_ids[:2] == ["treasury *bonds*", "two *bonds*"] and lexical_ids[-1] == "a municipal *bond*"
    ranked_ids = [usage.id for usage in rank_usages(candidates, members, others, embed_texts)]
    assert ranked_ids[:3] == ["treasury *bonds*", "two *bonds*", "a municipal *bond*"]
    assert sorted(ranked_ids) == sorted(lexical_ids)
