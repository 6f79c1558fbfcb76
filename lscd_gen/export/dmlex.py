"""Draft entries in the JSON form of DMLex 1.0, which forbids empty strings and custom properties."""

import json
from collections import Counter

from lscd_gen.report.entry_views import SenseView, build_entry_views
from lscd_gen.report.text import extract_excerpt, format_citation, format_usage_date
from lscd_gen.report.wording import format_event_name, format_provenance
from lscd_gen.schemas.findings import Findings
from lscd_gen.schemas.sense import AnnotatedUsage


def serialise_dmlex(findings: Findings) -> str:
    """Return ``findings`` as a DMLex lexicographic resource, with one entry per word and part of speech."""
    entries = []
    homograph_counts: Counter[str] = Counter()
    for entry_number, entry_view in enumerate(build_entry_views(findings), 1):
        sense_views, headword = [*entry_view.senses, *entry_view.rare_senses], entry_view.entry.headword
        # In DMLex the part of speech is a property of the entry, so a noun and a verb are two entries.
        for pos in dict.fromkeys(view.sense.pos for view in sense_views) or [""]:
            homograph_counts[headword] += 1
            senses = [_build_sense(view, f"e{entry_number}") for view in sense_views if view.sense.pos == pos]
            entries.append(
                {
                    "headword": headword,
                    "homographNumber": str(homograph_counts[headword]),
                    "partsOfSpeech": [pos] if pos else [],
                    "senses": senses,
                }
            )
    for entry in entries:
        if homograph_counts[str(entry["headword"])] == 1:
            del entry["homographNumber"]
    resource = {
        "title": format_provenance(findings),
        "langCode": findings.signature.language,
        "entries": entries,
    }
    return json.dumps(resource, ensure_ascii=False, indent=1)


def _build_sense(view: SenseView, entry_id: str) -> dict[str, object]:
    sense = view.sense
    # Indicators must be unique within an entry, so each starts with the sense id.
    indicator = f"{sense.id} {', '.join(sense.substitutes[:3])}".strip()
    examples_by_text = {example["text"]: example for example in map(_build_example, view.quotations)}
    return {
        "id": f"{entry_id}.{sense.id}",
        "indicator": indicator,
        "labels": list(dict.fromkeys(map(format_event_name, view.events))),
        "definitions": [{"text": sense.definition}] if sense.definition else [],
        "examples": list(examples_by_text.values()),
    }


def _build_example(usage: AnnotatedUsage) -> dict[str, object]:
    excerpt, citation, date = extract_excerpt(usage), format_citation(usage), format_usage_date(usage)
    return {
        "text": excerpt.before + excerpt.word + excerpt.after,
        "sourceElaboration": citation if date in citation else f"{citation}, {date}",
        "headwordMarkers": [
            {"startIndex": len(excerpt.before), "endIndex": len(excerpt.before + excerpt.word)}
        ],
    }
