"""Tokenises requests for causal models that run in this process."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from lscd_gen.engines.protocol import Branch, Request
from lscd_gen.errors import Argument, ModelError


@dataclass(frozen=True)
class BranchTokens:
    """The token ids of one branch."""

    prompt: list[int]
    continuations: list[list[int]]
    """The ids of the prompt followed by each continuation."""


class CausalTokenizer:
    """Tokenises whole prompts, never their parts, so that every engine passes the same ids to a model.

    Args:
        directory: The model's directory.
        max_length: The context length, in tokens.
    """

    def __init__(self, directory: str, max_length: int) -> None:
        from transformers import AutoTokenizer

        # A control token in corpus text must be tokenised as plain text.
        self._tokenizer: Any = AutoTokenizer.from_pretrained(directory, split_special_tokens=True)
        self._max_length = max_length
        self._special_ids = frozenset(self._tokenizer.all_special_ids)
        # split_special_tokens ignores added tokens that are not marked special, such as Qwen's <think>.
        self._added_tokens = [
            token.content for token in self._tokenizer.added_tokens_decoder.values() if not token.special
        ]
        self.decode_token = cache(self._decode_token)
        self._get_first_token_ids = cache(self._find_first_token_ids)

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        """Return the token ids of each of ``texts``, treating control tokens as plain text."""
        escaped_texts = [escape_control_tokens(text, self._added_tokens) for text in texts]
        return list(self._tokenizer(escaped_texts, return_attention_mask=False, verbose=False)["input_ids"])

    def encode_branches(self, request: Request) -> list[BranchTokens]:
        """Return the token ids of each branch of ``request``.

        Raises:
            ModelError: A prompt exceeds the context length. Prompts are never truncated.
        """
        suffixes = list(
            {branch.cue + text: None for branch in request.branches for text in ("", *branch.continuations)}
        )
        ids = dict(
            zip(
                suffixes,
                self.encode([request.prefix + request.body + suffix for suffix in suffixes]),
                strict=True,
            )
        )
        branches = [
            BranchTokens(ids[branch.cue], [ids[branch.cue + text] for text in branch.continuations])
            for branch in request.branches
        ]
        required_length = compute_required_length(request, branches)
        if required_length > self._max_length:
            raise ModelError(
                f"A prompt needs {required_length} tokens, but the context length is {self._max_length}. "
                f"Its text begins: {request.body[:60]!r}.",
                "Shorten the prompt.",
                t"Choose a {Argument('model')} with a longer context.",
            )
        return branches

    def get_banned_token_ids(self, branch: Branch, generated_ids: Sequence[int]) -> list[int]:
        """Return the token ids that ``branch`` may not generate after ``generated_ids``."""
        repeated_ids = (
            [token for token in generated_ids if self.decode_token(token)[:1] == " "]
            if branch.distinct
            else []
        )
        return [*self._get_first_token_ids(branch.avoid), *repeated_ids]

    def is_line_end(self, token: int) -> bool:
        """Return True if ``token`` is a special token or contains a newline."""
        return token in self._special_ids or "\n" in self.decode_token(token)

    def decode_line(self, tokens: Sequence[int]) -> str:
        """Return the text of ``tokens`` up to the first newline."""
        return str(self._tokenizer.decode(list(tokens), skip_special_tokens=True)).partition("\n")[0]

    def get_top_tokens(self, log_probs: Any, count: int) -> tuple[tuple[str, float], ...]:
        """Return the ``count`` most probable decoded tokens in ``log_probs``, with their values."""
        values, tokens = log_probs.topk(count)
        return tuple(zip(map(self.decode_token, tokens.tolist()), values.tolist(), strict=True))

    def _find_first_token_ids(self, words: tuple[str, ...]) -> list[int]:
        """Return each word's first token, unless it is a short prefix that many other words share."""
        # After a colon, so that a word is split as it is in running text.
        colon_ids, *sequences = self.encode([":", *(f": {word}" for word in words)])
        word_sequences = [sequence[count_common_prefix(colon_ids, sequence) :] for sequence in sequences]
        return [
            word_ids[0]
            for word_ids in word_sequences
            if len(word_ids) == 1 or (word_ids and len(self.decode_token(word_ids[0]).strip()) >= 4)
        ]

    def _decode_token(self, token: int) -> str:
        return str(self._tokenizer.decode([token]))


def compute_required_length(request: Request, branches: Sequence[BranchTokens]) -> int:
    """Return the context length that ``request`` needs, given the token ids of its ``branches``."""
    return max(
        len(sequence) + branch.max_tokens
        for branch, ids in zip(request.branches, branches, strict=True)
        for sequence in (ids.prompt, *ids.continuations)
    )


def escape_control_tokens(text: str, control_tokens: Sequence[str]) -> str:
    """Return ``text`` with a space inserted into each of ``control_tokens``, such as ``<think>``."""
    for token in control_tokens:
        if token[:1] in "<[" and token in text:
            text = text.replace(token, f"{token[0]} {token[1:]}")
    return text


def count_common_prefix(first: Sequence[int], second: Sequence[int]) -> int:
    """Return the number of leading tokens that ``first`` and ``second`` share."""
    mismatches = (
        index
        for index, (first_id, second_id) in enumerate(zip(first, second, strict=False))
        if first_id != second_id
    )
    return next(mismatches, min(len(first), len(second)))
