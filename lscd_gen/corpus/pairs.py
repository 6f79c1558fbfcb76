"""Reading of usage pairs to judge, with each usage stored once."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, combinations
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lscd_gen.corpus.items import UsageRow
from lscd_gen.corpus.judgments import IDENTIFIER_COLUMNS, PairRows, PairTable, iter_pair_rows
from lscd_gen.corpus.readers import Source
from lscd_gen.corpus.readers.context_pairs import has_contexts, mark_translations, parse_context_pair
from lscd_gen.corpus.readers.dwug import find_dwug_files
from lscd_gen.corpus.usage_index import (
    UsageIndex,
    build_validated_usage_index,
    detect_word_language,
    read_usage_rows,
)
from lscd_gen.errors import InputError
from lscd_gen.schemas.text import Layout, Usage

MAX_GENERATED_PAIRS = 5_000_000
"""Limit on the pairs generated when none are listed; their count is quadratic in a word's usages."""

PairSource = Source | Iterable[tuple[Usage, Usage]]
_PairReference = tuple[str, str, str, str]
"""A pair's location in the input, its word and its two identifiers."""


@dataclass(frozen=True)
class Pairs:
    """Usage pairs to judge, including the invalid ones."""

    language: str
    usages: list[Usage]
    """The usages that occur in a valid pair."""
    names: list[tuple[str, str, str]]
    """Each pair's word and identifiers, in the input's order."""
    indices: NDArray[np.intp]
    """One row per valid pair, with two indices into ``usages``."""
    reasons: dict[int, str]
    """Index into ``names`` → the reason why that pair is invalid."""
    word_language: str
    """The language of the target words. It differs from ``language`` only in cross-lingual pairs."""


def read_pairs(
    source: PairSource,
    pairs: PairTable | None = None,
    language: str | None = None,
    layout: Layout | None = None,
) -> Pairs:
    """Read usage pairs.

    Args:
        source: Usages, tables with two contexts per row, or tuples of two usages.
        pairs: A table of identifier pairs. Defaults to the pairs in ``source``, or all pairs of each word.
        language: ISO 639 code. Detected by default.
        layout: Columns, encoding and date format of the input.

    Returns:
        The pairs and their usages.

    Raises:
        InputError: The input is malformed or has no valid pair.
    """
    layout = layout or Layout()
    rows: list[UsageRow] = []
    references: list[Iterable[_PairReference]] = []
    tables = [] if pairs is None else [pairs]
    unpaired: list[tuple[Any, list[UsageRow]]] = []
    for part in _split_source(source):
        first_row = _read_first_row(part, layout)
        if has_contexts(first_row, layout):
            references.append(_read_context_pairs(iter_pair_rows(part, "pairs", (), layout), rows, layout))
        elif IDENTIFIER_COLUMNS[0] in first_row:
            tables.append(part)
        elif isinstance(part, list) and part and isinstance(part[0], tuple):
            references.append(_read_usage_pairs(part, rows))
        else:
            unpaired.append((part, read_usage_rows(part, layout)))
            rows += unpaired[-1][1]
    if not rows:
        raise InputError("The pairs name usages, but none are given. Add their uses.csv or its directory.")
    references += [_iter_listed_pairs(table, "instances", layout) for table in tables]
    if not tables:
        references += [
            default_pairs
            for part, usages in unpaired
            for default_pairs in _list_default_pairs(part, usages, layout)
        ]
    return _resolve_pairs(
        chain(*references),
        build_validated_usage_index(rows, language),
        "" if language else detect_word_language(rows),
    )


def _split_source(source: Any) -> list[Any]:
    """Return one part per path, or the whole data frame or list as a single part."""
    if hasattr(source, "columns"):
        return [source]
    elements = [source] if isinstance(source, str | PathLike) else list(source)
    if elements and all(isinstance(part, str | PathLike) for part in elements):
        return [Path(part).expanduser() for part in dict.fromkeys(elements)]
    return [elements]


def _read_first_row(part: Any, layout: Layout) -> dict[str, str]:
    is_table = part.is_file() if isinstance(part, Path) else not isinstance(part, list)
    if is_table or (isinstance(part, list) and part and isinstance(part[0], Mapping)):
        return next(iter_pair_rows(part, "pairs", (), layout), ("", {}))[1]
    return {}


