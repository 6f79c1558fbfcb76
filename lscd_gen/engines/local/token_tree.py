"""Represents a request as a trie of tokens, so that its branches share their common tokens."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from lscd_gen.engines.local.causal_tokenizer import BranchTokens, count_common_prefix
from lscd_gen.engines.protocol import Request


@dataclass
class BranchNodes:
    """The nodes that produce one branch's outputs. ``node`` is the last token of its prompt."""

    node: int
    continuations: list[list[tuple[int, int]]]
    """For each token of each continuation: the node that predicts it, and its id."""


@dataclass
class TokenTree:
    """The trie of the request at ``index``. ``tokens``, ``parents`` and ``depths`` are indexed by node."""

    index: int
    request: Request
    tokens: list[int] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    """-1 for a token that follows the prefix."""
    depths: list[int] = field(default_factory=list)
    branch_nodes: list[BranchNodes] = field(default_factory=list)

    @property
    def capacity(self) -> int:
        """The token count plus the maximum number of generated tokens."""
        return len(self.tokens) + sum(branch.max_tokens for branch in self.request.branches)

    def compute_visibility(self) -> NDArray[np.bool_]:
        """Return the attention mask, in which each node attends to itself and its ancestors."""
        mask = np.eye(len(self.tokens), dtype=bool)
        for node, parent in enumerate(self.parents):
            if parent >= 0:
                mask[node] |= mask[parent]
        return mask


def build_token_tree(
    index: int, request: Request, branches: list[BranchTokens], prefix_length: int
) -> TokenTree:
    """Build the trie of a request.

    Args:
        index: The request's index in its batch.
        request: The request.
        branches: The token ids of each of its branches.
        prefix_length: The number of leading tokens to omit, because they are in the prefix cache.
    """
    tree = TokenTree(index, request)
    children: dict[tuple[int, int], int] = {}

    def insert_path(tokens: list[int]) -> list[int]:
        nodes = [-1]
        for token in tokens[prefix_length:]:
            if (nodes[-1], token) not in children:
                children[nodes[-1], token] = len(tree.tokens)
                tree.tokens.append(token)
                tree.parents.append(nodes[-1])
                tree.depths.append(len(nodes) - 1)
            nodes.append(children[nodes[-1], token])
        return nodes[1:]

    def insert_continuation(prompt: list[int], continuation_ids: list[int]) -> list[tuple[int, int]]:
        start = count_common_prefix(prompt, continuation_ids)
        return list(
            zip(
                insert_path(continuation_ids[:-1])[start - prefix_length - 1 :],
                continuation_ids[start:],
                strict=True,
            )
        )

    for branch in branches:
        continuations = [
            insert_continuation(branch.prompt, continuation_ids) for continuation_ids in branch.continuations
        ]
        tree.branch_nodes.append(BranchNodes(insert_path(branch.prompt)[-1], continuations))
    return tree


def compute_prefix_length(prefix: list[int], branches: list[BranchTokens]) -> int:
    """Return how many tokens of ``prefix`` all ``branches`` share, leaving each at least one token."""
    lengths = [count_common_prefix(prefix, branch.prompt[:-1]) for branch in branches]
    lengths += [
        count_common_prefix(branch.prompt, continuation_ids) - 1
        for branch in branches
        for continuation_ids in branch.continuations
    ]
    return max(0, min(lengths))
