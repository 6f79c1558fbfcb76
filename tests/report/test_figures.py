import sys

import pytest
from lxml import etree
from matplotlib.figure import Figure

from lscd_gen.errors import InputError
from lscd_gen.schemas.graph import Graph
from tests.support import count_tables
from tests.support.analyses import (
    HOSTILE_TEXT,
    build_analysis,
    build_entry,
    build_mouse_entry,
    build_three_word_analysis,
)


def list_legend_labels(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def test_plot_draws_shares_with_intervals_and_every_usage():
    entry = build_three_word_analysis()["mouse"]
    figure = entry.plot()
    shares, usage_map = figure.axes
    assert isinstance(figure, Figure) and figure.canvas.manager is None
    assert [list(line.get_ydata()) for line in shares.lines] == [[0.95, 0.4], [0, 0.6]]
    assert [tuple(segment[:, 1]) for segment in shares.collections[1].get_segments()] == [
        share.interval for share in entry.history.trajectories[1].shares
    ]
    assert [len(points.get_offsets()) for points in usage_map.collections] == [27, 12, 1]
    assert list_legend_labels(figure) == ["1  a small rodent", "2  a pointing device", "rare uses"]
    assert "matplotlib.pyplot" not in sys.modules


def test_share_lines_have_gap_at_period_without_usages():
    entry = count_tables.detect_entry_changes([[10, 0], [0, 0], *[[5, 5]] * 6])
    (axes,) = entry.plot().axes
    assert list(axes.lines[0].get_ydata()[:3]) == pytest.approx([1, float("nan"), 0.5], nan_ok=True)


def test_graph_figure_shows_edges_and_discarded_usages():
    entry = build_mouse_entry()
    nodes = {usage.id: usage.position for usage in entry.usages}
    graph = Graph(nodes=nodes, edges=[(0, 1, 4), (0, 2, 3), (0, 30, 1)], judged=3, loss=0, relatedness=[])
    analysis = build_analysis(entry.model_copy(update={"graph": graph})).discard("mouse", entry.usages[0].id)
    figure = analysis["mouse"].plot("graph")
    unrelated, related, discarded, *_ = figure.axes[0].collections
    assert (len(unrelated.get_segments()), len(related.get_segments())) == (1, 2)
    assert discarded.get_offsets().tolist() == [list(entry.usages[0].position)]
    assert list_legend_labels(figure)[-1] == "in no sense"


@pytest.mark.parametrize(
    ("word", "kind", "message"),
    [("mouse", "pie", "not 'pie'"), ("mouse", "graph", "shares, map"), ("zyzzyva", None, "no usage")],
)
def test_plot_rejects_unavailable_figure(word, kind, message):
    with pytest.raises(InputError, match=message):
        build_three_word_analysis()[word].plot(kind)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Glyph")
def test_svg_export_keeps_corpus_text_literal(tmp_path):
    definition = r"from $5 to $\frac 10"
    analysis = build_analysis(build_entry("../$x^$", {definition: (5, 5), HOSTILE_TEXT: (3, 3)}))
    paths = list(analysis.export(tmp_path, "svg").iterdir())
    assert len(paths) == 2
    for path in paths:
        texts = etree.parse(path).xpath("//*[local-name()='text']/text()")
        assert {"../$x^$", f"1  {definition}"} <= set(texts)


@pytest.mark.slow
@pytest.mark.parametrize(("image_format", "signature"), [("pdf", b"%PDF"), ("png", b"\x89PNG")])
def test_export_writes_one_file_per_word_and_kind(tmp_path, image_format, signature):
    directory = build_analysis(build_mouse_entry(), build_entry("absent", {})).export(tmp_path, image_format)
    assert {path.name: path.read_bytes()[:4] for path in directory.iterdir()} == {
        f"mouse-{kind}.{image_format}": signature for kind in ("shares", "map")
    }


def test_export_rejects_analysis_without_figures(tmp_path):
    with pytest.raises(InputError, match="no figure"):
        build_analysis(build_entry("absent", {})).export(tmp_path, "svg")