def _read_context_pairs(table: PairRows, rows: list[UsageRow], layout: Layout) -> list[_PairReference]:
    """Return the pairs in ``table``, and append each distinct usage to ``rows``."""
    rows_by_key: dict[object, UsageRow] = {}
    used_ids = {(row.word, row.id) for row in rows}
    references = []
    pairs = [
        parse_context_pair(row, location, pair_number, layout)
        for pair_number, (location, row) in enumerate(table, len(rows) + 1)
    ]
    mark_translations(pairs)
    for pair in pairs:
        identifiers = []
        for side in pair:
            key = (side.word, side.text, side.span, side.id if side.curated else "")
            if key not in rows_by_key:
                while not side.curated and (side.word, side.id) in used_ids:
                    side.id += "+"
                used_ids.add((side.word, side.id))
                rows_by_key[key] = side
            identifiers.append(rows_by_key[key].id)
        references.append((side.location, side.word, identifiers[0], identifiers[1]))
    rows += rows_by_key.values()
    return references


def _read_usage_pairs(pairs: list[tuple[Usage, Usage]], rows: list[UsageRow]) -> list[_PairReference]:
    distinct = {(usage.word, usage.id, usage.context, usage.start): usage for usage in chain(*pairs)}
    rows += read_usage_rows(list(distinct.values()))
    return [
        (f"Pair {pair_number}", first.word, first.id, second.id)
        for pair_number, (first, second) in enumerate(pairs, 1)
    ]


def _iter_listed_pairs(table: PairTable, name: str, layout: Layout) -> Iterator[_PairReference]:
    row_errors: list[str] = []
    for location, row in iter_pair_rows(table, name, IDENTIFIER_COLUMNS, layout, row_errors):
        yield location, row.get("lemma", ""), row["identifier1"], row["identifier2"]
    if row_errors:
        logging.getLogger(__name__).warning("Skipped %d malformed rows. %s.", len(row_errors), row_errors[0])


def _list_default_pairs(part: Any, usages: list[UsageRow], layout: Layout) -> list[Iterable[_PairReference]]:
    """Return a directory's instances, else its judged pairs, else all pairs of each word."""
    if isinstance(part, Path) and find_dwug_files(part, "instances"):
        return [_iter_listed_pairs(part, "instances", layout)]
    if isinstance(part, Path) and find_dwug_files(part, "judgments"):
        judged_pairs = _iter_listed_pairs(part, "judgments", layout)
        distinct: dict[object, _PairReference] = {}
        for pair in judged_pairs:
            distinct.setdefault((pair[1], frozenset(pair[2:])), pair)
        return [distinct.values()]
    ids_by_word = defaultdict(list)
    for usage in usages:
        ids_by_word[usage.word].append(usage.id)
    pair_count = sum(len(ids) * (len(ids) - 1) // 2 for ids in ids_by_word.values())
    if pair_count > MAX_GENERATED_PAIRS:
        raise InputError(
            f"These usages make {pair_count:,} pairs, and the limit is {MAX_GENERATED_PAIRS:,}. "
            "List the required pairs in an instances.csv."
        )
    return [(("", word, *pair) for word, ids in ids_by_word.items() for pair in combinations(ids, 2))]


def _resolve_pairs(
    references: Iterable[_PairReference], usage_index: UsageIndex, word_language: str
) -> Pairs:
    names: list[tuple[str, str, str]] = []
    indices, reasons = [], {}
    for location, word, first, second in references:
        pair = usage_index.find_pair(first, second, word, location)
        if isinstance(pair, str):
            reasons[len(names)] = pair
        else:
            word = usage_index.usages[pair[0]].word
            first, second = (usage_index.usages[index].id for index in pair)
            indices.append(pair)
        names.append((word, first, second))
    if not indices:
        detail = f" The first reason: {reasons[0]}." if reasons else ""
        raise InputError(f"The input holds no pair that can be judged.{detail}")
    used_indices, renumbered = np.unique(indices, return_inverse=True)
    usages = [usage_index.usages[index] for index in used_indices]
    return Pairs(
        usage_index.language,
        usages,
        names,
        renumbered.reshape(-1, 2),
        reasons,
        word_language or usage_index.language,
    )
