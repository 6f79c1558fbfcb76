"""The model objects and engine objects that ``Annotator`` accepts."""

import logging
import re
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import lscd_gen
from lscd_gen import Annotator, InputError, ModelError, Usage
from lscd_gen.annotation.custom_models import create_usage_encoder
from lscd_gen.calibration.profile_store import get_shipped_profile_path, load_profile
from lscd_gen.calibration.validation import MIN_ROC_AUC
from lscd_gen.config import ENGLISH_EMBEDDER
from lscd_gen.engines.protocol import Output
from tests.support.benchmark_sets import load_labelled_words, write_dwug
from tests.support.fake_models import REFERENCE, OracleEngine, draw_vector, embed_senses

USAGES = REFERENCE.usages[:8]
WORD = USAGES[0].word


@pytest.fixture(scope="module")
def function_profile():
    return lscd_gen.calibrate(model=embed_senses)


@pytest.fixture(scope="module")
def sentence_transformer():
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(ENGLISH_EMBEDDER, device="cpu")


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["function", "engine"])
def test_custom_object_works_in_every_function(kind, tmp_path):
    model = embed_senses if kind == "function" else Annotator(engine=OracleEngine())
    dwug, words = write_dwug(tmp_path, 5), load_labelled_words(5)

    findings = lscd_gen.analyse(dwug, model=model).findings
    assert len(findings.entries) == 5 and "no definitions" in findings.notes[0]
    assert findings.signature.model == {"function": "python:embed_senses", "engine": "oracle"}[kind]
    for entry in findings.entries:
        senses = {usage.id: sense for usage, sense in words[entry.word]}
        expected = [senses[usage.id] for usage in entry.usages]
        assert adjusted_rand_score(expected, [usage.sense for usage in entry.usages]) == 1
        assert not any(usage.definition or usage.substitutes for usage in entry.usages)

    annotations = lscd_gen.annotate([(USAGES[0], usage) for usage in USAGES[1:]], model=model)
    expected = [sense == REFERENCE.senses[0] for sense in REFERENCE.senses[1:8]]
    assert (annotations.scores > 2.5).tolist() == expected and "no definitions" in annotations.notes[0]
    assert lscd_gen.evaluate(dwug, model=model)["Senses: ARI"].value == 1
    assert lscd_gen.calibrate(dwug, model=model).check == 1


@pytest.mark.slow
def test_function_with_profile_receives_only_the_callers_usages(function_profile, caplog):
    batches = []
    annotator = Annotator(
        lambda usages: batches.append(usages) or embed_senses(usages).tolist(), profile=function_profile
    )
    with caplog.at_level(logging.INFO, "lscd_gen"):
        assert annotator.embed(USAGES).shape == (8, 48)
    assert batches == [USAGES]
    assert "python:<lambda>" in caplog.text and function_profile.digest in caplog.text


@pytest.mark.slow
def test_changed_function_is_recalibrated_and_never_cached(tmp_path):
    state = SimpleNamespace(offset=0, order=1)
    annotator = Annotator(
        lambda usages: embed_senses(usages)[:, :: state.order] + state.offset, language="en", cache=tmp_path
    )
    vectors, model = annotator.embed(USAGES), annotator.get_calibrated_model("en")
    assert annotator.get_calibrated_model("en") is model
    # Only a new calibration removes the offset, and only new vectors have the reversed order.
    state.offset, state.order = 10, -1
    np.testing.assert_allclose(annotator.embed(USAGES), vectors[:, ::-1], atol=1e-4)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
@pytest.mark.parametrize(
    "function",
    [lambda usages: [draw_vector(usage.id) for usage in usages], lambda usages: np.ones((len(usages), 4))],
)
def test_uninformative_function_fails_roc_auc_check(function):
    with pytest.raises(ModelError, match="ROC AUC"):
        Annotator(function, language="en").embed(USAGES)


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (None, "NoneType of shape ()"),
        (np.ones(2), "shape (2,) for 2 usages"),
        (np.ones((3, 4)), "shape (3, 4) for 2 usages"),
        (np.ones((2, 0)), "shape (2, 0) for 2 usages"),
        ([[1, 2], [3]], "not a numeric array"),
        (["a", "b"], "not a numeric array"),
        ([[1, 2], [3, np.nan]], f"NaN or infinity for usage '1' of '{WORD}'"),
        ([[np.inf, 2], [3, 4]], f"NaN or infinity for usage '0' of '{WORD}'"),
    ],
)
def test_invalid_function_result_raises_model_error(result, message):
    with pytest.raises(ModelError, match=re.escape(message)):
        create_usage_encoder(lambda usages: result).encode_usages(USAGES[:2])


@pytest.mark.slow
def test_profile_must_match_the_model_object(function_profile, small_model):
    with pytest.raises(ModelError, match="48 dimensions, but the model returns 5"):
        Annotator(lambda usages: embed_senses(usages)[:, :5], profile=function_profile).embed(USAGES)
    with pytest.raises(ModelError, match="needs prompts or inner layers"):
        Annotator(embed_senses, profile=get_shipped_profile_path(small_model, "en")).embed(USAGES)
    with pytest.raises(InputError, match="python:embed_senses is a Python object"):
        Annotator(profile=function_profile)


