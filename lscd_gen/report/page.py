"""The report: one self-contained HTML page."""

import base64
import hashlib
import json
from collections.abc import Mapping, Sequence

from markupsafe import Markup

from lscd_gen.corrections.entries import match_original_senses
from lscd_gen.corrections.log import get_snapshot_id, group_revisions
from lscd_gen.corrections.replay import replay_log
from lscd_gen.report.entry_views import EntryView, build_entry_views
from lscd_gen.report.templating import TEMPLATE_DIRECTORY, get_template_environment, load_stylesheet
from lscd_gen.report.text import format_citation, format_usage_date, replace_control_characters
from lscd_gen.report.wording import format_period_name
from lscd_gen.schemas.correction import CORRECTIONS_FORMAT, Revision
from lscd_gen.schemas.findings import Findings

# Concatenated into one script with a shared scope. main.js uses the others, so it must be last.
_SCRIPT_FILES = (
    "common.js",
    "word_index.js",
    "navigation.js",
    "concordance.js",
    "usage_map.js",
    "replay.js",
    "revision_editor.js",
    "persistence.js",
    "editing_controls.js",
    "main.js",
)


def render_report(findings: Findings, collocates: Mapping[tuple[str, int], Sequence[str]]) -> str:
    """Render the report.

    Args:
        findings: The analysis to show.
        collocates: The collocates of each (word, sense id), as ``find_collocates`` returns them.

    Returns:
        An HTML document with inline styles, script and data. It makes no requests.
    """
    template = get_template_environment().get_template("page.html")
    return template.render(build_page_context(findings, collocates))


def build_page_context(
    findings: Findings, collocates: Mapping[tuple[str, int], Sequence[str]], extra_script: str = ""
) -> dict[str, object]:
    """Return the variables of ``page.html``, and of the templates that extend it.

    ``findings`` and ``collocates`` are as in ``render_report``. ``extra_script`` runs before ``main.js``.
    """
    entry_views = build_entry_views(findings)
    *modules, main_script = ((TEMPLATE_DIRECTORY / name).read_text("utf-8") for name in _SCRIPT_FILES)
    script = "\n".join([*modules, extra_script, main_script])
    return {
        "findings": findings,
        "entry_views": entry_views,
        "collocates": collocates,
        "stylesheet": load_stylesheet(),
        "script": Markup(script),
        "script_digest": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "script_data": _serialise_script_data(entry_views, findings),
    }


def _serialise_script_data(entry_views: Sequence[EntryView], findings: Findings) -> Markup:
    """Return the JSON that the script reads. ``common.js`` declares its types."""
    revisions = group_revisions(findings.corrections)
    script_data = {
        "correctionsFormat": CORRECTIONS_FORMAT,
        "corrections": [revision.model_dump() for revision in findings.corrections],
        "language": findings.signature.language,
        "periods": [
            replace_control_characters(format_period_name(period.label)) for period in findings.periods
        ],
        "entries": [
            _build_entry_data(entry_view, findings, revisions.get(entry_view.entry.word, []))
            for entry_view in entry_views
        ],
    }
    serialised = json.dumps(script_data, ensure_ascii=False, separators=(",", ":"))
    # Only "<" can end a script element or start a comment in it.
    return Markup(serialised.replace("<", "\\u003c"))


def _build_entry_data(
    entry_view: EntryView, findings: Findings, revisions: Sequence[Revision]
) -> dict[str, object]:
    """Return the data from which the script searches, edits and renders one entry."""
    period_indices = {period.label: index for index, period in enumerate(findings.periods)}
    entry, replay = entry_view.entry, replay_log(entry_view.entry, revisions)
    dictionary_definitions = {sense.id: sense.definition for sense in entry.dictionary or []}
    colour_indices = {sense_view.sense.id: sense_view.colour_index for sense_view in entry_view.senses}
    return {
        "word": entry.word,
        "seen": replay.seen,
        "snapshotId": get_snapshot_id(replay.seen),
        "steps": [
            step.model_dump() | {"inferredUsages": replay.inferred_usages.get(step.id, [])}
            for step in replay.steps
        ],
        # Including senses that corrections have removed, which an undo restores.
        "modelSenses": [
            {
                "key": replay.get_sense_key(sense_id),
                "definition": replace_control_characters(sense.definition),
                "pos": replace_control_characters(sense.pos),
            }
            for sense_id, sense in match_original_senses(replay).items()
        ],
        "senses": [
            {
                "id": sense.id,
                "colourIndex": colour_indices.get(sense.id, 0),
                "key": replay.get_sense_key(sense.id),
                "pos": replace_control_characters(sense.pos),
                "substitutes": [replace_control_characters(substitute) for substitute in sense.substitutes],
            }
            for sense in entry.senses
        ],
        "usages": [
            {
                "id": usage.id,
                "outOfSample": entry_view.usage_indices[usage.id] >= len(entry.usages),
                "periodIndex": period_indices.get(usage.period, -1),
                "year": usage.year,
                "date": replace_control_characters(format_usage_date(usage)),
                "citation": replace_control_characters(format_citation(usage)),
                "dictionarySense": replace_control_characters(dictionary_definitions.get(usage.listed, "")),
                # Split in Python, whose offsets count code points; JavaScript's count UTF-16 units.
                "segments": [
                    replace_control_characters(segment)
                    for segment in (usage.context[: usage.start], usage.form, usage.context[usage.end :])
                ],
                "definition": replace_control_characters(usage.definition),
                "doubtful": usage.doubtful,
                "position": usage.position and [round(coordinate, 3) for coordinate in usage.position],
                "graphPosition": entry.graph and entry.graph.nodes.get(usage.id),
            }
            for usage in entry.all_usages
        ],
    }
