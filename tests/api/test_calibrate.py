from itertools import combinations

import pandas as pd
import pytest

import lscd_gen
from lscd_gen import Annotator, InputError
from lscd_gen.calibration.profile_store import load_profile
from tests.support.benchmark_sets import load_labelled_words
from tests.support.fake_models import embed_senses

pytestmark = pytest.mark.slow


def build_record(first, second):
    (first_usage, first_sense), (second_usage, second_sense) = first, second
    record = {"lemma": first_usage.word, "judgment": 4 if first_sense == second_sense else 1}
    for suffix, usage in (("1", first_usage), ("2", second_usage)):
        record |= {f"context{suffix}": usage.context, f"offsets{suffix}": f"{usage.start}:{usage.end}"}
    return record


@pytest.fixture(scope="module")
def records():
    return [
        build_record(*pair)
        for members in load_labelled_words(4).values()
        for pair in combinations(members, 2)
    ]


def test_records_frame_and_file_give_the_same_profile(records, tmp_path):
    frame = pd.DataFrame(records)
    frame.to_csv(tmp_path / "pairs.csv", index=False)
    labelled = frame.drop(columns="judgment").assign(label=frame.judgment.map({4: "T", 1: "F"}))
    expected = lscd_gen.calibrate(records, model=embed_senses, out=tmp_path / "profile.json")
    assert expected.check == 1 and load_profile(tmp_path / "profile.json").digest == expected.digest
    for source in (frame, labelled, tmp_path / "pairs.csv"):
        assert lscd_gen.calibrate(source, model=embed_senses).digest == expected.digest


def test_disconnected_pairs_give_a_usable_threshold_and_misassignment_rate():
    words = list(load_labelled_words(99).values())
    pairs = [(members[i], members[j]) for members in words for i, j in ((0, 1), (2, 7), (3, 4), (5, 6))]
    records = [build_record(*pair) for pair in pairs]
    profile = lscd_gen.calibrate(records, model=embed_senses)
    annotations = lscd_gen.annotate(records, model=Annotator(embed_senses, profile=profile))
    assert (annotations.scores > 2.5).tolist() == [record["judgment"] == 4 for record in records]
    assert profile.misassignment < 0.02


def test_too_few_pairs_raise_input_error(records):
    with pytest.raises(InputError, match="28 pairs of 1 words"):
        lscd_gen.calibrate(records[:28], model=embed_senses)


def test_table_without_judgments_raises_input_error(records):
    with pytest.raises(InputError, match="judgment"):
        lscd_gen.calibrate(pd.DataFrame(records).drop(columns="judgment"), model=embed_senses)
