"""Runs a model once per usage, and collects raw feature vectors, definitions and substitutes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lscd_gen.annotation.context_window import extract_window, mark_target_word, sanitise_prompt_text
from lscd_gen.annotation.custom_models import UsageEncoder
from lscd_gen.annotation.parsing import (
    filter_substitutes,
    list_word_forms,
    parse_definition,
    parse_substitutes,
)
from lscd_gen.annotation.prompts import Prompt
from lscd_gen.engines.protocol import Branch, Engine, EngineIdentity, Output, Request, run_requests
from lscd_gen.errors import Argument, ModelError
from lscd_gen.schemas.arrays import Vectors
from lscd_gen.schemas.profile import FeatureSource
from lscd_gen.schemas.text import Usage

MAX_SUBSTITUTE_TOKENS = 16
MAX_DEFINITION_TOKENS = 24
# The maximum that OpenAI-compatible servers return.
TOP_TOKEN_COUNT = 20
_MAX_MASKED_SUBSTITUTES = 5
_MAX_ENCODER_BYTES_PER_SIDE = 240


def embed_texts(embedder: Engine, texts: Sequence[str]) -> Vectors:
    """Return a unit-length sentence embedding from ``embedder`` for each of ``texts``."""
    responses = run_requests(embedder, [Request("", text, (Branch(layers=(-1,)),)) for text in texts])
    rows = [output.states for (output,) in responses if output.states is not None]
    return np.vstack(rows) if rows else np.zeros((0, 0), np.float32)


@dataclass(frozen=True)
class ExtractedFeatures:
    """A model's uncalibrated output for a list of usages."""

    vectors: list[Vectors]
    """For each source, one row per usage."""
    definitions: list[str]
    substitutes: list[tuple[str, ...]]


