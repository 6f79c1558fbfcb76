"""Matplotlib figures of one entry. Import this module lazily: matplotlib is slow to import."""

import io
import math
import textwrap
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib import font_manager, rcParams
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import PercentFormatter

from lscd_gen.errors import Argument, InputError
from lscd_gen.report.palette import COLOURS, assign_colour_indices
from lscd_gen.report.text import flatten_whitespace
from lscd_gen.report.wording import format_period_name
from lscd_gen.schemas.findings import Entry

_MARKERS = ".os^Dvp*X"
"""One per colour index, so that no figure depends on colour."""
_PANEL_WIDTH, _PANEL_HEIGHT, _LEGEND_LINE_HEIGHT = 4.2, 3.4, 0.19
"""In inches."""
_LEGEND_CHARACTERS_PER_PANEL = 58
_MAX_LEGEND_LINES = 3
"""Per sense."""
_MAX_TICK_COUNT = 10
_MAX_TICK_LABEL_LENGTH = 24
_MAX_ERROR_BAR_PERIODS = 6
"""With more periods, intervals are drawn as bands."""
_MIN_RELATED_WEIGHT = 2.5
"""The midpoint of the DURel scale."""
_UNASSIGNED_COLOUR = "#655e55"


class EntryFigure(Figure):
    """A figure that a notebook displays without pyplot."""

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png")
        return buffer.getvalue()


def list_figure_kinds(entry: Entry) -> list[str]:
    """Return the kinds of figure for which ``entry`` has data."""
    has_data = {
        "shares": bool(entry.history.trajectories),
        "map": any(usage.position and usage.sense is not None for usage in entry.usages),
        "graph": bool(entry.graph and entry.graph.nodes),
    }
    return [kind for kind in _PANEL_DRAWERS if has_data[kind]]


def plot_entry(entry: Entry, kind: str | None = None) -> Figure:
    """Return the figure of ``entry`` with the panel ``kind``, or with all panels. See ``Entry.plot``."""
    if kind is not None and kind not in _PANEL_DRAWERS:
        raise InputError(t"{Argument('kind')} must be one of {', '.join(_PANEL_DRAWERS)}, not {kind!r}.")
    available_kinds = list_figure_kinds(entry)
    if not available_kinds:
        raise InputError(f"Cannot plot {entry.word!r}: it has no usage in any sense.")
    if kind and kind not in available_kinds:
        raise InputError(
            f"{entry.word!r} has no data for the figure {kind!r}.",
            f"Choose from {', '.join(available_kinds)}.",
        )
    kinds = [kind] if kind else available_kinds
    colour_indices = assign_colour_indices(entry)
    handles = _build_legend_handles(entry, colour_indices, kinds)
    line_count = sum(str(handle.get_label()).count("\n") + 1 for handle in handles)
    size = _PANEL_WIDTH * len(kinds), _PANEL_HEIGHT + _LEGEND_LINE_HEIGHT * line_count
    figure = EntryFigure(figsize=size, layout="constrained")
    figure.suptitle(flatten_whitespace(entry.word), fontweight="bold")
    for index, panel_kind in enumerate(kinds, 1):
        axes = figure.add_subplot(1, len(kinds), index)
        axes.tick_params(labelsize=8)
        _PANEL_DRAWERS[panel_kind](axes, entry, colour_indices)
    figure.legend(handles=handles, loc="outside lower left", frameon=False, fontsize=8)

    texts = figure.findobj(Text)
    font_families = _select_font_families("".join(text.get_text() for text in texts))
    for text in texts:
        # Corpus text such as "$5 or $10" is neither mathtext nor TeX.
        text.set(parse_math=False, usetex=False, fontfamily=font_families)
    return figure


def _draw_shares(axes: Axes, entry: Entry, colour_indices: Mapping[int, int]) -> None:
    snapshots = entry.history.snapshots
    positions = np.arange(len(snapshots))
    trajectories = [item for item in entry.history.trajectories if item.sense in colour_indices]
    for index, trajectory in enumerate(trajectories):
        colour_index = colour_indices[trajectory.sense]
        colour = COLOURS[colour_index]
        # NaN leaves a gap at a period without usages.
        shares, lows, highs = np.array(
            [(share.share, *(share.interval or (None, None))) for share in trajectory.shares], dtype=float
        ).T
        if len(snapshots) <= _MAX_ERROR_BAR_PERIODS:
            # The offset keeps the senses' error bars apart.
            x = positions + (index - (len(trajectories) - 1) / 2) * min(0.05, 0.4 / len(trajectories))
            axes.vlines(x, lows, highs, color=colour, linewidth=1)
        else:
            x = positions.astype(float)
            axes.fill_between(x, lows, highs, color=colour, alpha=0.15, linewidth=0)
        axes.plot(x, shares, color=colour, marker=_MARKERS[colour_index], markersize=4.5, clip_on=False)
    step = math.ceil(len(snapshots) / _MAX_TICK_COUNT)
    labels = [_format_tick_label(snapshot.period) for snapshot in snapshots[::step]]
    if len(labels) <= 3:
        sizes = [snapshot.usages for snapshot in snapshots]
        axes.set_xticks(positions, [f"{label}\nn = {n}" for label, n in zip(labels, sizes, strict=True)])
    else:
        axes.set_xticks(positions[::step], labels, rotation=40, ha="right", rotation_mode="anchor")
    axes.set(xlim=(-0.4, len(snapshots) - 0.6), ylim=(-0.02, 1.02))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_title("Share of each sense, with 95% intervals", fontsize=9)