@pytest.mark.slow
def test_pair_judge_rejects_function():
    with pytest.raises(ModelError, match="no label probabilities"):
        lscd_gen.annotate(USAGES, judge="pairs", model=embed_senses)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"model": 42}, "not 42"),
        ({"model": dict}, "not <class 'dict'>"),
        ({"model": SimpleNamespace(encode=len)}, "a sentence-transformers model"),
        ({"model": OracleEngine()}, "Pass an engine as `engine`"),
        ({"model": embed_senses, "engine": "vllm"}, "`engine='vllm'` cannot be combined"),
        ({"model": embed_senses, "ray": True}, "`ray=True` cannot be combined"),
        ({"engine": OracleEngine(), "model": "gpt2"}, "`model='gpt2'` cannot be combined"),
        ({"engine": SimpleNamespace(run=len)}, "lacks identity, capabilities"),
        ({"engine": OracleEngine}, "not the class OracleEngine"),
        ({"engine": SimpleNamespace(run=len, identity="mine", capabilities={"states"})}, "not 'mine'"),
        (
            {"engine": SimpleNamespace(run=len, identity=OracleEngine().identity, capabilities={"scores"})},
            "but are {'scores'}",
        ),
    ],
)
def test_invalid_arguments_raise_input_error(arguments, message):
    with pytest.raises(InputError, match=re.escape(message)):
        Annotator(**arguments)


@pytest.mark.slow
def test_engine_outputs_are_cached_only_under_a_revision(tmp_path):
    def count_requests(revision):
        engine = OracleEngine(revision)
        Annotator(engine=engine, language="en", cache=tmp_path).embed(USAGES)
        return engine.request_count

    uncached_count = len(REFERENCE.usages) + len(USAGES)
    counts = [count_requests(revision) for revision in ("", "", "1", "1", "2")]
    assert counts == [uncached_count, uncached_count, len(REFERENCE.usages), 0, len(REFERENCE.usages)]


@pytest.mark.parametrize(
    ("results", "message"),
    [
        ([], "no output for"),
        ([Output()], "expected each request's index once"),
        ([(0, ())], "one Output per branch"),
        ([(0, (Output(),))], "shape (0,); expected (1, dimensions)"),
        ([(0, (Output(states=np.ones(4)),))], "shape (4,)"),
        ([(0, (Output(states=np.full((1, 4), np.nan)),))], "NaN"),
    ],
)
def test_invalid_engine_output_raises_model_error(results, message, tmp_path):
    engine = OracleEngine("1")
    engine.run = lambda requests: iter(results)
    with pytest.raises(ModelError, match=re.escape(message)):
        Annotator(engine=engine, language="en", cache=tmp_path).embed(USAGES)


@pytest.mark.model
def test_default_outside_english_is_an_encoder_with_a_note_on_definitions():
    model = Annotator().get_calibrated_model("de")
    assert model.identity.model == "FacebookAI/xlm-roberta-base"
    assert model.profile.digest == load_profile(get_shipped_profile_path(model.identity.model, "de")).digest
    (note,) = model.notes
    assert "no definitions" in note and 'model="HuggingFaceTB/SmolLM3-3B"' in note


@pytest.mark.model
def test_sentence_transformer_works_in_every_function(sentence_transformer, tmp_path):
    profile = lscd_gen.calibrate(model=sentence_transformer)
    assert profile.check > MIN_ROC_AUC and "all-MiniLM-L6-v2" in profile.model
    dwug, annotator = write_dwug(tmp_path, 5), Annotator(sentence_transformer, profile=profile)
    findings = lscd_gen.analyse(dwug, model=sentence_transformer).findings
    assert len(findings.entries) == 5 and "no definitions" in findings.notes[0]
    scores = lscd_gen.annotate([(USAGES[0], USAGES[1]), (USAGES[0], USAGES[-1])], model=annotator).scores
    assert REFERENCE.senses[0] == REFERENCE.senses[1] != REFERENCE.senses[7] and scores[0] > scores[1]
    evaluation = lscd_gen.evaluate(dwug, model=annotator)
    assert evaluation["Senses: ARI"].value > evaluation["baseline: ARI of one sense a word"].value


@pytest.mark.model
def test_sentence_transformer_vector_is_the_target_tokens(sentence_transformer, monkeypatch):
    text = "the bank by the river bank"
    usages = [Usage(id="", word="bank", context=text, start=start, end=start + 4) for start in (4, 22)]
    expected = sentence_transformer.encode(text, output_value="token_embeddings").numpy()[[2, 6]]
    monkeypatch.setattr(sentence_transformer, "prompts", {"query": "query: "})
    monkeypatch.setattr(sentence_transformer, "default_prompt_name", "query")
    vectors = create_usage_encoder(sentence_transformer).encode_usages(usages)
    np.testing.assert_allclose(vectors, expected, atol=1e-4)


@pytest.mark.model
def test_sentence_transformer_keeps_target_beyond_token_limit(sentence_transformer, monkeypatch):
    monkeypatch.setattr(sentence_transformer, "max_seq_length", 16)
    usages = [
        Usage(id="", word=word, context="字" * 200 + f" {word}", start=201, end=205)
        for word in ("bank", "mill")
    ]
    first, second = create_usage_encoder(sentence_transformer).encode_usages(usages)
    assert np.corrcoef(first, second)[0, 1] < 0.8
