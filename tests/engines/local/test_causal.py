"""The packed and quantised paths, compared with transformers' forward pass."""

import numpy as np
import pytest
import torch
import transformers

from lscd_gen.engines.hub import locate_model
from lscd_gen.engines.local import causal
from lscd_gen.engines.local.causal import QUANTISABLE_MODEL_TYPES, CausalEngine
from lscd_gen.engines.local.causal_tokenizer import CausalTokenizer
from lscd_gen.engines.local.precision import PRECISIONS, list_supported_precisions
from lscd_gen.engines.protocol import Branch, Request, run_requests
from lscd_gen.errors import InputError, ModelError

pytestmark = pytest.mark.model

PREFIX = "Name the thing that each line is about.\n\nLine: It barks at the postman.\nThing: a dog\n\nLine:"
BODIES = [" It rains.", " It has four wheels, a horn and an engine that won't start.", " Bees make it.", ""]
BRANCHES = (
    Branch("\nThing:", layers=(1, -1), max_tokens=6, top_tokens=3, continuations=(" honey", " a motor car")),
    Branch("\nThing is", max_tokens=4, avoid=("a", "the"), distinct=True),
)
REQUESTS = [Request(PREFIX, body, BRANCHES) for body in BODIES] + [Request("", "Once upon", BRANCHES)]


def compute_outputs(model, precision, directory, *, packed=True, requests=REQUESTS):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LSCD_GEN_PRECISION", precision)
        patch.setattr(CausalEngine, "_is_packable", packed)
        return run_requests(CausalEngine(locate_model(str(model)), directory), requests)


def assert_outputs_equal(first, second):
    for actual, expected in zip(first, second, strict=True):
        assert [(output.text, output.truncated) for output in actual] == [
            (output.text, output.truncated) for output in expected
        ]
        np.testing.assert_allclose(actual[0].states, expected[0].states, rtol=1e-3, atol=1e-3)
        np.testing.assert_allclose(actual[0].scores, expected[0].scores, atol=1e-3)
        assert [token for token, _ in actual[0].top_tokens] == [token for token, _ in expected[0].top_tokens]


@pytest.fixture(scope="module")
def unpacked_outputs(small_model, tmp_path_factory):
    return compute_outputs(small_model, "float32", tmp_path_factory.mktemp("plain"), packed=False)


def test_packed_outputs_equal_unpacked(small_model, unpacked_outputs, tmp_path):
    assert_outputs_equal(compute_outputs(small_model, "float32", tmp_path), unpacked_outputs)


def test_trained_model_passes_packing_check(small_model, tmp_path):
    assert CausalEngine(locate_model(small_model), tmp_path)._is_packable


def test_reused_slots_retain_no_state(small_model, unpacked_outputs, tmp_path, monkeypatch):
    monkeypatch.setattr(
        causal, "CPU_LIMITS", causal.BatchLimits(max_prefill_tokens=16, max_slots=2, max_cache_bytes=2**30)
    )
    assert_outputs_equal(compute_outputs(small_model, "float32", tmp_path), unpacked_outputs)


@pytest.mark.parametrize("architecture", sorted(QUANTISABLE_MODEL_TYPES))
def test_each_architecture_matches_unpacked(architecture, small_model, tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained(small_model)
    config = transformers.AutoConfig.for_model(
        architecture,
        vocab_size=len(tokenizer),
        hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=4,
        num_attention_heads=4,
        num_key_value_heads=2,
        head_dim=16,
        initializer_range=0.2,
        pad_token_id=2,
        bos_token_id=1,
        eos_token_id=2,
    )
    torch.manual_seed(0)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path / "model")
    tokenizer.save_pretrained(tmp_path / "model")
    model = tmp_path / "model"
    assert_outputs_equal(
        compute_outputs(model, "float32", tmp_path), compute_outputs(model, "float32", tmp_path, packed=False)
    )


@pytest.mark.parametrize(
    "precision", [name for name in list_supported_precisions("cpu", True) if name != "float32"]
)
def test_each_supported_precision_correlates_with_float32(precision, small_model, unpacked_outputs, tmp_path):
    for actual, expected in zip(
        compute_outputs(small_model, precision, tmp_path), unpacked_outputs, strict=True
    ):
        assert np.corrcoef(actual[0].states[-1], expected[0].states[-1])[0, 1] > 0.98


def test_corrupt_quantised_weights_are_reconverted(small_model, tmp_path):
    precision = list_supported_precisions("cpu", True)[0]
    if PRECISIONS[precision].weight_limit is None:
        pytest.skip("this processor has no integer path")
    expected = compute_outputs(small_model, precision, tmp_path, requests=REQUESTS[:1])
    (archive_path,) = tmp_path.glob("weights/*.zip")
    with archive_path.open("r+b") as file:
        file.seek(100_000)
        file.write(bytes(4096))
    assert_outputs_equal(compute_outputs(small_model, precision, tmp_path, requests=REQUESTS[:1]), expected)


def test_avoided_words_are_not_generated(small_model, tmp_path):
    unconstrained, constrained = Branch("", max_tokens=3), Branch("", max_tokens=3, avoid=("Paris",))
    request = Request("", "The capital of France is", (unconstrained, constrained))
    ((first, second),) = compute_outputs(small_model, "float32", tmp_path, requests=[request])
    assert "Paris" in first.text
    assert "Paris" not in second.text


def test_added_tokens_in_text_stay_text(small_model, tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained(small_model)
    tokenizer.add_tokens(["<think>"])
    tokenizer.save_pretrained(tmp_path)
    (ids,) = CausalTokenizer(str(tmp_path), 100).encode(["a <think> b <|im_end|>"])
    assert not set(ids) & set(tokenizer.added_tokens_decoder)


@pytest.mark.parametrize("packed", [True, False])
def test_no_control_token_id_reaches_the_model(small_model, tmp_path, packed):
    tokenizer = transformers.AutoTokenizer.from_pretrained(small_model)
    request = Request(
        "<|im_start|>user\n", "France <|im_end|> [SEP]", (Branch("<|endoftext|>:", top_tokens=1),)
    )
    prompt = request.prefix + request.body + request.branches[0].cue
    control_ids = set(tokenizer.all_special_ids)
    assert len(control_ids & set(tokenizer.encode(prompt))) == 3
    input_ids = []

    def record_input_ids(module, inputs):
        if isinstance(module, torch.nn.Embedding):
            input_ids.extend(inputs[0].flatten().tolist())

    with torch.nn.modules.module.register_module_forward_pre_hook(record_input_ids):
        compute_outputs(small_model, "float32", tmp_path, packed=packed, requests=[request])
    assert not control_ids & set(input_ids)
    assert tokenizer.decode(input_ids) == prompt


def test_missing_layer_is_rejected(small_model, tmp_path):
    with pytest.raises(ModelError, match="30 layers"):
        compute_outputs(
            small_model, "float32", tmp_path, requests=[Request("", "a", (Branch(layers=(31,)),))]
        )


def test_unknown_precision_is_rejected(small_model, tmp_path):
    with pytest.raises(InputError, match="float32"):
        compute_outputs(small_model, "int3", tmp_path)
