import csv
import json
from collections import Counter

import numpy as np
import pytest
from typer.testing import CliRunner

import lscd_gen
from lscd_gen import InputError, ModelError, Profile, Usage
from lscd_gen.api.evaluate import Evaluation
from lscd_gen.benchmarks.change_scores import predict_word, score_words
from lscd_gen.benchmarks.gold import read_dwug
from lscd_gen.benchmarks.lexsub import score_substitutes
from lscd_gen.benchmarks.scores import BenchmarkResult
from lscd_gen.calibration.fitting import select_source_weights
from lscd_gen.cli import app
from lscd_gen.schemas.profile import ScaledFeatureSource
from tests.support.benchmark_sets import (
    build_use_row,
    load_labelled_words,
    write_dwug,
    write_table,
    write_word,
)


@pytest.fixture(scope="module")
def dwug_directory(tmp_path_factory):
    return write_dwug(tmp_path_factory.mktemp("dwug"), 12)


@pytest.mark.slow
def test_oracle_vectors_get_perfect_scores(dwug_directory):
    evidence = [ScaledFeatureSource(kind="state", mean=[0], scale=[1])]
    profile = Profile(
        model="", language="en", prompt="", evidence=evidence, similarities=[0, 1], judgments=[1, 4]
    )
    gold = read_dwug(dwug_directory, "en")
    predictions = [
        predict_word(word, np.eye(8, dtype="f4")[word.senses], profile, gold) for word in gold.words
    ]
    scores = {score.name: score.value for score in score_words(gold.words, predictions).scores}
    for name in (
        "WiC: Spearman",
        "Senses: ARI",
        "Senses: BCubed F",
        "Graded change: jsd",
        "Binary change: accuracy",
    ):
        assert scores[name] == pytest.approx(1), name
    assert scores["Graded change: COMPARE"] > 0 and scores["Graded change: APD"] > 0
    assert scores["baseline: ARI of one sense a word"] == np.mean(
        [not word.senses.any() for word in gold.words]
    )


@pytest.mark.model
def test_fitted_profile_is_used_and_training_overlap_is_noted(dwug_directory, small_model, tmp_path):
    runner = CliRunner()
    calibration = runner.invoke(
        app, ["calibrate", str(dwug_directory), "--model", small_model, "--out", str(tmp_path)]
    )
    assert calibration.exit_code == 0, calibration.exception
    options = ["--profile", str(tmp_path / "profile.json"), "--out", str(tmp_path)]
    output = runner.invoke(app, ["evaluate", str(dwug_directory), *options]).output
    assert "fitted on 12 of these 12 words" in output and f"model:{small_model}" in output
    scores = {row["name"]: row for row in json.loads((tmp_path / "evaluation.json").read_text())["scores"]}
    wic = scores["WiC: Spearman"]
    assert 0.1 < wic["low"] < wic["value"] < wic["high"] and wic["items"] == 12 * 28
    assert scores["Senses: ARI"]["value"] > scores["baseline: ARI of one sense a word"]["value"]
    assert len(list(csv.DictReader((tmp_path / "details.csv").open(encoding="utf-8-sig")))) == 12


def test_uninformative_source_gets_no_weight():
    rng = np.random.default_rng(0)
    strong, weak, noise = rng.normal(size=(3, 500)).astype("f4")
    weights = select_source_weights(
        np.array([noise, weak, strong]), lambda joint: np.corrcoef(joint, 2 * strong + weak)[0, 1]
    )
    assert weights == {2: 1, 1: 0.5}


@pytest.mark.model
def test_calibration_rejects_too_few_judgments_and_unsupported_language(tmp_path, annotator):
    with pytest.raises(InputError, match=r"1 pairs of 1 words"):
        lscd_gen.calibrate(
            write_word(tmp_path, [build_use_row("a"), build_use_row("b")], [("a", "b", 4)]), model=annotator
        )
    with pytest.raises(ModelError, match="English"):
        lscd_gen.calibrate(language="de", model=annotator)


