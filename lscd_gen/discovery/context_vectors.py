"""Count-based context vectors for any token, fitted on the whole corpus regardless of dates."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import count

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from lscd_gen.corpus.language import fold_word
from lscd_gen.discovery.token_stream import TokenStream
from lscd_gen.schemas.arrays import Floats, Integers

EMBEDDING_DIMENSIONS = 48
MAX_EMBEDDED_FORMS = 50_000
MAX_CONTEXT_FEATURES = 4_000
"""A form is embedded by its co-occurrence with this many of the most frequent forms."""
MAX_FITTED_TOKENS = 10_000_000
"""A larger corpus is subsampled, in blocks of ``_BLOCK_SIZE`` tokens."""

_BLOCK_SIZE = 1000
_SYNTACTIC_OFFSETS = ((-1,), (1,), (-2,), (2,))
"""These tokens use syntactic embeddings, from co-occurrence at each offset up to 2."""
_TOPICAL_OFFSETS = ((-3, -2, -1), (1, 2, 3), (-8, -7, -6, -5, -4, 4, 5, 6, 7, 8))
"""Each group is a sum of topical embeddings, from co-occurrence within 5 tokens."""


@dataclass(frozen=True)
class ContextVectors:
    """Embeds the context of any position in a corpus.

    Attributes:
        stream: The corpus.
        form_rows: For each of ``stream.forms``, its row in the embedding tables.
        embedding_tables: One table for each group of offsets.
    """

    stream: TokenStream
    form_rows: Integers
    embedding_tables: list[Floats]

    @classmethod
    def from_stream(cls, stream: TokenStream) -> ContextVectors:
        """Fit the embeddings on ``stream``."""
        stride = -(-len(stream.tokens) // MAX_FITTED_TOKENS)
        block_starts = range(0, len(stream.tokens), _BLOCK_SIZE * stride)
        sampled_tokens = np.concatenate(
            [stream.tokens[start : start + _BLOCK_SIZE] for start in block_starts]
        )
        form_rows = _assign_form_rows(stream.forms, sampled_tokens)
        rows = form_rows[sampled_tokens]
        row_count = int(form_rows.max()) + 1

        def count_cooccurrences(offset: int) -> sparse.csr_array:
            pairs = (rows[:-offset], rows[offset:])
            return sparse.csr_array((np.ones(len(pairs[0]), np.float32), pairs), shape=(row_count, row_count))

        bigrams, skip_bigrams = count_cooccurrences(1), count_cooccurrences(2)
        window_counts = sum(map(count_cooccurrences, (3, 4, 5)), bigrams + skip_bigrams)
        syntactic = _compute_ppmi_embeddings([bigrams, bigrams.T, skip_bigrams, skip_bigrams.T])
        topical = _compute_ppmi_embeddings([window_counts + window_counts.T])
        # Frequent forms carry little topical information.
        weights = 1e-3 / (1e-3 + np.bincount(rows, minlength=row_count) / len(rows))
        topical = (topical - topical.mean(0)) * weights[:, None].astype(np.float32)
        return cls(
            stream, form_rows, [syntactic] * len(_SYNTACTIC_OFFSETS) + [topical] * len(_TOPICAL_OFFSETS)
        )

    def embed_contexts(self, positions: Integers) -> Floats:
        """Return one context vector for each of ``positions`` in the stream."""
        offset_groups = _SYNTACTIC_OFFSETS + _TOPICAL_OFFSETS
        return np.hstack(
            [
                table[self.form_rows[self.stream.get_form_ids(np.add.outer(offsets, positions))]].sum(0)
                for table, offsets in zip(self.embedding_tables, offset_groups, strict=True)
            ]
        )


def _assign_form_rows(forms: list[str], sampled_tokens: Integers) -> Integers:
    """Return each form's frequency rank, ignoring case. The rarest forms share the last row."""
    id_by_key: dict[str, int] = defaultdict(count().__next__)
    folded_ids = np.array(
        [id_by_key["0" if form[0].isdigit() else fold_word(form.partition("\t")[0])] for form in forms]
    )
    frequencies = np.bincount(folded_ids[sampled_tokens], minlength=len(id_by_key))
    ranks = np.argsort(np.argsort(-frequencies, kind="stable"))
    last_row = min(MAX_EMBEDDED_FORMS, int((frequencies > 1).sum()))
    return np.asarray(np.minimum(ranks, last_row)[folded_ids], np.int32)


def _compute_ppmi_embeddings(count_tables: list[sparse.csr_array]) -> Floats:
    """Return positive pointwise mutual information, reduced by SVD (Levy, Goldberg and Dagan 2015)."""
    ppmi_tables = []
    for table in count_tables:
        cells = table.tocsr()[:, :MAX_CONTEXT_FEATURES].tocoo()
        smoothed_counts = table.sum(0) ** 0.75
        expected = table.sum(1)[cells.row] * (smoothed_counts / smoothed_counts.sum())[cells.col]
        cells.data = np.log(cells.data / expected).clip(0)
        cells.eliminate_zeros()
        ppmi_tables.append(cells)
    matrix = normalize(sparse.hstack(ppmi_tables, format="csr"))
    dimension_count = min(EMBEDDING_DIMENSIONS, *matrix.shape)
    vectors, singular_values, _ = randomized_svd(matrix, dimension_count, n_iter=2, random_state=0)
    return np.asarray(normalize(vectors * singular_values**0.5), np.float32)
