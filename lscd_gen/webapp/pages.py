"""Rendering the workbench's pages. The entry page is the offline report's, restricted to one word."""

import base64
import hashlib
from functools import cache
from pathlib import Path

from jinja2 import ChoiceLoader, Environment, FileSystemLoader
from markupsafe import Markup

from lscd_gen.corpus.dates import format_year
from lscd_gen.report.entry_views import build_entry_views
from lscd_gen.report.page import build_page_context
from lscd_gen.report.templating import TEMPLATE_DIRECTORY, get_template_environment, load_stylesheet
from lscd_gen.schemas.findings import Entry, Findings
from lscd_gen.senses.collocates import find_collocates
from lscd_gen.webapp.downloads import list_download_names
from lscd_gen.webapp.workbench import Workbench

_WORKBENCH_TEMPLATE_DIRECTORY = Path(__file__).parent / "templates"
_MAX_BACKGROUND_USAGES = 2_000
"""Collocates are ranked against this many usages of other words, so that the time per entry is bounded."""


def render_home_page(workbench: Workbench) -> str:
    """Return the page with the word index, the corpus form and the downloads of ``workbench``."""
    version = workbench.version
    findings = None if workbench.analysis is None else workbench.analysis.findings
    return _render_standalone_page(
        "workbench_home",
        version=version,
        findings=findings,
        entry_views=build_entry_views(findings) if findings else [],
        settings=workbench.settings.model_dump(exclude_none=True) if workbench.settings else {},
        preview=workbench.preview,
        directory=str(workbench.directory),
        download_names=list_download_names(workbench) if findings else [],
    )


def render_judgment_page(findings: Findings, entry: Entry, version: int) -> str:
    """Return the page on which pairs of ``entry`` are judged. ``version`` is that of the workbench."""
    return _render_standalone_page("workbench_judgment", version=version, findings=findings, entry=entry)


def render_entry_page(findings: Findings, entry: Entry, version: int) -> str:
    """Return the page of ``entry``, one of ``findings``. ``version`` is that of the workbench."""
    background_entries, usage_count = [], 0
    for other in findings.entries:
        if other is not entry and (usage_count := usage_count + len(other.usages)) <= _MAX_BACKGROUND_USAGES:
            background_entries.append(other)
    corrections = [revision for revision in findings.corrections if revision.word == entry.word]
    context = build_page_context(
        findings.model_copy(update={"entries": [entry], "corrections": corrections}),
        find_collocates([entry, *background_entries]),
        _load_scripts("client", "server_store", "entry_tools", "teaching"),
    )
    template = _get_environment().get_template("workbench_entry.html")
    return template.render(context, version=version, stylesheet=_load_stylesheets())


def _render_standalone_page(name: str, **variables: object) -> str:
    script = _load_scripts("client", name)
    template = _get_environment().get_template(f"{name}.html")
    return template.render(
        variables,
        stylesheet=_load_stylesheets(),
        script=Markup(script),
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


@cache
def _get_environment() -> Environment:
    loaders = [FileSystemLoader(path) for path in (_WORKBENCH_TEMPLATE_DIRECTORY, TEMPLATE_DIRECTORY)]
    environment = get_template_environment().overlay(loader=ChoiceLoader(loaders))
    environment.filters = environment.filters | {"format_year": format_year}
    return environment


def _load_scripts(*stems: str) -> str:
    return "\n".join((_WORKBENCH_TEMPLATE_DIRECTORY / f"{stem}.js").read_text("utf-8") for stem in stems)


def _load_stylesheets() -> Markup:
    return load_stylesheet() + Markup((_WORKBENCH_TEMPLATE_DIRECTORY / "workbench.css").read_text("utf-8"))