@pytest.mark.model
def test_wic_and_mcl_wic_get_same_scores(tmp_path, annotator):
    pairs = [(members[0], member) for members in load_labelled_words(6).values() for member in members[1:4]]
    mcl, wic = [], []
    for (first, _), (second, _) in pairs:
        row = {"lemma": first.word, "sentence1": first.context, "sentence2": second.context}
        mcl.append(
            row | {"start1": first.start, "end1": first.end, "start2": second.start, "end2": second.end}
        )
        token_indices = "-".join(str(usage.context.count(" ", 0, usage.start)) for usage in (first, second))
        wic.append(f"{first.word}\tN\t{token_indices}\t{first.context}\t{second.context}\n")
    tags = ["T" if first_sense == second_sense else "F" for (_, first_sense), (_, second_sense) in pairs]
    files = {
        "dev.en-en.data": json.dumps(mcl),
        "dev.en-en.gold": json.dumps([{"tag": tag} for tag in tags]),
        "dev.data.txt": "".join(wic),
        "dev.gold.txt": "\n".join(tags),
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")
    mcl_scores, wic_scores = (
        lscd_gen.evaluate(tmp_path / name, model=annotator) for name in files if ".data" in name
    )
    assert mcl_scores["Accuracy"] == wic_scores["Accuracy"] and mcl_scores["Accuracy"].items == 18
    with pytest.raises(InputError, match="several data sets"):
        lscd_gen.evaluate(tmp_path, model=annotator)
    (tmp_path / "dev.gold.txt").write_text("T\n")
    with pytest.raises(InputError, match="18 pairs, but its gold has 1"):
        lscd_gen.evaluate(tmp_path / "dev.data.txt", model=annotator)


@pytest.mark.model
def test_semeval_scores_target_that_corpus_lacks(tmp_path, annotator):
    words = load_labelled_words(4)
    for period, half in (("1", slice(0, 4)), ("2", slice(4, 8))):
        lines = [usage.context for members in words.values() for usage, _ in members[half]]
        write_table(tmp_path / f"corpus{period}/token/text.txt", "Nothing", zip(lines))
    (tmp_path / "truth").mkdir()
    targets = [*words, "zeppelin"]
    (tmp_path / "truth/graded.txt").write_text("".join(f"{word}\t0.{n}\n" for n, word in enumerate(targets)))
    (tmp_path / "truth/binary.txt").write_text("".join(f"{word}\t0\n" for word in targets))
    scores = lscd_gen.evaluate(tmp_path, model=annotator)
    assert (scores["Graded change: APD"].items, scores["Binary change: accuracy"].items) == (4, 5)
    assert "Senses" not in str(scores)


def test_substitutes_match_any_inflection_and_missing_ones_are_wrong():
    usages = [Usage(id=str(n), word="bank", context="banks", start=0, end=5) for n in range(3)]
    gold = [Counter(shore=2), Counter(lender=1), Counter(shore=1)]
    at_1, at_3, invalid, _ = score_substitutes(usages, gold, [["Shores"], ["banks", "lender"], []]).scores
    assert (at_1.value, at_3.value, invalid.value) == pytest.approx((1 / 3, 2 / 9, 1 / 3))


def test_unknown_directory_is_rejected(tmp_path):
    with pytest.raises(InputError, match="no known benchmark"):
        lscd_gen.evaluate(tmp_path)


@pytest.mark.model
def test_data_frame_and_records_get_same_scores(annotator):
    pandas = pytest.importorskip("pandas")
    records = [
        {
            "word": word,
            "context1": first.context,
            "offsets1": f"{first.start}:{first.end}",
            "context2": second.context,
            "offsets2": f"{second.start}:{second.end}",
            "label": "same" if first_sense == second_sense else "different",
        }
        for word, ((first, first_sense), *members) in load_labelled_words(6).items()
        for second, second_sense in members[:3]
    ]
    evaluation = lscd_gen.evaluate(pandas.DataFrame(records), model=annotator)
    assert evaluation.result == lscd_gen.evaluate(records, model=annotator).result
    judgments = lscd_gen.annotate(records, describe=False, model=annotator)
    expected = np.mean(
        [
            (judgment.score > 2.5) == (record["label"] == "same")
            for judgment, record in zip(judgments, records, strict=True)
        ]
    )
    assert (evaluation.benchmark, evaluation["Accuracy"].items) == ("pairs", 18)
    assert evaluation["Accuracy"].value == pytest.approx(expected)


def test_save_does_not_replace_scores_of_another_command(tmp_path):
    content = "word,before,after,method,score\nplant,1,2,apd,0.5\n"
    (tmp_path / "scores.csv").write_text(content)
    with pytest.raises(lscd_gen.StorageError, match="different table"):
        Evaluation("empty", [], BenchmarkResult([], [])).save(tmp_path)
    assert (tmp_path / "scores.csv").read_text() == content
