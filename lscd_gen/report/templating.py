"""The Jinja environment and the stylesheet that all HTML pages share."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from lscd_gen.report.chart_layout import list_year_ticks, spread_labels
from lscd_gen.report.text import (
    extract_excerpt,
    format_citation,
    format_usage_date,
    replace_control_characters,
)
from lscd_gen.report.wording import (
    VERDICT_LABELS,
    format_count,
    format_event_name,
    format_list,
    format_period_name,
    format_rate,
    list_notices,
)

TEMPLATE_DIRECTORY = Path(__file__).parent / "templates"
_MISSING_VALUE = "–"


@cache
def get_template_environment() -> Environment:
    """Return the environment, which escapes HTML and replaces control characters in every string."""
    environment = Environment(
        loader=FileSystemLoader(TEMPLATE_DIRECTORY),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: replace_control_characters(value) if type(value) is str else value,
    )
    environment.filters |= {
        "extract_excerpt": extract_excerpt,
        "format_citation": format_citation,
        "format_count": format_count,
        "format_css_percentage": "{:.1%}".format,
        "format_decimal": _format_decimal,
        "format_event_name": format_event_name,
        "format_list": format_list,
        "format_percentage": "{:.0%}".format,
        "format_period_name": format_period_name,
        "format_probability": _format_probability,
        "format_rate": format_rate,
        "format_usage_date": format_usage_date,
        "list_notices": list_notices,
        "list_year_ticks": list_year_ticks,
        "spread_labels": spread_labels,
    }
    environment.globals["verdict_labels"] = VERDICT_LABELS
    return environment


def load_stylesheet() -> Markup:
    """Return all CSS files in ``TEMPLATE_DIRECTORY``, concatenated in name order."""
    return Markup("\n".join(path.read_text("utf-8") for path in sorted(TEMPLATE_DIRECTORY.glob("*.css"))))


def _format_decimal(value: float | None) -> str:
    return _MISSING_VALUE if value is None else f"{value:z.2f}"


def _format_probability(value: float | None) -> str:
    if value is None:
        return _MISSING_VALUE
    return "< 0.001" if value < 0.001 else f"{value:.3f}"
