import pytest

from lscd_gen import Annotator
from lscd_gen.schemas.findings import Entry
from lscd_gen.schemas.sense import AnnotatedUsage, Sense
from lscd_gen.senses.phrases import define_phrases, find_fixed_phrase

OTHER_CONTEXTS = ["The *dog* barked at the end of the lane.", "The *dog*, a terrier, ran to the gate."] * 3


def build_usages(*senses):
    texts = [(sense, text) for sense, group in enumerate(senses, 1) for text in group]
    return [
        AnnotatedUsage(
            id=str(number),
            word="dog",
            context=text.replace("*", ""),
            start=text.index("*"),
            end=text.rindex("*") - 1,
            sense=sense,
        )
        for number, (sense, text) in enumerate(texts)
    ]


@pytest.mark.parametrize(
    ("members", "other_contexts", "expected_phrase"),
    [
        (["He ate a hot *dog* with mustard.", "One hot *dog*, please."] * 3, OTHER_CONTEXTS, "hot dog"),
        (["*Dog* days are hot.", "In the *dog* days.", "Such *dog* days!"] * 2, OTHER_CONTEXTS, "dog days"),
        (["It was hot. *Dog* and man slept.", "Hot, *dog* or no."] * 3, OTHER_CONTEXTS, None),
        (["Beware the *dog*, said the sign on the gate."] * 6, OTHER_CONTEXTS, None),
        (["A hot *dog*."] * 6 + ["Fire *dog*."] * 4, OTHER_CONTEXTS, None),
        (["A hot *dog*."] * 4, OTHER_CONTEXTS, None),
        (["A hot *dog*."] * 6, [], None),
        (["The hunt is by *dog*, by the lake by the mill."] * 6, OTHER_CONTEXTS, "by dog"),
        (["Beware the *dog*, said the sign on the gate."] * 6, ["A *dog*, to the gate."] * 6, None),
    ],
    ids=[
        "before",
        "after",
        "across punctuation",
        "function word",
        "too mixed",
        "too few",
        "only sense",
        "idiom",
        "article",
    ],
)
def test_fixed_phrase_must_distinguish_sense(members, other_contexts, expected_phrase):
    all_usages = build_usages(members, other_contexts)
    phrase_usage = find_fixed_phrase(all_usages[: len(members)], all_usages)
    assert (phrase_usage and phrase_usage.word) == expected_phrase
    assert phrase_usage is None or phrase_usage.form.lower() == expected_phrase


def test_combining_accents_and_line_breaks_give_same_phrase():
    all_usages = build_usages(["A cafe\u0301\n*dog*.", "My café  *dog*."] * 3, OTHER_CONTEXTS)
    assert find_fixed_phrase(all_usages[:6], all_usages).word == "café dog"


@pytest.mark.model
def test_only_sense_with_phrase_is_redefined(small_model):
    senses = [Sense(id=number, definition="an animal") for number in (1, 2)]
    entry = Entry(
        word="dog",
        usages=build_usages(["They hired a guard *dog*, to watch the house."] * 6, OTHER_CONTEXTS),
        senses=senses,
    )
    (defined,) = define_phrases([entry], Annotator(small_model).get_calibrated_model("en"))
    phrase, _, definition = defined.senses[0].definition.partition(": ")
    assert phrase == "guard dog" and definition not in ("", "an animal")
    assert defined.senses[1] == senses[1]
