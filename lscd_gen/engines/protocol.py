"""The ``Engine`` protocol, and the requests and outputs that it exchanges.

An engine runs a language model on plain text. Any object with the three members of ``Engine`` is one; it
needs no base class. This engine wraps a function that completes a prompt::

    class CompletionEngine:
        identity = EngineIdentity(model="my-model", revision="1", engine="custom/float32")
        capabilities = frozenset({"generation"})

        def run(self, requests):
            for index, request in enumerate(requests):
                prompt = request.prefix + request.body
                texts = [complete(prompt + branch.cue, branch.max_tokens) for branch in request.branches]
                yield index, tuple(Output(text=text.partition("\\n")[0]) for text in texts)

Each capability corresponds to fields of ``Branch`` and ``Output``:

==============  =================  =======================
Capability      ``Branch`` field   ``Output`` fields
==============  =================  =======================
``states``      ``layers``         ``states``
``generation``  ``max_tokens``     ``text``, ``truncated``
``top_tokens``  ``top_tokens``     ``top_tokens``
``scores``      ``continuations``  ``scores``
==============  =================  =======================

An engine without ``generation`` is treated as an encoder: its requests have a ``span``.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, runtime_checkable

from lscd_gen.schemas.arrays import Vectors

type Capability = Literal["states", "generation", "top_tokens", "scores"]


@dataclass(frozen=True)
class Branch:
    """A suffix of a request's prompt, and the outputs to compute at its last token.

    The branches of a request are independent: none attends to the tokens of another.

    Attributes:
        cue: The text that follows the request's body.
        layers: The 1-based layers whose hidden states to return; -1 is the final, normalised state.
        max_tokens: The token limit of a greedy generation, which also stops at a newline; 0 disables it.
        avoid: Words to exclude from the generation, as far as the engine supports that.
        distinct: Prevent two generated words from having the same first token, if the engine supports that.
        top_tokens: The number of most probable next tokens to return.
        continuations: Texts whose log-probability after the prompt to return.
    """

    cue: str = ""
    layers: tuple[int, ...] = ()
    max_tokens: int = 0
    avoid: tuple[str, ...] = ()
    distinct: bool = False
    top_tokens: int = 0
    continuations: tuple[str, ...] = ()


@dataclass(frozen=True)
class Request:
    """One prompt per branch: ``prefix + body + branch.cue``.

    A prompt is plain text. The engine applies no chat template and parses no control token in it.

    Attributes:
        prefix: Text that many requests share, so that an engine can cache its keys and values.
        body: Text that is specific to this request.
        branches: The suffixes, with the outputs to compute for each.
        span: For an encoder, the start and end offsets in ``body`` of the text whose states it averages,
            or which it masks for ``top_tokens``. None selects the whole body.
    """

    prefix: str
    body: str
    branches: tuple[Branch, ...]
    span: tuple[int, int] | None = None


@dataclass(frozen=True)
class Output:
    """The result of one branch. Fields that the branch did not request keep their defaults.

    Attributes:
        states: A float32 array with one row per entry of ``Branch.layers``.
        text: The generated text, without the newline.
        truncated: True if the generation reached ``Branch.max_tokens`` before a newline.
        top_tokens: Pairs of decoded token and natural log-probability, most probable first.
        scores: The natural log-probability of each entry of ``Branch.continuations``.
    """

    states: Vectors | None = None
    text: str = ""
    truncated: bool = False
    top_tokens: tuple[tuple[str, float], ...] = ()
    scores: tuple[float, ...] = ()


type IndexedOutputs = tuple[int, tuple[Output, ...]]
"""A request's index in the batch, and one output per branch, in branch order."""


@dataclass(frozen=True)
class EngineIdentity:
    """Everything other than the request that determines an engine's outputs. It is part of each cache key.

    Attributes:
        model: The model's name.
        revision: The version of the weights. Change it whenever the outputs change, or stale cached outputs
            are returned.
        engine: The implementation and its precision, such as ``transformers/int8-float32``.
    """

    model: str
    revision: str
    engine: str


@runtime_checkable
class Engine(Protocol):
    """A language model that processes batches of requests.

    ``identity`` and ``capabilities`` can be plain attributes. Reading them must not load the model, so that a
    fully cached run loads nothing.
    """

    @property
    def identity(self) -> EngineIdentity:
        """The model, revision and implementation."""
        ...

    @property
    def capabilities(self) -> frozenset[Capability]:
        """The kinds of output that ``run`` supports."""
        ...

    def run(self, requests: Sequence[Request]) -> Iterator[IndexedOutputs]:
        """Compute the outputs of a batch.

        Args:
            requests: Any number of requests, including none. The engine chooses its own batch size.

        Yields:
            Each request's index and outputs exactly once, as soon as they are ready, in any order.

        Raises:
            ModelError: The model failed, or a prompt exceeds its context length. Never truncate a prompt.
        """
        ...


def run_requests(engine: Engine, requests: Sequence[Request]) -> list[tuple[Output, ...]]:
    """Run ``requests`` on ``engine`` and return their outputs in request order."""
    outputs = dict(engine.run(requests))
    return [outputs[index] for index in range(len(requests))]
