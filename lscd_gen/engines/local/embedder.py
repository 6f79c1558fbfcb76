"""The engine for sentence embeddings."""

import logging
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from lscd_gen.engines.hub import ModelFiles
from lscd_gen.engines.local.causal_tokenizer import escape_control_tokens
from lscd_gen.engines.local.loading import open_model_directory
from lscd_gen.engines.protocol import Capability, EngineIdentity, IndexedOutputs, Output, Request

logger = logging.getLogger(__name__)

_CHUNK_SIZE = 512
# Version 1 cached vectors that were computed without a tokenizer; the suffix excludes them.
_ENGINE_NAME = "sentence-transformers/float32/v2"
# Without these, sentence-transformers applies its default pooling and token limit.
_REQUIRED_FILES = ("modules.json", "sentence_bert_config.json", "*Pooling/config.json")


class EmbeddingEngine:
    """Embeds each request's body as one unit vector, with the model in ``files``."""

    capabilities: frozenset[Capability] = frozenset({"states"})

    def __init__(self, files: ModelFiles) -> None:
        self._files = files
        self.identity = EngineIdentity(files.name, files.revision, _ENGINE_NAME)

    def run(self, requests: Sequence[Request]) -> Iterator[IndexedOutputs]:
        """Yield the index and outputs of each of ``requests``; see ``Engine.run``."""
        control_tokens = self._model.tokenizer.all_special_tokens
        for start in range(0, len(requests), _CHUNK_SIZE):
            texts = [
                escape_control_tokens(request.body, control_tokens)
                for request in requests[start : start + _CHUNK_SIZE]
            ]
            vectors = self._model.encode(
                texts, batch_size=64, normalize_embeddings=True, show_progress_bar=False
            )
            yield from enumerate(((Output(states=vector[None]),) for vector in vectors), start)

    @cached_property
    def _model(self) -> Any:
        with open_model_directory(self._files, *_REQUIRED_FILES) as directory:
            from sentence_transformers import SentenceTransformer

            model = SentenceTransformer(directory, trust_remote_code=False, local_files_only=True)
            logger.info("Loaded %s on device %s", self._files.name, model.device)
            return model
