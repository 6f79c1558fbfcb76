import json

import pytest

from lscd_gen.benchmarks.wic import read_wic
from lscd_gen.corpus import collect_usages
from lscd_gen.corpus.pairs import read_pairs
from lscd_gen.schemas.text import Layout

FIRST, SECOND = "Crowds mill about the mill.", "The steel mills closed."
NESTED_PAIR = {
    "id": "p0",
    "word": "mill",
    "tweet1": {"text": FIRST, "text_start": 22, "text_end": 26, "date": "2019-03"},
    "tweet2": {"text": SECOND, "text_start": 10, "text_end": 15, "date": "2020-03"},
}


def summarise_usages(usages):
    return [(usage.context, usage.start, usage.form) for usage in usages]


@pytest.mark.parametrize(
    ("name", "content", "columns"),
    [
        ("dev.data.jl", json.dumps(NESTED_PAIR), {}),
        ("a.tsv", "word\tsent1\tsent2\nmill\tCrowds mill about the <b><i>mill</i></b>.\t" + SECOND, {}),
        (
            "a.csv",
            f"word,Satz_1,Satz_2,positions_1,positions_2\nmill,{FIRST},{SECOND},22-26,10-15",
            {"text": "Satz"},
        ),
    ],
)
def test_pair_tables_yield_both_usages(tmp_path, name, content, columns):
    (tmp_path / name).write_text(content)
    for read_input in (read_pairs, collect_usages):
        result = read_input(tmp_path / name, language="en", layout=Layout(columns=columns))
        assert summarise_usages(result.usages) == [(FIRST, 22, "mill"), (SECOND, 10, "mills")]


def test_xl_wic_offsets_are_read(tmp_path):
    (tmp_path / "en_valid.txt").write_text(f"mill\tN\t22\t26\t10\t15\t{FIRST}\t{SECOND}\t1\n")
    pairs = read_pairs(tmp_path / "en_valid.txt", language="en")
    assert summarise_usages(pairs.usages) == [(FIRST, 22, "mill"), (SECOND, 10, "mills")]


def test_tempowic_labels_are_joined_by_identifier(tmp_path):
    (tmp_path / "dev.data.jl").write_text("\n".join(json.dumps(NESTED_PAIR | {"id": name}) for name in "ab"))
    (tmp_path / "dev.labels.tsv").write_text("b\t1\na\t0\n")
    judged_pairs = read_wic(tmp_path, "en")
    assert judged_pairs.judgments.tolist() == [1, 4]
    assert [(usage.id, usage.year) for usage in judged_pairs.pairs.usages] == [("a.1", 2019), ("a.2", 2020)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sentence", "form"),
    [
        ("Старая мельница стояла у реки.", "мельница"),
        ("Die alte Mühle stand still am Ufer des Flusses.", "Mühle"),
    ],
)
@pytest.mark.parametrize("side", "12")
def test_either_side_may_be_a_translation(sentence, form, side):
    other_side = "2" if side == "1" else "1"
    row = {"lemma": "mill", f"sentence{other_side}": SECOND, f"offsets{other_side}": "10:15"}
    start = sentence.index(form)
    row |= {f"sentence{side}": sentence, f"start{side}": start, f"end{side}": start + len(form)}
    assert {usage.form for usage in read_pairs([row], language="en").usages} == {"mills", form}


def test_malformed_offsets_invalidate_only_their_pair():
    row = {"word": "mill", "context1": FIRST, "context2": SECOND, "offsets1": "22:26"}
    pairs = read_pairs([row | {"offsets1": "two"}, row], language="en")
    assert (list(pairs.reasons), len(pairs.indices)) == ([0], 1)
