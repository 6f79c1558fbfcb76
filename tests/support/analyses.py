"""Builders of small analyses with known results."""

import csv

from lscd_gen.api.analysis import Analysis
from lscd_gen.change import detect_changes
from lscd_gen.schemas.findings import Entry, Findings, Signature
from lscd_gen.schemas.sense import AnnotatedUsage, Sense
from lscd_gen.schemas.text import Period
from lscd_gen.senses.quotations import select_quotations

PERIODS = [Period(label="1900-1949", start=1900, end=1949), Period(label="1950-1999", start=1950, end=1999)]
HOSTILE_TEXT = (
    '=1+1 </script><img src=x onerror=alert(1)><!-- {{ 7*7 }} {% x %} ]]> &amp; "q"\t\x00\x0b\x1b 😀\r\nend'
)


def build_entry(word, senses, periods=PERIODS, **fields):
    """Return an entry. ``senses`` maps definitions to counts by period; ``fields`` apply to every usage."""
    usages, records = [], []
    for sense_id, (definition, counts) in enumerate(senses.items(), 1):
        members = []
        for period, count in zip(periods, counts, strict=True):
            for index in range(count):
                prefix = fields.get("context", f"In case {index} of {period.label}, number {sense_id}, the ")
                usage = {
                    "id": f"{word}-{sense_id}-{period.start}-{index}",
                    "word": word,
                    "period": period.label,
                    "year": period.start + index % 10,
                    "date": str(period.start + index % 10),
                    "source": f"Gazette {index}",
                    "sense": sense_id,
                    "definition": f"{definition}, roughly",
                    "substitutes": [definition.split()[-1]],
                    "typicality": 3.5,
                    "doubtful": index == 5,
                    "position": (sense_id / (len(senses) + 1), index / count),
                }
                context_fields = {
                    "context": f"{prefix}{word} was seen.",
                    "start": len(prefix),
                    "end": len(prefix + word),
                }
                members.append(AnnotatedUsage(**usage | fields | context_fields))
        usages += members
        records.append(
            Sense(
                id=sense_id,
                definition=definition,
                pos="noun",
                substitutes=[definition.split()[-1]],
                quotations=select_quotations(members),
            )
        )
    return Entry(word=word, usages=usages, senses=records)


def build_analysis(*entries, periods=PERIODS, language="en"):
    signature = Signature(version="0", language=language, model="a/model", sample=20)
    findings = Findings(signature=signature, periods=periods, entries=list(entries), misassignment=0.01)
    return Analysis(detect_changes(findings))


def build_mouse_entry(scale=1):
    counts = {"a small rodent": (19, 8), "a pointing device": (0, 12), "a timid person": (1, 0)}
    return build_entry(
        "mouse", {gloss: (early * scale, late * scale) for gloss, (early, late) in counts.items()}
    )


def build_three_word_analysis():
    return build_analysis(
        build_mouse_entry(),
        build_entry("harbour", {"a haven for ships": (20, 20)}),
        build_entry("zyzzyva", {}),
    )


def build_hostile_analysis():
    senses = {HOSTILE_TEXT: (10, 2), f"@{HOSTILE_TEXT}": (0, 10)}
    return build_analysis(
        build_entry("-ism<b>", senses, context=HOSTILE_TEXT, source=HOSTILE_TEXT, date=HOSTILE_TEXT)
    )


def read_csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def read_directory_contents(directory):
    return {path.name: path.is_file() and path.read_bytes() for path in directory.iterdir()}
