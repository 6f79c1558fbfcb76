"""A word's usages as a document × sense count matrix, the input of all change statistics."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from lscd_gen.change.intervals import compute_wilson_interval
from lscd_gen.change.measures import compute_shares
from lscd_gen.change.strata import get_stratum
from lscd_gen.schemas.arrays import Floats, Integers, Mask
from lscd_gen.schemas.change import Share
from lscd_gen.schemas.sense import MIN_SENSE_SIZE, AnnotatedUsage


@dataclass(frozen=True)
class SenseCountMatrix:
    """Usage counts with one row per document, sorted by period, and one column per sense.

    Attributes:
        labels: The period labels.
        senses: The sense ID of each column.
        counts: Documents × senses.
        period_indices: Each document's index in ``labels``.
        strata: Each document's stratum, such as a genre. Documents are compared only within a stratum.
    """

    labels: Sequence[str]
    senses: Sequence[int]
    counts: Floats
    period_indices: Integers
    strata: Integers

    @classmethod
    def from_usages(
        cls, usages: Sequence[AnnotatedUsage], labels: Sequence[str], within: str = ""
    ) -> SenseCountMatrix:
        """Count one word's usages.

        Args:
            usages: The usages. Those with no sense, or with a period that is not in ``labels``, are ignored.
            labels: The period labels, in order.
            within: The metadata column that defines the strata, or empty for a single stratum.
        """
        label_indices = {label: index for index, label in enumerate(labels)}

        def get_row_key(usage: AnnotatedUsage) -> tuple[int, str, tuple[str, str]]:
            return (
                label_indices[usage.period],
                get_stratum(usage, within),
                get_document_key(usage),
            )

        cells = [
            (get_row_key(usage), usage.sense)
            for usage in usages
            if usage.sense is not None and usage.period in label_indices
        ]
        # Sorting makes the random draws independent of the order of the usages.
        rows = {key: row for row, key in enumerate(sorted({key for key, _ in cells}))}
        columns = {sense: column for column, sense in enumerate(sorted({sense for _, sense in cells}))}
        counts = np.zeros((len(rows), len(columns)))
        np.add.at(counts, ([rows[key] for key, _ in cells], [columns[sense] for _, sense in cells]), 1)
        period_indices = np.array([key[0] for key in rows], dtype=int)
        strata = np.unique([key[1] for key in rows], return_inverse=True)[1]
        return cls(labels, list(columns), counts, period_indices, strata)

    def select_periods(self, indices: Sequence[int]) -> SenseCountMatrix:
        """Return the matrix of the periods at ``indices``, in that order."""
        rows = np.concatenate([np.arange(*self.row_offsets[index : index + 2]) for index in indices])
        period_indices = np.repeat(np.arange(len(indices)), self.document_counts[list(indices)])
        labels = [self.labels[index] for index in indices]
        return SenseCountMatrix(labels, self.senses, self.counts[rows], period_indices, self.strata[rows])

    def select_senses(self, mask: Mask) -> SenseCountMatrix:
        """Return the matrix of the senses in ``mask``, without empty rows and columns."""
        mask = mask & self.counts.any(0)
        counts = self.counts[:, mask]
        selected = replace(self, senses=list(compress(self.senses, mask)), counts=counts)
        return selected._select_documents(counts.sum(1) > 0)

    def _select_documents(self, mask: Mask) -> SenseCountMatrix:
        return replace(
            self, counts=self.counts[mask], period_indices=self.period_indices[mask], strata=self.strata[mask]
        )

    @cached_property
    def testable(self) -> SenseCountMatrix:
        """The matrix that tests use: without the tiny clusters that both model and human graphs contain."""
        matrix = self.select_senses(self.counts.sum(0) >= MIN_SENSE_SIZE)
        if not self.strata.any():
            return matrix
        # A stratum that occurs in one period only is confounded with that period.
        periods_per_stratum = np.bincount(
            np.unique([matrix.strata, matrix.period_indices], axis=1)[0], minlength=1
        )
        matrix = matrix._select_documents(periods_per_stratum[matrix.strata] > 1)
        return matrix.select_senses(np.ones(len(matrix.senses), dtype=bool))

    def sum_by_period(self, values: Floats | Mask) -> Floats:
        """Return the sums of ``values`` (documents × …) over the documents of each period."""
        totals, indices = np.zeros((len(self.labels), *values.shape[1:])), self.nonempty_period_indices
        totals[indices] = np.add.reduceat(values, self.row_offsets[indices], dtype=float)
        return totals

    @cached_property
    def document_counts(self) -> Integers:
        """The number of documents in each period."""
        return np.bincount(self.period_indices, minlength=len(self.labels))

    @cached_property
    def usage_counts(self) -> Floats:
        """The number of usages in each period."""
        totals: Floats = self.period_counts.sum(1)
        return totals

    @cached_property
    def nonempty_period_indices(self) -> list[int]:
        """The indices of the periods that have a document."""
        return [index for index, count in enumerate(self.document_counts) if count]

    @cached_property
    def row_offsets(self) -> Integers:
        """The first row of each period, followed by the number of rows."""
        return np.concatenate([[0], self.document_counts.cumsum()])

    @cached_property
    def median_row_offset(self) -> int:
        """The period boundary in ``row_offsets`` that divides the documents most evenly."""
        return int(self.row_offsets[np.abs(2 * self.row_offsets - len(self.counts)).argmin()])

    @cached_property
    def period_counts(self) -> Floats:
        """Usage counts, periods × senses."""
        return self.sum_by_period(self.counts)

    @cached_property
    def document_weights(self) -> Floats:
        """``counts`` with each row scaled to sum to 1, so that a long document cannot dominate a test."""
        return self.remove_stratum_effects(compute_shares(self.counts))

    @cached_property
    def period_weights(self) -> Floats:
        """``document_weights`` summed by period: periods × senses."""
        return self.sum_by_period(self.document_weights)

    def remove_stratum_effects(self, values: Floats) -> Floats:
        """Return ``values`` (documents × senses), shifted so that all strata have the same sense shares."""
        if not self.strata.any():
            return values
        stratum_totals = np.zeros((self.strata.max() + 1, values.shape[1]))
        np.add.at(stratum_totals, self.strata, values)
        stratum_shares = compute_shares(stratum_totals)[self.strata]
        overall_shares = compute_shares(values.sum(0))
        adjusted: Floats = values + values.sum(1, keepdims=True) * (overall_shares - stratum_shares)
        return adjusted

    def compute_sense_shares(self, start: int, end: int) -> list[Share]:
        """Return each sense's share, with its 95% interval, in the periods ``labels[start:end]``."""
        counts = self.counts[self.row_offsets[start] : self.row_offsets[end]]
        labels, total = list(self.labels[start:end]), int(counts.sum())
        if not total:
            return [Share(periods=labels, count=0, total=0, documents=0) for _ in self.senses]
        # Kish's effective sample size, since the usages of one document may be fully correlated.
        effective_size = total**2 / float(np.square(counts.sum(1)).sum())
        nonempty_labels = list(compress(labels, self.document_counts[start:end]))
        return [
            Share(
                periods=nonempty_labels,
                count=count,
                total=total,
                documents=document_count,
                share=count / total,
                interval=compute_wilson_interval(count / total, effective_size),
            )
            for count, document_count in zip(
                counts.sum(0).tolist(), (counts > 0).sum(0).tolist(), strict=True
            )
        ]


def get_document_key(usage: AnnotatedUsage) -> tuple[str, str]:
    """Return the key of the document of ``usage``. A usage with no document counts as its own document."""
    return (usage.document, "" if usage.document else usage.id)
