"""Downloads, with the Hugging Face client replaced by a mock that serves one repository."""

from fnmatch import fnmatch
from types import SimpleNamespace

import httpx
import huggingface_hub
import numpy as np
import pytest
from huggingface_hub.errors import GatedRepoError, LocalEntryNotFoundError

from lscd_gen import Annotator
from lscd_gen.config import get_default_model
from lscd_gen.engines.cache import CachedEngine
from lscd_gen.engines.factory import open_embedder
from lscd_gen.engines.hub import locate_model
from lscd_gen.engines.protocol import Branch, EngineIdentity, Output, Request, run_requests
from lscd_gen.errors import ModelError

MODEL = "owner/model"
FILE_NAMES = {"config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json", "modules.json"}


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """The mock's state. Only ``config.json`` is cached; ``error``, if set, fails every request."""
    hub = SimpleNamespace(directory=tmp_path / "commit", file_names=set(FILE_NAMES), error=None)
    hub.directory.mkdir()

    def add_files(names):
        for name in names:
            (hub.directory / name).write_text("{}")

    def list_files(*_, **__):
        if hub.error:
            raise hub.error
        return hub.file_names

    def download_snapshot(_, allow_patterns, **__):
        add_files(name for name in list_files() if any(fnmatch(name, pattern) for pattern in allow_patterns))

    hub.add_files = add_files
    add_files(["config.json"])
    config_path = str(hub.directory / "config.json")
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: config_path)
    monkeypatch.setattr(huggingface_hub, "list_repo_files", list_files)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", list_files)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", download_snapshot)
    return hub


@pytest.mark.parametrize("missing_name", sorted(FILE_NAMES - {"config.json"}))
def test_incomplete_cached_model_is_completed(hub, missing_name):
    hub.add_files(FILE_NAMES - {missing_name})
    locate_model(MODEL).download_files("modules.json")
    assert {path.name for path in hub.directory.iterdir()} == FILE_NAMES


def test_complete_cached_model_needs_no_network(hub):
    hub.add_files(FILE_NAMES)
    hub.error = ConnectionError()
    assert locate_model(MODEL).download_files("modules.json") == str(hub.directory)


def test_embedder_without_tokenizer_fails_offline(hub, tmp_path):
    hub.add_files(["model.safetensors"])
    hub.error = ConnectionError("Name or service not known")
    with pytest.raises(ModelError, match=r"Could not download owner/model \(Name or service not known"):
        run_requests(open_embedder(MODEL, tmp_path), [Request("", "text", (Branch(layers=(-1,)),))])


@pytest.mark.parametrize("is_local", [True, False])
def test_model_without_vocabulary_is_rejected(hub, is_local):
    hub.file_names.remove("tokenizer.json")
    hub.add_files(hub.file_names)
    with pytest.raises(ModelError, match=r"no tokenizer\.json"):
        locate_model(str(hub.directory) if is_local else MODEL).download_files()


def test_embeddings_cached_by_version_1_are_not_served(hub, tmp_path):
    requests = [Request("", "text", (Branch(layers=(-1,)),))]
    old_embedder = SimpleNamespace(
        identity=EngineIdentity(MODEL, "commit", "sentence-transformers/float32"),
        run=lambda _: iter([(0, (Output(states=np.ones((1, 4))),))]),
    )
    run_requests(CachedEngine(old_embedder, tmp_path), requests)
    hub.error = ConnectionError()
    with pytest.raises(ModelError, match="Could not download"):
        run_requests(open_embedder(MODEL, tmp_path), requests)


def test_gated_model_error_explains_access(hub, monkeypatch):
    response = httpx.Response(401, request=httpx.Request("GET", "http://127.0.0.1/"))
    hub.error = GatedRepoError("401 Client Error.", response=response)
    with pytest.raises(ModelError, match=r"gated.*hf auth login"):
        locate_model(MODEL).download_files()
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: None)
    with pytest.raises(ModelError, match=r"gated.*hf auth login"):
        locate_model(MODEL)


@pytest.mark.parametrize("language", ["en", "de"])
def test_failed_download_of_default_model_reports_its_cause(hub, monkeypatch, language):
    default_model, config_path = get_default_model(language), str(hub.directory / "config.json")
    monkeypatch.setattr(
        huggingface_hub,
        "try_to_load_from_cache",
        lambda name, *_, **__: name != default_model and config_path,
    )
    hub.error = LocalEntryNotFoundError("An error happened")
    hub.error.__cause__ = ConnectionError("Connection refused")
    with pytest.raises(ModelError, match=f"{default_model}.*Connection refused"):
        Annotator().get_calibrated_model(language)
