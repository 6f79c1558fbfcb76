import pytest

from lscd_gen import Analysis, InputError, ModelError, discover, words_for
from lscd_gen.corpus.stream import Corpus
from lscd_gen.discovery.screening import screen_vocabulary
from tests.support.synthetic_corpus import PERIODS, build_synthetic_corpus


@pytest.mark.model
def test_discover_annotates_only_held_out_documents(annotator, tmp_path):
    analysis = discover(build_synthetic_corpus(), PERIODS, candidates=2, sample=6, model=annotator)
    screening = screen_vocabulary(Corpus(build_synthetic_corpus(), PERIODS, "en"))
    assert set(analysis) == set(screening.ranking[:2])
    assert len(analysis["crane"].usages) == 12
    assert {
        usage.document for entry in analysis.values() for usage in entry.usages
    } <= screening.held_out_documents
    assert analysis["crane"].changes[0].p_value is not None
    analysis.save(tmp_path)
    (new,) = Analysis.load(tmp_path).findings.vocabulary.new
    assert (new.word, new.quotation.form) == ("laser", "laser")


@pytest.mark.model
def test_words_for_finds_word_for_definition(annotator):
    result = words_for(
        "a person who treats the sick; a physician",
        build_synthetic_corpus(),
        PERIODS,
        sample=2,
        model=annotator,
    )
    assert result.candidates[0] == "doctor"
    assert result.expressions[0].word == "doctor"
    assert not {expression.word for expression in result.expressions} & {
        "laugh",
        "cheese",
        "lawyer",
        "teacher",
    }
    assert all(
        usage.period == expression.period for expression in result.expressions for usage in expression.usages
    )


@pytest.mark.model
def test_words_for_excludes_topically_related_words(annotator):
    sentences = {
        "doctor": "The doctor examined the patient and prescribed a week in bed.",
        "hospital": "The hospital has two hundred beds for the sick of the town.",
        "medicine": "She swallowed the medicine that the physician had left for her.",
    }
    rows = [{"year": year, "text": f"{year}. {text}"} for year in (1850, 1950) for text in sentences.values()]
    result = words_for("a person who treats the sick", rows, PERIODS, words=list(sentences), model=annotator)
    assert {expression.word for expression in result.expressions} == {"doctor"}


@pytest.mark.model
def test_words_for_rejects_encoder():
    with pytest.raises(ModelError, match="is an encoder"):
        words_for(
            "a physician",
            build_synthetic_corpus(),
            PERIODS,
            words="doctor",
            model="google-bert/bert-base-uncased",
        )


@pytest.mark.parametrize("meaning", [" ", "long " * 200])
def test_words_for_rejects_empty_or_overlong_meaning(meaning):
    with pytest.raises(
        InputError, match=f"`meaning` must have 1 to 400 characters, not {len(meaning.strip())}"
    ):
        words_for(meaning, [], PERIODS)


@pytest.mark.parametrize("keyword", ["candidates", "sample"])
def test_discover_rejects_counts_below_one(keyword):
    with pytest.raises(InputError, match=f"`{keyword}` must be at least 1, not 0"):
        discover([], PERIODS, **{keyword: 0})


def test_words_for_rejects_sample_below_one():
    with pytest.raises(InputError, match="`sample` must be at least 1, not 0"):
        words_for("a physician", [], PERIODS, sample=0)
