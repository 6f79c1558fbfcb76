import csv
from types import SimpleNamespace

import numpy as np
import pytest
from pyarrow import parquet

import lscd_gen
from lscd_gen import ChangeScore, Document, InputError, StorageError
from lscd_gen.api import score_inputs
from lscd_gen.scoring import usage_inputs
from tests.support.fake_models import DIMENSIONS, OracleEngine
from tests.support.planted_change import PERIODS, TOPICS, build_documents, embed_topics

DOCUMENTS = build_documents()
WORDS = ["bread", "crane", "violin"]
COOCCURRENCE_METHODS = ["ppmi", "svd", "sgns", "neighbours", "graph"]


def run_score(method, words=WORDS, source=DOCUMENTS, periods=PERIODS, **options):
    return lscd_gen.score(source, words, periods, method=method, language="en", **options)


def reject_usages(usages):
    raise AssertionError("The model was called.")


def assert_crane_ranks_first(rows):
    first, second, *_ = rows
    assert first.word == "crane"
    assert first.score > second.score + 0.1
    assert first.score > first.shuffled_score + 0.1


@pytest.fixture(scope="module")
def topic_annotator():
    return lscd_gen.Annotator(embed_topics, language="en")


@pytest.fixture(scope="module")
def usages():
    return lscd_gen.usages(DOCUMENTS, WORDS, PERIODS, language="en").usages


@pytest.mark.parametrize(
    "method", [*COOCCURRENCE_METHODS[:-1], pytest.param("graph", marks=pytest.mark.slow)]
)
def test_corpus_method_finds_planted_change_in_whole_vocabulary_without_model(method):
    rows = run_score(method, None, model=reject_usages).rows
    assert len(rows) > 30
    assert_crane_ranks_first(rows)
    assert set(" ".join(rows[0].gained[:2]).split()) <= set(TOPICS["machines"].split())
    assert set(" ".join(rows[0].lost[:2]).split()) <= set(TOPICS["birds"].split())
    assert rows[0].gained and rows[0].lost


@pytest.mark.slow
@pytest.mark.parametrize("method", ["jsd", "apd", "prt", "ap-jsd", "widid", "ensemble", "topics"])
def test_usage_method_finds_planted_change(method, topic_annotator):
    rows = run_score(method, model=topic_annotator).rows
    assert_crane_ranks_first(rows)
    assert any(word in rows[0].gained[0] for word in TOPICS["machines"].split())
    assert any(word in rows[0].lost[0] for word in TOPICS["birds"].split())


@pytest.mark.slow
def test_ensemble_is_mean_of_members_and_independent_of_other_words(topic_annotator):
    *members, ensemble = run_score("jsd,apd,prt,ensemble", "crane", model=topic_annotator).rows
    assert ensemble.score == pytest.approx(np.mean([row.score for row in members]))
    assert run_score("ensemble", model=topic_annotator).rows[0] == ensemble


def test_frequency_finds_new_word_but_not_changed_meaning():
    first, *others = run_score("frequency", None).rows
    assert (first.word, first.detail.split()[0]) == ("laser", "rising")
    assert "0 → 30 occurrences, 0 → 10 documents" in first.detail
    assert first.shuffled_score < 0.5
    assert all(row.detail.startswith("no significant change") for row in others)


def test_many_periods_locate_change_by_temporal_referencing():
    documents = build_documents([*range(1880, 1910)])
    rows = run_score("sgns,frequency", "crane,laser", documents, "decade").rows
    scores = {(row.before[:4], row.after[:4]): row.score for row in rows[:6] if row.word == "crane"}
    assert list(scores) == [("1880", "1900"), ("1880", "1890"), ("1890", "1900")]
    assert min(scores["1880", "1900"], scores["1890", "1900"]) > scores["1880", "1890"] + 0.3
    assert rows[6].word == "laser" and "over all periods, rising" in rows[6].detail


@pytest.mark.slow
def test_batch_sizes_do_not_change_whole_vocabulary_scores(monkeypatch):
    expected_rows = run_score("grammar", None, sample=3).rows
    monkeypatch.setattr(score_inputs, "_USAGES_PER_SEARCH", 150)
    monkeypatch.setattr(usage_inputs, "_USAGES_PER_BATCH", 20)
    assert len(expected_rows) > 30
    assert run_score("grammar", None, sample=3).rows == expected_rows


def test_missing_word_has_reason_instead_of_score():
    rows = run_score("ppmi,grammar", "laser,zebra").rows
    assert [(row.word, row.score) for row in rows] == [("laser", None), ("zebra", None)] * 2
    assert "0 before and 30 after" in rows[0].detail and "0 before and 0 after" in rows[3].detail


def test_spellings_and_inflected_forms_select_same_counts():
    rows = run_score("frequency", "lasers,laser|lazer,bread|cheese").rows
    counts = {row.word: row.detail.split(", ")[1] for row in rows}
    expected_count = sum(
        document.text.count("bread") + document.text.count("cheese") for document in DOCUMENTS[:10]
    )
    assert counts["lasers"] == counts["laser"] == "0 → 30 occurrences"
    assert counts["bread"].startswith(f"{expected_count} → ")


