import pytest

import lscd_gen
from lscd_gen import Analysis, InputError
from tests.support.analyses import PERIODS, build_analysis, build_entry, build_mouse_entry
from tests.support.planted_change import build_documents, embed_topics

HARBOUR = build_entry("harbour", {"a haven": (12, 9), "a refuge": (8, 11)})


def test_join_equals_one_run_and_keeps_both_logs():
    first = build_analysis(build_mouse_entry()).define("mouse", 1, "a pest")
    second = build_analysis(HARBOUR).define("harbour", 2, "a shelter")
    joined, expected = first.join(second), build_analysis(build_mouse_entry(), HARBOUR)
    assert [entry.changes for entry in joined.values()] == [entry.changes for entry in expected.values()]
    assert joined["mouse"].changes[0].q_value == pytest.approx(2 * first["mouse"].changes[0].q_value)
    assert joined["mouse"].senses[0].definition == "a pest"
    assert joined.undo("harbour")["harbour"].senses[1].definition == "a refuge"


def test_join_applies_corrections_that_were_set_aside(tmp_path):
    build_analysis(HARBOUR).define("harbour", 2, "a shelter").save(tmp_path)
    first = build_analysis(build_mouse_entry()).apply_saved_corrections(tmp_path)
    joined = first.join(build_analysis(HARBOUR))
    assert (joined["harbour"].senses[1].definition, joined.findings.set_aside) == ("a shelter", [])


def test_join_refuses_incompatible_analyses():
    first, second = build_analysis(build_mouse_entry()), build_analysis(HARBOUR).findings
    for update, message in [
        ({"entries": first.findings.entries}, "already contains 'mouse'"),
        ({"signature": second.signature.model_copy(update={"model": "b/model"})}, "'a/model' and 'b/model'"),
        ({"signature": second.signature.model_copy(update={"sample": 5})}, "sample differs: 20 and 5"),
        ({"periods": PERIODS[::-1]}, "different periods"),
        ({"tokens": {"1900-1949": 7}}, "different corpora"),
    ]:
        with pytest.raises(InputError, match=message):
            first.join(Analysis(second.model_copy(update=update)))


@pytest.mark.slow
@pytest.mark.parametrize("periods", [None, "decade", "groups"])
def test_add_words_equals_one_run(periods):
    source = build_documents()
    options = {"language": "en", "sample": 12, "seed": 3, "model": lscd_gen.Annotator(embed_topics)}
    if periods == "groups":
        # The groups' years overlap, so only their names can select the texts.
        source = [
            {"text": document.text, "year": document.year, "period": ("old", "new")[index % 2]}
            for index, document in enumerate(source)
        ]
        periods = None
    first = lscd_gen.analyse(source, "crane", periods, **options)
    expected = lscd_gen.analyse(source, "crane,judge", periods, **options)
    assert dict(first.add_words(source, "judge", model=options["model"])) == dict(expected)
    with pytest.raises(InputError, match="cannot be loaded by name"):
        first.add_words(source, "judge")
