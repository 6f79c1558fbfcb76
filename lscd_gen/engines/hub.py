"""Locates a model's files, in a local directory or on Hugging Face, without loading the model."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub.errors import GatedRepoError, LocalEntryNotFoundError
from huggingface_hub.utils import disable_progress_bars  # type: ignore[attr-defined]

from lscd_gen.errors import ModelError, get_first_line

# The HTTP client rejects a timeout of years, which some machines set, and every download would fail.
huggingface_hub.constants.HF_HUB_ETAG_TIMEOUT = min(huggingface_hub.constants.HF_HUB_ETAG_TIMEOUT, 86_400)

# No Python files, so no code from a model's repository can run.
_CONFIG_PATTERNS = ["*.json", "*.txt", "*.model", "*.jinja"]
_IGNORED_PATTERNS = ["onnx/*", "openvino/*", "coreml/*", "runs/*", "original/*"]
# Any one of these sets defines a vocabulary. Without one, transformers maps every word to the unknown token.
_VOCABULARY_PATTERNS = (
    ("tokenizer.json",),
    ("*.model",),
    ("vocab.txt",),
    ("vocab.json", "merges.txt"),
    ("tekken.json",),
)


@dataclass(frozen=True)
class ModelFiles:
    """The location of a model.

    Attributes:
        name: The Hugging Face repository, or the local path.
        directory: The local directory. It may lack the weights until ``download_files`` is called.
        revision: The commit hash, or a fingerprint of a local directory.
    """

    name: str
    directory: Path
    revision: str

    @cached_property
    def config(self) -> dict[str, Any]:
        """The contents of ``config.json``."""
        try:
            return dict(json.loads((self.directory / "config.json").read_bytes()))
        except (OSError, ValueError) as error:
            raise ModelError(f"{self.name} is not a transformers model: no readable config.json.") from error

    @cached_property
    def text_config(self) -> dict[str, Any]:
        """The language model's settings. A multimodal model nests them in ``config``."""
        return self.config | dict(self.config.get("text_config") or {})

    @property
    def context_length(self) -> int | None:
        """The maximum number of tokens, if the configuration states it."""
        return self.text_config.get("max_position_embeddings") or self.text_config.get("n_positions")

    def download_files(self, *required_names: str) -> str:
        """Download any missing files. A complete model needs no network.

        Args:
            *required_names: Files that the caller needs besides the weights and the tokenizer.

        Returns:
            The model's directory.

        Raises:
            ModelError: The download failed, or the model lacks a tokenizer or one of ``required_names``.
        """
        if not Path(self.name).is_dir():
            try:
                self._download_missing_files(required_names)
            except Exception as error:
                raise _create_download_error(f"Could not download {self.name}", error) from error
        if missing_names := self._list_missing_files(required_names):
            raise ModelError(f"{self.name} is incomplete: {self.directory} has no {missing_names[0]}.")
        return str(self.directory)

    def _download_missing_files(self, required_names: tuple[str, ...]) -> None:
        # Other programs share the cache, and may have downloaded any subset of the files.
        has_weights = self._has_all_weights()
        if not has_weights or self._list_missing_files(required_names):
            # Unlike snapshot_download, this raises if Hugging Face is unreachable.
            names = huggingface_hub.list_repo_files(self.name, revision=self.revision)
            self._download_files(_CONFIG_PATTERNS)
            if not has_weights:
                has_safetensors = any(name.endswith(".safetensors") for name in names)
                self._download_files(["*.safetensors" if has_safetensors else "*pytorch_model*.bin"])
        elif not (self.directory / "tokenizer_config.json").exists():
            # Some repositories have no such file, so its absence is no error.
            with disable_progress_bars():
                self._download_files(_CONFIG_PATTERNS)

    def _list_missing_files(self, required_names: tuple[str, ...]) -> list[str]:
        def has_file(pattern: str) -> bool:
            return any(path.exists() for path in self.directory.glob(pattern))

        has_vocabulary = any(all(map(has_file, patterns)) for patterns in _VOCABULARY_PATTERNS)
        missing_names = [name for name in required_names if not has_file(name)]
        return missing_names if has_vocabulary else ["tokenizer.json or other vocabulary file"]

    def _download_files(self, patterns: list[str]) -> str:
        return huggingface_hub.snapshot_download(
            self.name, revision=self.revision, allow_patterns=patterns, ignore_patterns=_IGNORED_PATTERNS
        )

    def _has_all_weights(self) -> bool:
        for index_path in self.directory.glob("*.index.json"):
            shards = json.loads(index_path.read_bytes())["weight_map"].values()
            if all((self.directory / shard).exists() for shard in shards):
                return True
        return any((self.directory / name).exists() for name in ("model.safetensors", "pytorch_model.bin"))


def locate_model(name: str) -> ModelFiles:
    """Locate a model. A previously used model resolves offline, to its cached revision.

    Args:
        name: A local directory, a Hugging Face repository, or ``REPOSITORY@REVISION``.

    Returns:
        The model's location. Only ``config.json`` is downloaded.

    Raises:
        ModelError: ``name`` is not a directory and cannot be downloaded.
    """
    if Path(name).is_dir():
        return ModelFiles(name, Path(name), _compute_fingerprint(Path(name)))
    repository, _, revision = name.partition("@")
    try:
        config = huggingface_hub.try_to_load_from_cache(repository, "config.json", revision=revision or None)
        if not isinstance(config, str):
            with disable_progress_bars():
                config = huggingface_hub.hf_hub_download(repository, "config.json", revision=revision or None)
    except Exception as error:
        summary = f"Model '{name}' is not a local directory, and could not be fetched from Hugging Face"
        raise _create_download_error(summary, error) from error
    directory = Path(config).parent
    return ModelFiles(repository, directory, directory.name)


def _create_download_error(summary: str, error: Exception) -> ModelError:
    if isinstance(error, GatedRepoError):
        return ModelError(
            f"{summary}: the model is gated.",
            "Request access on its Hugging Face page, then run `hf auth login` or set HF_TOKEN.",
        )
    # The first line of an HTTP error has only the status, and a connection error is wrapped in a generic one.
    reason = error.__cause__ if isinstance(error, LocalEntryNotFoundError) and error.__cause__ else error
    first_lines = map(get_first_line, str(reason).split("\n\n")[:2])
    details = " ".join(first_lines).rstrip(".") or type(reason).__name__
    return ModelError(f"{summary} ({details}).", "Check the name, your access to it and the network.")


def _compute_fingerprint(directory: Path) -> str:
    """Hash file names, sizes and modification times, which avoids reading gigabytes of weights."""
    files = sorted(path for path in directory.iterdir() if path.is_file())
    file_stats = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return hashlib.sha256(repr((str(directory.resolve()), file_stats)).encode()).hexdigest()[:16]
