"""Selection of the lemma and tag columns of a vertical file, whose column order varies between corpora."""

import re
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from lscd_gen.corpus.files import read_lines
from lscd_gen.corpus.targets import normalise_pos_tag
from lscd_gen.errors import Argument, InputError
from lscd_gen.schemas.text import Layout

POS_SUFFIX_PATTERN = re.compile(r"(?<=.)-[a-z]$")
"""The end of a Sketch Engine "lempos", such as ``saw-n``."""

_DECLARATION_PATTERN = re.compile(r"<!--\s*(?:#vrt\s+)?positional[- ]attributes:(.*)-->", re.I)
_SAMPLE_ROW_COUNT, _MAX_COLUMN_COUNT = 500, 64
_MIN_ROWS_WITH_INFLECTION = 50
"""A lemma column of this many rows differs from the forms at least once."""


class VerticalColumns(NamedTuple):
    """Zero-based column indices, or None for an absent column."""

    form: int
    lemma: int | None
    tag: int | None
    spacing: int | None
    has_pos_suffix: bool


def detect_columns(path: Path, layout: Layout) -> VerticalColumns:
    """Return the columns of ``path``: from ``layout``, else from Korp's declaration, else from the values."""
    declarations = map(_DECLARATION_PATTERN.match, islice(read_lines(path, layout.encoding), 20))
    names = next((match[1].lower().replace("/", "").split() for match in declarations if match), [])
    lines = (line for line in read_lines(path, layout.encoding) if line[:1].isalpha())
    rows = (line.lower().split("\t")[:_MAX_COLUMN_COUNT] for line in islice(lines, _SAMPLE_ROW_COUNT))
    columns = [[cell.strip(" |\n") for cell in column] for column in zip_longest(*rows, fillvalue="")] or [[]]

    def find_declared_column(*candidates: str) -> int | None:
        return next((names.index(name) for name in candidates if name in names), None)

    def find_override(role: str) -> int | None:
        if (override := layout.columns.get(role)) is None:
            return None
        numbers = {str(index + 1): index for index in range(1, max(len(columns), len(names)))}
        if (index := numbers.get(override) or find_declared_column(override.lower())) is None:
            raise InputError(
                t"{Argument('columns', {role: override})} must be a column number "
                t"from 2 to {len(columns)} for {path}."
            )
        return index

    lemma = (
        find_override("lemma") or find_declared_column("lemma", "baseform") or _infer_lemma_column(columns)
    )
    tag = find_override("pos") or find_declared_column("upos", "pos") or _infer_tag_column(columns, lemma)
    lemmas = columns[lemma] if lemma and lemma < len(columns) else []
    has_pos_suffix = sum(map(bool, map(POS_SUFFIX_PATTERN.search, lemmas))) > len(lemmas) / 2
    return VerticalColumns(
        find_declared_column("word") or 0, lemma, tag, find_declared_column("spaces"), has_pos_suffix
    )


def _infer_lemma_column(columns: list[list[str]]) -> int | None:
    forms = columns[0]
    similarities = {
        index: sum(form[:2] == cell[:2] for form, cell in zip(forms, column, strict=True))
        for index, column in enumerate(columns[1:], 1)
    }
    similar_indices = [index for index, count in similarities.items() if count > len(forms) / 5]
    candidates = [index for index in similar_indices if columns[index] != forms]
    if not candidates:
        return similar_indices[0] if similar_indices and len(forms) < _MIN_ROWS_WITH_INFLECTION else None
    min_similarity = 0.5 * max(similarities[index] for index in candidates)

    def rank_column(index: int) -> tuple[bool, int, int]:
        # Normalised spellings resemble the forms too, but lemmas merge and change more of them.
        equal_count = sum(map(str.__eq__, forms, columns[index], strict=True))
        return equal_count == 0, len(set(columns[index])), equal_count

    return min((index for index in candidates if similarities[index] >= min_similarity), key=rank_column)


def _infer_tag_column(columns: list[list[str]], lemma_index: int | None) -> int | None:
    tags = {
        index: list(map(normalise_pos_tag, column))
        for index, column in enumerate(columns[1:], 1)
        if index != lemma_index
    }
    counts = {index: sum(map(bool, column)) for index, column in tags.items()}
    candidates = [index for index, count in counts.items() if count > len(columns[0]) / 5]
    if not candidates:
        return None
    # The token's tag precedes its syntactic head's. A later column that agrees with it is another tag set.
    first_index = candidates[0]
    agreeing_indices = (
        index
        for index in candidates
        if sum(tag == other != "" for tag, other in zip(tags[first_index], tags[index], strict=True))
        > 0.9 * counts[first_index]
    )
    return max(agreeing_indices, key=counts.__getitem__)
