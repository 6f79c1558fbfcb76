import json
import re

import pandas as pd
import pytest

import lscd_gen
from lscd_gen import InputError, ModelError, StorageError
from lscd_gen.corpus.pairs import read_pairs
from lscd_gen.corpus.readers.dwug import read_dwug_table
from tests.support.benchmark_sets import build_use_row, load_labelled_words, write_table, write_word

MONEY, RIVER = "She paid the cheque into her bank account.", "Willows grew on the banks of the river."
PAIR = {"lemma": "bank", "context1": MONEY, "context2": RIVER}


def list_pair_forms(pairs):
    return [[pairs.usages[index].form for index in pair] for pair in pairs.indices]


def test_submodule_imports_do_not_shadow_public_functions():
    assert callable(lscd_gen.annotate) and callable(lscd_gen.calibrate)


@pytest.mark.model
def test_judgments_keep_input_order_and_explain_invalid_pairs(tmp_path, annotator):
    uses = [
        build_use_row("money", 1, MONEY, "29:33"),
        build_use_row("=river", 2, RIVER, "20:25"),
        build_use_row("slipped", 2, RIVER, "0:7"),
        build_use_row("outside", 2, RIVER, "90:95"),
    ]
    pairs = [
        ("=river", "money"),
        ("money", "slipped"),
        ("money", "money"),
        ("outside", "money"),
        ("x", "money"),
    ]
    directory = write_word(tmp_path / "in", uses)
    write_table(
        directory / "data/bank/instances.csv",
        "lemma identifier1 identifier2",
        [("bank", *pair) for pair in pairs],
    )
    annotations = lscd_gen.annotate(directory, model=annotator)
    rows = [row for _, row in read_dwug_table(annotations.save(tmp_path / "out"))]
    assert " ".join(rows[0]) == "identifier1 identifier2 annotator judgment comment lemma score"
    assert [(judgment.identifier1, judgment.identifier2) for judgment in annotations] == pairs
    assert rows[0]["identifier1"] == "'=river"
    assert [row["judgment"] for row in rows[1:]] == ["0", "4", "0", "0"]
    assert 1 <= annotations[0].score < annotations[2].score
    assert rows[1]["comment"].endswith("uses.csv, row 4: the offsets mark 'Willows', not 'bank'")
    assert "uses.csv, row 5: the offsets 90:95 are outside" in rows[3]["comment"] and not rows[3]["score"]
    assert annotations[-1].reason.endswith("instances.csv, row 6: there is no usage 'x'")
    assert [usage.id for usage in annotations.usages if usage.substitutes] == ["money", "=river"]
    clustered = lscd_gen.cluster(tmp_path / "out")
    assert len(clustered["bank"].graph.edges) == 1 and "SmolLM2-135M" in clustered.findings.notes[0]
    assert len(lscd_gen.cluster(write_word(directory, uses[:2]), tmp_path / "out")["bank"].graph.edges) == 1


@pytest.mark.model
def test_save_does_not_overwrite_human_judgments(tmp_path, annotator):
    annotations = lscd_gen.annotate([PAIR], model=annotator, describe=False)
    annotations.save(tmp_path)
    path = annotations.save(tmp_path)
    merged = path.read_text("utf-8") + "1.1\t1.2\tAda\t1\t\tbank\n"
    path.write_text(merged, "utf-8")
    with pytest.raises(StorageError, match="did not write"):
        annotations.save(tmp_path)
    assert path.read_text("utf-8") == merged


def test_pairs_default_to_judged_pairs_then_to_all_pairs(tmp_path):
    uses = [build_use_row(name) for name in "abc"]
    all_pairs = read_pairs(write_word(tmp_path, uses), language="en")
    assert [name[1:] for name in all_pairs.names] == [("a", "b"), ("a", "c"), ("b", "c")]
    judged = read_pairs(write_word(tmp_path, uses, [("c", "a", 4), ("a", "c", 3)]), language="en")
    assert judged.names == [("bank", "c", "a")] and len(judged.usages) == 2