def test_one_document_per_period_is_shuffled_in_segments():
    documents = build_documents([1880] * 40 + [1900] * 40)
    books = [
        Document(id=str(year), year=year, text=" ".join(part.text for part in documents if part.year == year))
        for year in (1880, 1900)
    ]
    scores = run_score("ppmi", source=books)
    assert_crane_ranks_first(scores.rows)
    assert "too few documents" in scores.notes[0]


def test_usage_list_supplies_cooccurrences_but_not_frequencies(usages):
    scores = run_score("ppmi", None, usages)
    assert scores.rows[0].word == "crane" and len(scores.rows) == 3
    with pytest.raises(InputError, match="'frequency' needs running text"):
        run_score("apd,frequency", None, usages, model=reject_usages)


@pytest.mark.parametrize("method", [*COOCCURRENCE_METHODS, "topics", "grammar", "frequency"])
@pytest.mark.parametrize("text", ["crane.", "crane crane crane crane crane crane", "crane bread. " * 6])
def test_degenerate_corpus_gives_finite_score_or_reason(method, text):
    documents = [Document(id=str(year), year=year, text=f"{text} {year}") for year in (1880, 1900)]
    (row,) = run_score(method, "crane", documents).rows
    assert row.detail if row.score is None else np.isfinite(row.score)


def test_custom_scorer_runs_beside_builtin_and_is_shuffled():
    def score_word(comparison):
        years = np.array([usage.year for usage in comparison.usages])
        return years[comparison.after].mean() - years[comparison.before].mean()

    scorer = SimpleNamespace(name="years", requires="usages", score_word=score_word)
    custom_row, builtin_row = run_score([scorer, "ppmi"], "bread").rows
    assert (custom_row.method, builtin_row.method) == ("years", "ppmi")
    assert custom_row.score == pytest.approx(20, abs=3) and abs(custom_row.shuffled_score) < 10


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "apd,word2vec"}, "unknown name 'word2vec'.*jsd, apd"),
        ({"method": " ,"}, "is empty"),
        ({"method": [len]}, "ChangeScorer"),
        ({"method": None}, "ChangeScorer"),
        (
            {"method": ["apd", SimpleNamespace(name="apd", requires="usages", score_word=len)]},
            "two different",
        ),
        ({"method": SimpleNamespace(name="text", requires="usages", score_word=lambda _: "high")}, "'high'"),
        ({"method": "apd,definitions"}, "'definitions' needs definitions"),
        ({"method": "substitutes"}, "'substitutes' needs substitutes"),
        ({"method": "apd,svd", "words": "steel cable"}, "'steel cable' is not one token"),
        ({"method": "apd", "periods": "1800-1999"}, "at least two periods"),
        ({"method": "apd,svd", "periods": "1800-1999"}, "at least two periods"),
        ({"method": "apd", "sample": 0}, "at least 1, not 0"),
        ({"method": "apd", "seed": -1}, "at least 0, not -1"),
        ({"method": "apd", "vectors": "vectors.csv"}, "ends in .parquet"),
    ],
)
def test_invalid_argument_is_rejected_before_model_work(options, message):
    with pytest.raises(InputError, match=message):
        run_score(**options, model=reject_usages)


def test_definitions_with_encoder_engine_is_rejected_before_any_request():
    engine = OracleEngine()
    with pytest.raises(InputError, match="oracle cannot generate"):
        run_score("definitions", model=lscd_gen.Annotator(engine=engine))
    assert engine.request_count == 0


@pytest.mark.slow
def test_exported_vectors_reproduce_apd(tmp_path, topic_annotator):
    path = tmp_path / "new" / "vectors.parquet"
    row, _ = run_score("apd", "crane,zebra", model=topic_annotator, vectors=path).rows
    table = parquet.read_table(path).to_pydict()
    vectors, is_earlier = np.array(table["vector"]), np.array(table["period"]) == "1800-1899"
    assert vectors.shape[1] == DIMENSIONS and set(table["word"]) == {"crane"}
    assert table["context"][0][table["start"][0] : table["end"][0]] == "crane"
    assert 1 - (vectors[is_earlier] @ vectors[~is_earlier].T).mean() == pytest.approx(row.score, abs=1e-5)

    content = path.read_bytes()
    failing_scorer = SimpleNamespace(name="failing", requires="vectors", score_word=lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run_score(failing_scorer, model=topic_annotator, vectors=path)
    assert path.read_bytes() == content and list(path.parent.iterdir()) == [path]


def test_saved_table_escapes_formulas_and_never_replaces_other_table(tmp_path):
    scorer = SimpleNamespace(name="fixed", requires="usages", score_word=lambda _: ChangeScore(0.5, ["=1+1"]))
    scores = run_score(scorer, "crane")
    scores.save(tmp_path)
    with scores.save(tmp_path).open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert list(row.values())[:6] == ["crane", "1800-1899", "1900-1999", "fixed", "0.5", "0.5"]
    assert row["gained"].endswith("=1+1") and not row["gained"].startswith("=")
    (tmp_path / "scores.csv").write_text("student,grade\n")
    with pytest.raises(StorageError, match="different table"):
        scores.save(tmp_path)
    assert (tmp_path / "scores.csv").read_text() == "student,grade\n"