def _draw_map(axes: Axes, entry: Entry, colour_indices: Mapping[int, int]) -> None:
    points = {
        usage.id: usage.position for usage in entry.usages if usage.position and usage.sense is not None
    }
    _draw_usages(axes, entry, colour_indices, points)
    axes.set_title("Map of usages: related ones lie close together", fontsize=9)


def _draw_graph(axes: Axes, entry: Entry, colour_indices: Mapping[int, int]) -> None:
    assert entry.graph
    points = list(entry.graph.nodes.values())
    for is_related, colour in ((False, "#dad3c5"), (True, "#201d1a73")):
        segments = [
            (points[source], points[target])
            for source, target, weight in entry.graph.edges
            if (weight >= _MIN_RELATED_WEIGHT) == is_related
        ]
        axes.add_collection(LineCollection(segments, colors=colour, linewidths=0.4, zorder=0))
    _draw_usages(axes, entry, colour_indices, entry.graph.nodes)
    axes.set_aspect("equal")
    axes.set_title("Usage graph: dark edges join related usages", fontsize=9)


def _draw_usages(
    axes: Axes, entry: Entry, colour_indices: Mapping[int, int], points: Mapping[str, tuple[float, float]]
) -> None:
    """Draw a marker at each of ``points``, whose keys are usage ids. The earlier periods' are hollow."""
    periods = [snapshot.period for snapshot in entry.history.snapshots]
    early_periods = set(periods[: len(periods) // 2])
    for sense_id in (None, *(sense.id for sense in entry.senses)):
        usages = [usage for usage in entry.usages if usage.sense == sense_id and usage.id in points]
        if not usages:
            continue
        x, y = np.array([points[usage.id] for usage in usages]).T
        if sense_id is None:
            axes.scatter(x, y, s=16, marker="x", color=_UNASSIGNED_COLOUR, linewidths=0.9)
            continue
        colour_index = colour_indices.get(sense_id, 0)
        colour = COLOURS[colour_index]
        fills = ["white" if usage.period in early_periods else colour for usage in usages]
        axes.scatter(x, y, s=24, marker=_MARKERS[colour_index], c=fills, edgecolors=colour, linewidths=0.9)
    # The y axis points down, as in the report.
    axes.set(xticks=[], yticks=[], xlim=(-0.05, 1.05), ylim=(1.05, -0.05))
    axes.spines[:].set_color(COLOURS[0])
    if early_periods:
        first_late_period = _format_tick_label(periods[len(periods) // 2])
        axes.set_xlabel(f"Hollow markers are from before {first_late_period}", fontsize=8)


_PANEL_DRAWERS: dict[str, Callable[[Axes, Entry, Mapping[int, int]], None]] = {
    "shares": _draw_shares,
    "map": _draw_map,
    "graph": _draw_graph,
}


def _build_legend_handles(
    entry: Entry, colour_indices: Mapping[int, int], kinds: Sequence[str]
) -> list[Line2D]:
    def build_handle(label: str, colour: str, marker: str) -> Line2D:
        width = _LEGEND_CHARACTERS_PER_PANEL * len(kinds)
        label = textwrap.fill(flatten_whitespace(label), width, max_lines=_MAX_LEGEND_LINES, placeholder=" …")
        return Line2D([], [], label=label, color=colour, marker=marker, markersize=5, linestyle="")

    handles = [
        build_handle(
            f"{sense.id}  {sense.definition or ', '.join(sense.substitutes)}", COLOURS[index], _MARKERS[index]
        )
        for sense in entry.senses
        if (index := colour_indices.get(sense.id))
    ]
    if kinds != ["shares"] and any(usage.sense not in (None, *colour_indices) for usage in entry.usages):
        handles.append(build_handle("rare uses", COLOURS[0], _MARKERS[0]))
    nodes = entry.graph.nodes if entry.graph and "graph" in kinds else {}
    if any(usage.sense is None and usage.id in nodes for usage in entry.usages):
        handles.append(build_handle("in no sense", _UNASSIGNED_COLOUR, "x"))
    return handles


def _format_tick_label(period_label: str) -> str:
    label = flatten_whitespace(format_period_name(period_label))
    return label if len(label) <= _MAX_TICK_LABEL_LENGTH else label[: _MAX_TICK_LABEL_LENGTH - 1] + "…"


def _select_font_families(text: str) -> list[str]:
    """Return the configured font families, then installed ones with the glyphs of ``text`` that they lack."""
    families = list(rcParams["font.family"])
    default_font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    missing = {code for code in map(ord, text.replace("\n", "")) if not default_font.get_char_index(code)}
    for font in font_manager.fontManager.ttflist:
        # The Last Resort font has a placeholder glyph for every character.
        if missing and font.style == "normal" and "lastresort" not in font.name.lower().replace(" ", ""):
            try:
                covered = missing & font_manager.get_font(font.fname).get_charmap().keys()
            except OSError, RuntimeError:  # The font cache lists a file that is gone or unreadable.
                continue
            if covered:
                families.append(font.name)
                missing -= covered
    return families
