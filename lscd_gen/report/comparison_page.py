"""The HTML page that compares two words."""

from collections.abc import Sequence

from lscd_gen.report.templating import get_template_environment, load_stylesheet
from lscd_gen.report.wording import format_trend_sentence
from lscd_gen.schemas.change import SimilarityTrend
from lscd_gen.schemas.text import Period


def render_comparison_page(trend: SimilarityTrend, periods: Sequence[Period]) -> str:
    """Return a self-contained HTML page of ``trend``, whose overlaps correspond to ``periods``."""
    template = get_template_environment().get_template("comparison.html")
    return template.render(
        trend=trend, periods=list(periods), finding=format_trend_sentence(trend), stylesheet=load_stylesheet()
    )
