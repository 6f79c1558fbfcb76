from lxml import html

from lscd_gen.report.page import render_report
from tests.support.analyses import build_analysis, build_entry

COLLOCATES_XPATH = "//dt[.='Collocates']/following-sibling::dd[1]/bdi/text()"


def test_report_renders_only_supplied_collocates():
    findings = build_analysis(build_entry("mouse", {"old": (5, 5), "new": (0, 5)})).findings
    page = html.fromstring(render_report(findings, {("mouse", 1): [], ("mouse", 2): ["click", "cursor"]}))
    assert page.xpath(COLLOCATES_XPATH) == ["click", "cursor"]
    assert page.xpath("//section[.//dt[.='Collocates']]/@data-sense") == ["2"]
