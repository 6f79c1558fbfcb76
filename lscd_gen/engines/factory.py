"""Selects and constructs the engine for a model. No weights are loaded until the engine runs."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from lscd_gen.engines.cache import CachedEngine
from lscd_gen.engines.hub import ModelFiles, locate_model
from lscd_gen.engines.local.embedder import EmbeddingEngine
from lscd_gen.engines.protocol import Engine
from lscd_gen.engines.ray_engine import RayEngine
from lscd_gen.engines.ray_session import LOCAL
from lscd_gen.engines.two_pass import TwoPassEngine
from lscd_gen.errors import Argument, InputError

logger = logging.getLogger(__name__)

_ENCODER_MODEL_TYPES = frozenset(
    {"albert", "bert", "camembert", "deberta", "deberta-v2", "distilbert", "electra", "modernbert", "mpnet"}
    | {"roberta", "xlm-roberta", "xlm-roberta-xl"}
)


def _create_transformers_engine(files: ModelFiles, cache_directory: Path) -> Engine:
    from lscd_gen.engines.local.causal import CausalEngine
    from lscd_gen.engines.local.encoder import EncoderEngine

    return (EncoderEngine if _is_encoder(files) else CausalEngine)(files, cache_directory)


def _create_vllm_engine(files: ModelFiles, _cache_directory: Path) -> Engine:
    from lscd_gen.engines.vllm_engine import VllmEngine

    return VllmEngine(files)


LOCAL_ENGINES: dict[str, Callable[[ModelFiles, Path], Engine]] = {
    "transformers": _create_transformers_engine,
    "vllm": _create_vllm_engine,
}
"""The constructor for each engine name. Each imports its model library only when called."""


def open_engine(
    model: str | None, kind: str | None, cache: Path, *, ray: str | bool = False, task: str = "Reading"
) -> Engine:
    """Construct a cached engine.

    Args:
        model: A Hugging Face name or a directory. For a server, a served model, or None for its only one.
        kind: A key of ``LOCAL_ENGINES`` or a server URL. None selects vLLM for a causal model if vLLM is
            installed and CUDA is available, and transformers otherwise.
        cache: The cache directory.
        ray: A Ray cluster's ``HOST:PORT``, or True to start workers on this machine.
        task: The label of the progress bar.

    Returns:
        The engine, with its outputs cached in ``cache``.

    Raises:
        InputError: The options are invalid or incompatible with the model.
        ModelError: The model, server or cluster is unavailable.
    """
    validate_engine_options(kind, ray)
    if kind and is_server_url(kind):
        from lscd_gen.engines.server.engine import ServerEngine

        return _add_cache(ServerEngine(kind, model, cache), cache, task)
    assert model is not None
    files = locate_model(model)
    if kind == "vllm" and _is_encoder(files):
        raise InputError(
            f"{model} is an encoder, which the vllm engine does not support.", t"Omit {Argument('engine')}."
        )
    # Ray workers have a different working directory.
    files = replace(files, directory=files.directory.absolute())
    create_engine = partial(_create_local_engine, files, kind, cache.absolute())
    engine = RayEngine(create_engine, LOCAL if ray is True else ray) if ray else create_engine()
    engine = _add_cache(engine, cache, task)
    return TwoPassEngine(engine) if engine.identity.engine.startswith("vllm") else engine


def open_embedder(model: str, cache: Path) -> Engine:
    """Return an engine for the sentence-transformers ``model``, cached in the directory ``cache``."""
    return _add_cache(EmbeddingEngine(locate_model(model)), cache, "Embedding")


def is_server_url(kind: str | None) -> bool:
    """Return True if ``kind`` is an HTTP or HTTPS URL."""
    return kind is not None and kind.lower().startswith(("http://", "https://"))


def validate_engine_options(kind: str | None, ray: str | bool) -> None:
    """Check the options of ``open_engine`` without a model, so that they can fail before a corpus is read.

    Args:
        kind: An engine name, a server URL or None.
        ray: A cluster address, or whether to start a local cluster.

    Raises:
        InputError: ``kind`` is unknown, conflicts with ``ray``, or needs an extra that is not installed.
    """
    if kind is not None and kind not in LOCAL_ENGINES and not is_server_url(kind):
        # A URL without its scheme can contain credentials.
        value = "a malformed URL" if "@" in kind or "?" in kind else repr(kind)
        raise InputError(
            t"{Argument('engine')} must be {', '.join(LOCAL_ENGINES)}, "
            t"or a server URL such as http://127.0.0.1:8080, not {value}."
        )
    if ray and is_server_url(kind):
        raise InputError(
            t"{Argument('ray')} distributes a local engine, not a server.",
            t"Omit {Argument('ray')} or {Argument('engine')}.",
        )
    for extra, is_required in (("vllm", kind == "vllm"), ("ray", ray)):
        if is_required and not find_spec(extra):
            raise InputError(
                f"{extra} is not installed.", f"In lscd-gen's source directory, run: pip install '.[{extra}]'"
            )


def _add_cache(engine: Engine, cache_directory: Path, task: str) -> Engine:
    identity = engine.identity
    logger.info("Using model %s, revision %s, engine %s", identity.model, identity.revision, identity.engine)
    return CachedEngine(engine, cache_directory, task)


def _create_local_engine(files: ModelFiles, kind: str | None, cache_directory: Path) -> Engine:
    """Runs on each Ray worker too, so that the default engine depends on the worker's hardware."""
    return LOCAL_ENGINES[kind or _select_default_engine(files)](files, cache_directory)


def _select_default_engine(files: ModelFiles) -> str:
    from lscd_gen.engines.local.precision import select_device

    use_vllm = not _is_encoder(files) and find_spec("vllm") and select_device() == "cuda"
    return "vllm" if use_vllm else "transformers"


def _is_encoder(files: ModelFiles) -> bool:
    config = files.config
    is_masked_lm = any(name.endswith("ForMaskedLM") for name in config.get("architectures") or ())
    return (is_masked_lm or config.get("model_type") in _ENCODER_MODEL_TYPES) and not config.get("is_decoder")