@pytest.mark.slow
def test_every_input_format_gives_the_same_pair(tmp_path):
    (tmp_path / "dev.data.txt").write_text(f"bank\tN\t6-4\t{MONEY}\t{RIVER}\r\n")
    offsets = {"start1": "29", "end1": "33", "start2": "20", "end2": "25"}
    mcl = {"id": "dev.0", "lemma": "bank", "sentence1": MONEY, "sentence2": RIVER, **offsets}
    (tmp_path / "dev.en-en.data").write_text(json.dumps([mcl], indent=4))
    frame = pd.DataFrame([PAIR]).rename(columns={"lemma": "Word", "context1": "Text 1", "context2": "Text 2"})
    frame.to_csv(tmp_path / "pairs.csv", sep=";", encoding="utf-8-sig")
    frame.to_excel(tmp_path / "pairs.xlsx")
    write_table(
        tmp_path / "pairs.tsv", "identifier1 identifier2 " + " ".join(PAIR), [("a", "b", *PAIR.values())]
    )
    sources = [*tmp_path.iterdir(), frame, [PAIR], [tuple(read_pairs([PAIR], language="en").usages)]]
    write_word(
        tmp_path,
        [build_use_row("a", 1, MONEY, "29:33"), build_use_row("b", 1, RIVER, "20:25"), build_use_row("c")],
    )
    instances = write_table(tmp_path / "mine.tsv", "lemma identifier1 identifier2", [("bank", "a", "b")])
    for source in [*sources, [tmp_path / "data/bank/uses.csv", instances]]:
        assert list_pair_forms(read_pairs(source, language="en")) == [["bank", "banks"]], source


def test_repeated_context_is_one_usage_and_ambiguous_target_is_skipped():
    ambiguous = PAIR | {"context2": "One bank bought another bank."}
    absent = PAIR | {"context2": "No such word."}
    pairs = read_pairs([PAIR, ambiguous, PAIR, absent], language="en")
    assert len(pairs.usages) == 2 and len(pairs.names) == 4
    assert "row 2: 'bank' is 2 times" in pairs.reasons[1] and "row 4: 'bank' is 0 times" in pairs.reasons[3]


@pytest.mark.slow
def test_cross_lingual_pair_takes_the_second_language(tmp_path):
    french = "Elle a déposé le chèque à la banque avant de rentrer chez elle."
    row = {"lemma": "bank", "sentence1": MONEY, "sentence2": french, "ranges1": "29-33", "ranges2": "29-35"}
    pairs = read_pairs([row])
    assert (pairs.language, list_pair_forms(pairs)) == ("fr", [["bank", "banque"]])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([], "no usages"),
        ("absent.csv", "absent.csv"),
        ([{"context1": MONEY, "context2": RIVER}], "row 1 does not name its word"),
        ([{"identifier1": "a", "identifier2": "b"}], "none are given"),
        ([PAIR | {"lemma": "tree"}], "no pair that can be judged"),
        ([PAIR | {"id1": "a", "id2": "a"}], "row 1: an earlier usage of bank has the identifier 'a'"),
        ([{"id": n, "word": "a", "context": "a", "start": 0, "end": 1} for n in range(3200)], "the limit is"),
    ],
)
def test_invalid_input_raises_input_error(source, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_pairs(source, language="en")


@pytest.mark.model
def test_same_sense_pairs_score_higher(annotator):
    words = [
        members for members in load_labelled_words(8).values() if len({sense for _, sense in members}) > 1
    ]
    pairs = [(members[0], other) for members in words for other in members[1:]]
    annotations = lscd_gen.annotate([(a, b) for (a, _), (b, _) in pairs], model=annotator, describe=False)
    means = (
        pd.Series(annotations.scores).groupby([first == second for (_, first), (_, second) in pairs]).mean()
    )
    assert means[True] > means[False] + 0.2


@pytest.mark.model
def test_pair_judge_rejects_model_at_chance_level(annotator):
    with pytest.raises(ModelError, match="can't judge pairs"):
        lscd_gen.annotate([PAIR], judge="pairs", model=annotator)


def test_lemma_with_vowel_marks_matches_unvocalised_text():
    row = {
        "lemma": "دَرَسَ",
        "context1": "هو يدرس",
        "context2": "هم يدرسون",
        "offsets1": "3:7",
        "offsets2": "3:9",
    }
    assert list_pair_forms(read_pairs([row], language="ar")) == [["يدرس", "يدرسون"]]


@pytest.mark.model
def test_cross_lingual_pair_is_marked_unreliable_if_the_model_lacks_its_second_language(small_model):
    annotator = lscd_gen.Annotator(small_model)
    russian = "Она положила деньги в банк и пошла домой."
    row = PAIR | {"context2": russian, "offsets1": "29:33", "offsets2": "22:26"}
    annotations = lscd_gen.annotate([row], model=annotator, describe=False)
    assert [usage.form for usage in annotations.usages] == ["bank", "банк"]
    assert "usages in 'ru' are unreliable" in annotations.notes[-1]
    with pytest.raises(ModelError, match="reads only English"):
        lscd_gen.annotate([row], model=annotator, describe=False, language="ru")
