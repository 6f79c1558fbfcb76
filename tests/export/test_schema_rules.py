"""The rules of TEI Lex-0 0.9.5 (its ODD) and DMLex 1.0 (its JSON schema) for the exported elements."""

import json
import re

import pytest
from lxml import etree

from tests.support.analyses import build_hostile_analysis, build_three_word_analysis

# Element → a pattern of its children's names.
LEX0_CONTENT = {
    "TEI": "teiHeader text ",
    "teiHeader": "fileDesc profileDesc ",
    "fileDesc": "titleStmt publicationStmt ",
    "titleStmt": "(title )+",
    "publicationStmt": "(publisher )+availability ",
    "availability": "(licence )+",
    "profileDesc": "langUsage ",
    "langUsage": "(language )+",
    "text": "body ",
    "body": "(entry )+",
    "entry": "(form |gramGrp |note |sense )+",
    "form": "(orth )*",
    "gramGrp": "(gram )*",
    "sense": "(gramGrp |def |usg |xr |cit )*",
    "xr": "(ref )*",
    "cit": "(quote |bibl )+",
    "quote": "(seg )*",
    "bibl": "(title |date )*",
}
# Element → its required attributes, each with a pattern of its values.
LEX0_ATTRIBUTES = {
    "TEI": {"type": "lex-0"},
    "language": {"ident": ".+", "role": "(object|working|source|target)Language"},
    "entry": {"id": ".+", "lang": ".+", "type": "mainEntry|wordFamily|homonymicEntry|relatedEntry"},
    "sense": {"id": ".+"},
    "gram": {"type": "pos"},
    "usg": {"type": "frequency|hint"},
    "xr": {"type": "synonymy"},
    "ref": {"type": "entry|sense|bibliography|example"},
    "cit": {"type": "example|translation|translationEquivalent|etymon|cognate|cognateSet"},
}
# Object → the type of each allowed property, then the required properties.
DMLEX_OBJECTS = {
    "resource": ({"title": str, "langCode": str, "entries": list}, {"langCode"}),
    "entries": (
        {"headword": str, "homographNumber": str, "partsOfSpeech": list, "senses": list},
        {"headword"},
    ),
    "senses": ({"id": str, "indicator": str, "labels": list, "definitions": list, "examples": list}, set()),
    "definitions": ({"text": str}, {"text"}),
    "examples": ({"text": str, "sourceElaboration": str, "headwordMarkers": list}, {"text"}),
    "headwordMarkers": ({"startIndex": int, "endIndex": int}, {"startIndex", "endIndex"}),
}

pytestmark = pytest.mark.parametrize("build_input", [build_three_word_analysis, build_hostile_analysis])


def test_tei_follows_lex_0_content_models(tmp_path, build_input):
    for element in etree.parse(build_input().export(tmp_path, "tei")).iter():
        name = etree.QName(element).localname
        assert re.fullmatch(
            LEX0_CONTENT.get(name, ""), "".join(f"{etree.QName(child).localname} " for child in element)
        )
        attributes = {etree.QName(key).localname: value for key, value in element.items()}
        for key, pattern in LEX0_ATTRIBUTES.get(name, {}).items():
            assert re.fullmatch(pattern, attributes[key])
        if name in ("entry", "sense", "cit"):
            assert not "".join(element.xpath("text()")).strip()


def assert_dmlex_rules(kind, node):
    types, required_names = DMLEX_OBJECTS[kind]
    assert required_names <= node.keys()
    for name, value in node.items():
        assert type(value) is types[name]
        assert value >= 0 if types[name] is int else value != ""
        if name in DMLEX_OBJECTS:
            for child in value:
                assert_dmlex_rules(name, child)
        elif types[name] is list:
            assert all(isinstance(tag, str) and tag for tag in value)
            assert len(set(value)) == len(value)


def test_dmlex_follows_types_and_uniqueness_rules(tmp_path, build_input):
    resource = json.loads(build_input().export(tmp_path, "dmlex").read_bytes())
    assert_dmlex_rules("resource", resource)
    sense_ids = [sense["id"] for entry in resource["entries"] for sense in entry["senses"]]
    assert len(set(sense_ids)) == len(sense_ids)
