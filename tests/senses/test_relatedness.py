import numpy as np
import pytest

from lscd_gen.api.analysis import Analysis
from lscd_gen.schemas.graph import Graph
from lscd_gen.senses.relatedness import refresh_entry_statistics
from tests.support.topic_model import TopicModel, analyse_topics

TABLE = [[12, 4, 4], [6, 10, 4]]
MOVED_ID = "sample-1900s-cheese-0"


def compute_exact_relatedness(usages):
    model = TopicModel()
    vectors = np.array([model.embed_usage(usage) for usage in usages])
    return np.where(np.eye(len(usages)), np.nan, model.compute_relatedness(vectors, vectors))


def list_densities(entry):
    return [snapshot.density for snapshot in entry.history.snapshots]


@pytest.mark.parametrize("scale", [1, 5])
def test_corrected_figures_match_those_of_the_full_vectors(scale):
    original = analyse_topics((scale * np.array(TABLE)).tolist())[0]
    entry = original.move("mouse", MOVED_ID, 2).discard("mouse", "sample-1910s-timid-0")["mouse"]
    for members in entry.members().values():
        expected = np.nanmean(compute_exact_relatedness(members), 1)
        assert [usage.typicality for usage in members] == pytest.approx(expected, abs=0.03)
    later_usages = [usage for usage in entry.usages if usage.period == "1910s" and usage.sense]
    assert list_densities(entry) == [
        list_densities(original["mouse"])[0],
        pytest.approx(np.nanmean(compute_exact_relatedness(later_usages)), abs=0.01),
    ]


def test_discarding_every_usage_removes_density_and_typicality():
    original = analyse_topics(TABLE)[0]
    corrected = original.discard("mouse", [usage.id for usage in original["mouse"].usages])
    assert list_densities(corrected["mouse"]) == [None, None]
    assert {usage.typicality for usage in corrected["mouse"].usages} == {None}
    restored = corrected.undo("mouse")["mouse"]
    assert (restored.usages, restored.history) == (original["mouse"].usages, original["mouse"].history)


def test_entry_without_vectors_drops_only_the_affected_figures():
    findings = analyse_topics(TABLE)[0].findings
    (original,) = findings.entries
    original = original.model_copy(update={"traits": original.traits.model_copy(update={"vectors": None})})
    entry = Analysis(findings.model_copy(update={"entries": [original]})).discard("mouse", MOVED_ID)["mouse"]
    assert list_densities(entry) == [None, list_densities(original)[1]]
    assert [usage.typicality for usage in entry.usages] == [
        None if "cheese" in usage.id else usage.typicality for usage in original.usages
    ]


def test_typicality_of_judged_usages_follows_the_graph():
    original = analyse_topics([[3], [1]])[0]["mouse"]
    nodes = {usage.id: (0, 0) for usage in original.usages}
    graph = Graph(nodes=nodes, edges=[(0, 1, 4), (1, 2, 3), (0, 3, 1)], judged=3, loss=0, relatedness=[])
    usages = [*original.usages[:3], original.usages[3].model_copy(update={"sense": None})]
    traits = original.traits.model_copy(update={"vectors": None})
    entry = original.model_copy(
        update={"usages": usages, "graph": graph, "traits": traits, "uncorrected": original}
    )
    assert [usage.typicality for usage in refresh_entry_statistics(entry).usages] == [4, 3.5, 3, None]
