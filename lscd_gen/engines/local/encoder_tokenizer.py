"""Tokenises requests for encoders, and maps character spans to token spans."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any

import regex

from lscd_gen.engines.protocol import Request
from lscd_gen.errors import Argument, ModelError

_WORD_PATTERN = regex.compile(r"\p{L}[\p{L}\p{M}]*")
# Tokens examined per requested word, since some are punctuation or word-internal.
_CANDIDATES_PER_WORD = 10


@dataclass(frozen=True)
class TokenSpan:
    """A tokenised text and the position of its target span."""

    ids: list[int]
    start: int
    end: int
    """``ids[start:end]`` are the span's tokens."""


class EncoderTokenizer:
    """The tokenizer of the encoder in ``directory``, for texts of up to ``max_length`` tokens."""

    def __init__(self, directory: str, max_length: int) -> None:
        from transformers import AutoTokenizer

        # A control token in corpus text must be tokenised as plain text.
        self._tokenizer: Any = AutoTokenizer.from_pretrained(directory, split_special_tokens=True)
        self._max_length = max_length
        self._special_ids = set(self._tokenizer.all_special_ids) - {self._tokenizer.unk_token_id}
        self._anchor_ids = self._tokenizer.encode("a", add_special_tokens=False)
        self._decode_token = cache(self._decode_after_anchor)

    def encode_requests(self, requests: Sequence[Request]) -> list[TokenSpan]:
        """Return the tokens and span of each of ``requests``. Without a span, the whole body is the span.

        Raises:
            ModelError: A text exceeds the context length, or its span has no token. Nothing is truncated.
        """
        encoded = self._tokenizer(
            [request.body for request in requests], return_offsets_mapping=True, verbose=False
        )
        return list(
            map(self._locate_span, requests, encoded["input_ids"], encoded["offset_mapping"], strict=True)
        )

    def mask_span(self, span: TokenSpan) -> list[int]:
        """Return the ids of ``span`` with its target tokens replaced by one mask token."""
        return [*span.ids[: span.start], self._tokenizer.mask_token_id, *span.ids[span.end :]]

    def get_top_words(self, log_probs: Any, span: TokenSpan, count: int) -> tuple[tuple[str, float], ...]:
        """Return the ``count`` most probable words in ``log_probs`` that can replace ``span``.

        Punctuation and word-internal subwords are skipped.
        """
        values, tokens = log_probs.topk(min(count * _CANDIDATES_PER_WORD, len(log_probs)))
        # After a quotation mark, and in scripts without spaces, a word's first token has no leading space.
        has_leading_space = self._decode_token(span.ids[span.start]).startswith(" ")
        words = (
            (token_text.strip(), value)
            for token_text, value in zip(
                map(self._decode_token, tokens.tolist()), values.tolist(), strict=True
            )
            if _WORD_PATTERN.fullmatch(token_text.strip())
            and (token_text.startswith(" ") or not has_leading_space)
        )
        return tuple(islice(words, count))

    def _locate_span(self, request: Request, ids: list[int], offsets: list[tuple[int, int]]) -> TokenSpan:
        subwords = [
            (subword, start_offset, end_offset)
            for token, (start_offset, end_offset) in zip(ids, offsets, strict=True)
            for subword in (self._split_control_token(token) if end_offset else [token])
        ]
        ids = [subword for subword, _, _ in subwords]
        if len(ids) > self._max_length:
            raise ModelError(
                f"A text needs {len(ids)} tokens, but the model's context length is {self._max_length}. "
                f"It begins: {request.body[:60]!r}.",
                "Shorten the text.",
                t"Choose a {Argument('model')} with a longer context.",
            )
        start, end = request.span or (0, len(request.body))
        # The space before a word can be a separate token.
        start = len(request.body[:start].rstrip())
        span_indices = [
            index
            for index, (_, start_offset, end_offset) in enumerate(subwords)
            if start_offset < end and end_offset > start
        ]
        if not span_indices:
            raise ModelError(f"The model has no token for {request.body[start:end]!r} in {request.body!r}.")
        return TokenSpan(ids, span_indices[0], span_indices[-1] + 1)

    def _split_control_token(self, token: int) -> list[int]:
        """Split a control token into characters: XLM-R's tokenizer ignores ``split_special_tokens``."""
        if token not in self._special_ids:
            return [token]
        return list(self._tokenizer.convert_tokens_to_ids(list(self._tokenizer.convert_ids_to_tokens(token))))

    def _decode_after_anchor(self, token: int) -> str:
        """Decode ``token`` as in running text, with a leading space if it starts a word."""
        options = {"skip_special_tokens": True, "clean_up_tokenization_spaces": False}
        return str(self._tokenizer.decode([*self._anchor_ids, token], **options)).strip().removeprefix("a")
