"""Default models and environment settings."""

import os
from pathlib import Path

import platformdirs
from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from lscd_gen.errors import InputError

ENGLISH_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
MULTILINGUAL_ENCODER = "FacebookAI/xlm-roberta-base"
MULTILINGUAL_GENERATIVE_MODEL = "HuggingFaceTB/SmolLM3-3B"
"""The model to recommend for definitions outside English. It has no shipped profile."""
DEFAULT_MODELS = {"en": ENGLISH_MODEL}
"""The default model by ISO 639-1 code. Every other language has ``MULTILINGUAL_ENCODER``."""
ENGLISH_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

type PathLike = str | os.PathLike[str]


class Settings(BaseSettings):
    """The ``LSCD_GEN_*`` environment variables. An empty variable counts as unset."""

    model_config = SettingsConfigDict(env_prefix="LSCD_GEN_", env_ignore_empty=True, frozen=True)

    cache: Path | None = None
    """The cache directory."""
    precision: str | None = None
    """The number format of a local model. Defaults to the fastest that the device supports."""
    api_key: SecretStr = SecretStr("")
    """The bearer token for a model server."""
    timeout: float = Field(120, gt=0, allow_inf_nan=False)
    """Seconds to wait for a model server's response."""


def load_settings() -> Settings:
    """Read the settings from the environment.

    Raises:
        InputError: A variable has an invalid value.
    """
    try:
        return Settings()
    except ValidationError as error:
        detail = error.errors()[0]
        variable = f"LSCD_GEN_{detail['loc'][0]}".upper()
        raise InputError(f"{variable} has the invalid value {detail['input']!r}: {detail['msg']}.") from None


def get_default_model(language: str) -> str:
    """Return the name of the default model for ``language``, an ISO 639-1 code."""
    return DEFAULT_MODELS.get(language, MULTILINGUAL_ENCODER)


def get_cache_directory(directory: PathLike | None = None) -> Path:
    """Return ``directory`` if given, else ``LSCD_GEN_CACHE``, else the platform's user cache directory."""
    return Path(directory or load_settings().cache or platformdirs.user_cache_dir("lscd-gen")).expanduser()