@dataclass(frozen=True)
class FeatureExtractor:
    """A model and its prompt. It needs no profile, so it is the input to calibration.

    Attributes:
        engine: Runs the model.
        embedder: Embeds generated text and predicted tokens.
        prompt: The template for a generative model's requests.
        open_encoder: Opens the auxiliary encoder that a feature source names.
    """

    engine: Engine | UsageEncoder
    embedder: Engine
    prompt: Prompt
    open_encoder: Callable[[str], Engine]

    @property
    def language(self) -> str:
        """The ISO 639-1 code of the prompt's language."""
        return self.prompt.language

    @property
    def identity(self) -> EngineIdentity:
        """The model's name, revision and engine."""
        return self.engine.identity

    @property
    def supports_generation(self) -> bool:
        """True if the engine generates text; False for encoders, which are read at the target word."""
        return "generation" in self.engine.capabilities

    @property
    def supports_inner_layers(self) -> bool:
        """True for the transformers engines, the only ones that return more than the final hidden state."""
        return self.identity.engine.partition("/")[0] in ("transformers", "transformers-encoder")

    def extract_features(
        self, usages: Sequence[Usage], sources: Sequence[FeatureSource], *, describe: bool
    ) -> ExtractedFeatures:
        """Run the model, and any auxiliary encoder, on usages.

        Args:
            usages: At least one usage.
            sources: The features to extract.
            describe: Generate definitions and substitutes even if no source needs them.

        Returns:
            The vectors in the order of ``sources``, with the definitions and substitutes.

        Raises:
            ModelError: The model cannot provide a source, or its vectors are not finite.
        """
        primary_sources = [source for source in sources if not source.encoder]
        features = self._extract_primary_features(usages, primary_sources, describe=describe)
        primary_vectors = iter(features.vectors)
        vectors = [
            self._extract_auxiliary_vectors(usages, source) if source.encoder else next(primary_vectors)
            for source in sources
        ]
        for source, source_vectors in zip(sources, vectors, strict=True):
            if not np.isfinite(source_vectors).all():
                raise ModelError(
                    f"Vectors from {source.encoder or self.identity.model}, layer {source.layer}, "
                    "contain NaN or infinity.",
                    "Set LSCD_GEN_PRECISION=float32.",
                )
        return replace(features, vectors=vectors)

    def embed_texts(self, texts: Sequence[str]) -> Vectors:
        """Return a unit-length sentence embedding for each of ``texts``."""
        return embed_texts(self.embedder, texts)

    def _extract_auxiliary_vectors(self, usages: Sequence[Usage], source: FeatureSource) -> Vectors:
        extractor = replace(self, engine=self.open_encoder(source.encoder))
        return extractor._extract_primary_features(usages, [source], describe=False).vectors[0]

    def _extract_primary_features(
        self, usages: Sequence[Usage], sources: Sequence[FeatureSource], *, describe: bool
    ) -> ExtractedFeatures:
        if isinstance(self.engine, UsageEncoder):
            return _extract_encoder_features(self.engine, usages, sources)
        describe = describe or any(source.kind in ("definition", "substitutes") for source in sources)
        branches = tuple(dict.fromkeys(filter(None, map(self._build_source_branch, sources))))
        requests = [
            self._build_request(usage, branches + self._build_description_branches(usage))
            if describe
            else self._build_request(usage, branches)
            for usage in usages
        ]
        responses = run_requests(self.engine, requests)
        outputs_by_branch: dict[Branch | None, list[Output]] = {
            branch: [response[index] for response in responses] for index, branch in enumerate(branches)
        }
        descriptions = [
            self._parse_description(usage, response[len(branches) :])
            for usage, response in zip(usages, responses, strict=True)
        ]
        substitutes = [words for words, _ in descriptions]
        definitions = [definition for _, definition in descriptions]

        def collect_vectors(source: FeatureSource) -> Vectors:
            outputs = outputs_by_branch.get(self._build_source_branch(source), [])
            match source.kind:
                case "state":
                    return np.vstack([output.states for output in outputs if output.states is not None])
                case "next_tokens":
                    return self._embed_top_tokens(outputs)
                case "definition":
                    return self.embed_texts(definitions)
                case "substitutes":
                    return self.embed_texts([", ".join(words) for words in substitutes])

        return ExtractedFeatures([collect_vectors(source) for source in sources], definitions, substitutes)

    def _build_request(self, usage: Usage, branches: tuple[Branch, ...]) -> Request:
        if self.supports_generation:
            body = self.prompt.render_block(
                "body", text=mark_target_word(usage), word=sanitise_prompt_text(usage.headword)
            )
            return Request(self._prefix, body, branches)
        before, word, after = extract_window(usage)
        if self.language == "en":
            # An English encoder has a limit of 512 tokens, and uses one per byte for other scripts.
            before = before.encode()[-_MAX_ENCODER_BYTES_PER_SIDE:].decode(errors="ignore")
            after = after.encode()[:_MAX_ENCODER_BYTES_PER_SIDE].decode(errors="ignore")
        return Request("", before + word + after, branches, span=(len(before), len(before) + len(word)))

    def _build_source_branch(self, source: FeatureSource) -> Branch | None:
        cue = self.prompt.render_block(source.cue) if source.cue else ""
        if source.kind == "state":
            return Branch(cue, layers=(source.layer,))
        return Branch(cue, top_tokens=TOP_TOKEN_COUNT) if source.kind == "next_tokens" else None

    @cached_property
    def _prefix(self) -> str:
        return self.prompt.render_block("prefix")

    def _build_description_branches(self, usage: Usage) -> tuple[Branch, ...]:
        if not self.supports_generation:
            return (Branch(top_tokens=TOP_TOKEN_COUNT),) if "top_tokens" in self.engine.capabilities else ()
        # Unconstrained, a model lists the headword as its own synonym, and uses it in 10% of definitions.
        banned_words = list_word_forms(usage, self.language)
        substitutes_cue, definition_cue = map(self.prompt.render_block, ("substitutes", "definition"))
        return (
            Branch(substitutes_cue, max_tokens=MAX_SUBSTITUTE_TOKENS, avoid=banned_words, distinct=True),
            Branch(definition_cue, max_tokens=MAX_DEFINITION_TOKENS, avoid=banned_words),
        )

    def _parse_description(self, usage: Usage, outputs: tuple[Output, ...]) -> tuple[tuple[str, ...], str]:
        """Return the substitutes and the definition. An encoder's substitutes are its mask predictions."""
        match outputs:
            case (substitutes, definition):
                return (
                    parse_substitutes(substitutes.text, substitutes.truncated, usage, self.language),
                    parse_definition(definition.text, definition.truncated, usage, self.language),
                )
            case (mask_prediction,):
                tokens = (token for token, _ in mask_prediction.top_tokens)
                return filter_substitutes(tokens, usage, self.language)[:_MAX_MASKED_SUBSTITUTES], ""
        return (), ""

    def _embed_top_tokens(self, outputs: list[Output]) -> Vectors:
        """Return the probability-weighted mean embedding of each output's top tokens."""
        tokens = sorted({token.strip() for output in outputs for token, _ in output.top_tokens})
        embeddings = dict(zip(tokens, self.embed_texts(tokens), strict=True))
        rows = []
        for output in outputs:
            # Temperature 2, because the most probable token is often the headword itself.
            weights = np.exp([log_prob / 2 for _, log_prob in output.top_tokens])
            rows.append(np.average([embeddings[token.strip()] for token, _ in output.top_tokens], 0, weights))
        return np.array(rows, dtype=np.float32)


def _extract_encoder_features(
    encoder: UsageEncoder, usages: Sequence[Usage], sources: Sequence[FeatureSource]
) -> ExtractedFeatures:
    if any((source.kind, source.cue, source.layer) != ("state", "", -1) for source in sources):
        raise ModelError(
            f"The profile needs prompts or inner layers, which {encoder.identity.model} does not have.",
            t"Omit {Argument('profile')}, or fit one for this model with `calibrate`.",
        )
    vectors = [encoder.encode_usages(usages) for _ in sources]
    return ExtractedFeatures(vectors, [""] * len(usages), [()] * len(usages))
