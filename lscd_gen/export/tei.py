"""Draft entries in TEI Lex-0."""

from lxml import etree
from lxml.builder import ElementMaker

from lscd_gen.report.entry_views import EntryView, SenseView, build_entry_views
from lscd_gen.report.text import (
    extract_excerpt,
    format_citation,
    format_usage_date,
    replace_control_characters,
)
from lscd_gen.report.wording import format_event_name, format_provenance
from lscd_gen.schemas.findings import Findings
from lscd_gen.schemas.sense import AnnotatedUsage

_TEI_NAMESPACE = "http://www.tei-c.org/ns/1.0"
_XML_ID, _XML_LANG = (f"{{http://www.w3.org/XML/1998/namespace}}{name}" for name in ("id", "lang"))
_TEI = ElementMaker(namespace=_TEI_NAMESPACE, nsmap={None: _TEI_NAMESPACE})


def serialise_tei(findings: Findings) -> bytes:
    """Return ``findings`` as a UTF-8 XML document with one entry per word."""
    language = findings.signature.language
    header = _TEI.teiHeader(
        _TEI.fileDesc(
            _TEI.titleStmt(_TEI.title(replace_control_characters(format_provenance(findings)))),
            _TEI.publicationStmt(
                _TEI.publisher("Unpublished"),
                _TEI.availability(_TEI.licence("The quotations are under the terms of their sources.")),
            ),
        ),
        _TEI.profileDesc(
            _TEI.langUsage(
                _TEI.language(language, ident=language, role="objectLanguage"),
                _TEI.language("en", ident="en", role="workingLanguage"),
            )
        ),
    )
    entries = [
        _build_entry(view, f"e{number}", language)
        for number, view in enumerate(build_entry_views(findings), 1)
    ]
    root = _TEI.TEI(header, _TEI.text(_TEI.body(*entries)), type="lex-0")
    return bytes(etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True))


def _build_entry(entry_view: EntryView, entry_id: str, language: str) -> etree._Element:
    sense_views = [*entry_view.senses, *entry_view.rare_senses]
    pos_tags = {view.sense.pos for view in sense_views}
    return _TEI.entry(
        {_XML_ID: entry_id, _XML_LANG: language, "type": "mainEntry"},
        _TEI.form(_TEI.orth(replace_control_characters(entry_view.entry.headword)), type="lemma"),
        *_build_grammar_groups(pos_tags.pop() if len(pos_tags) == 1 else ""),
        _TEI.note(replace_control_characters(entry_view.finding), {_XML_LANG: "en"}),
        *(_build_sense(view, entry_id) for view in sense_views),
    )


def _build_sense(view: SenseView, entry_id: str) -> etree._Element:
    sense = view.sense
    frequencies = "; ".join(f"{share.periods[0]}: {share.count} of {share.total}" for share in view.shares)
    return _TEI.sense(
        {_XML_ID: f"{entry_id}.{sense.id}", "n": str(sense.id)},
        *_build_grammar_groups(sense.pos),
        *([_TEI("def", replace_control_characters(sense.definition))] if sense.definition else []),
        _TEI.usg(replace_control_characters(frequencies), {_XML_LANG: "en"}, type="frequency"),
        *(
            _TEI.usg(f"{format_event_name(event)} in the sample", {_XML_LANG: "en"}, type="hint")
            for event in view.events
        ),
        *(
            _TEI.xr(_TEI.ref(replace_control_characters(substitute), type="entry"), type="synonymy")
            for substitute in sense.substitutes
        ),
        *map(_build_example, view.quotations),
    )


def _build_grammar_groups(pos: str) -> list[etree._Element]:
    return [_TEI.gramGrp(_TEI.gram(replace_control_characters(pos), type="pos"))] if pos else []


def _build_example(usage: AnnotatedUsage) -> etree._Element:
    excerpt = extract_excerpt(usage)
    date_attributes = {"when": f"{usage.year:0{4 + (usage.year < 0)}d}"} if usage.year else {}
    return _TEI.cit(
        _TEI.quote(
            replace_control_characters(excerpt.before),
            _TEI.seg(replace_control_characters(excerpt.word)),
            replace_control_characters(excerpt.after),
        ),
        _TEI.bibl(
            _TEI.title(replace_control_characters(format_citation(usage))),
            _TEI.date(replace_control_characters(format_usage_date(usage)), date_attributes),
        ),
        type="example",
    )
