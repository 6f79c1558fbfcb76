import numpy as np
import pytest

from lscd_gen.schemas.sense import AnnotatedUsage
from lscd_gen.senses.description import describe_senses


def test_description_uses_shared_definition_and_distinctive_substitutes():
    rows = [(1, "a waterside", ["shore", "place"])] * 3 + [(1, "a lender", ["edge"])]
    rows += [(2, "to deposit money", ["save", "place"])] * 3
    usages = [
        AnnotatedUsage(
            id=str(index),
            word="w",
            context="A w.",
            start=2,
            end=3,
            sense=sense_id,
            definition=definition,
            substitutes=substitutes,
        )
        for index, (sense_id, definition, substitutes) in enumerate(rows)
    ]
    embeddings = dict(zip(["a waterside", "a lender", "to deposit money"], np.eye(3), strict=True))
    assert [
        (sense.definition, sense.pos, sense.substitutes)
        for sense in describe_senses(usages, embeddings, "en")
    ] == [
        ("a waterside", "noun", ["shore", "place"]),
        ("to deposit money", "verb", ["save", "place"]),
    ]


@pytest.mark.parametrize(
    ("definition", "pos"),
    [
        ("protection from harm", "noun"),
        ("kindness or mercy", "noun"),
        ("mentioned before", ""),
        ("quick", ""),
        ("the same in all parts", "adjective"),
    ],
)
def test_part_of_speech_is_inferred_from_definition_wording(definition, pos):
    usage = AnnotatedUsage(id="1", word="w", context="A w.", start=2, end=3, sense=1, definition=definition)
    assert describe_senses([usage], {definition: np.ones(1)}, "en")[0].pos == pos
