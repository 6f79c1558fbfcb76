import pytest

from lscd_gen.engines import factory
from lscd_gen.errors import InputError


@pytest.mark.parametrize(
    ("kind", "ray", "message"),
    [
        ("vllm", False, r"pip install '\.\[vllm\]'"),
        (None, True, r"pip install '\.\[ray\]'"),
        ("localhost:8080", False, "such as http://"),
        ("http://127.0.0.1:8080", True, "not a server"),
    ],
)
def test_invalid_options_fail_without_a_model(monkeypatch, kind, ray, message):
    monkeypatch.setattr(factory, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=message):
        factory.validate_engine_options(kind, ray)


@pytest.mark.model
@pytest.mark.parametrize(
    ("is_installed", "has_gpu", "expected"), [(1, 1, "vllm"), (1, 0, "trans"), (0, 1, "trans")]
)
def test_vllm_is_default_only_with_a_gpu(small_model, tmp_path, monkeypatch, is_installed, has_gpu, expected):
    monkeypatch.setattr(factory, "find_spec", lambda _: is_installed)
    monkeypatch.setattr("torch.cuda.is_available", lambda: has_gpu)
    monkeypatch.setattr("torch.cuda.is_bf16_supported", lambda **_: True)
    assert factory.open_engine(small_model, None, tmp_path).identity.engine.startswith(expected)


@pytest.mark.model
def test_model_revision_device_and_precision_are_logged(small_model, tmp_path, monkeypatch, caplog):
    from lscd_gen.engines.local.precision import select_device

    monkeypatch.setenv("LSCD_GEN_PRECISION", "float32")
    with caplog.at_level("INFO", "lscd_gen.engines"):
        revision = factory.open_engine(small_model, "transformers", tmp_path).identity.revision
    assert f"model {small_model}, revision {revision}" in caplog.text
    assert f"device {select_device()}, precision float32" in caplog.text
