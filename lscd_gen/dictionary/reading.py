"""Reading the user's dictionary into senses with unique ids."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from lscd_gen.corpus.encodings import Encoding, select_patterns
from lscd_gen.corpus.files import get_format_suffix
from lscd_gen.corpus.language import fold_word
from lscd_gen.corpus.readers import DataFrame, iter_frame_rows
from lscd_gen.dictionary.readers import DICTIONARY_READERS
from lscd_gen.dictionary.readers.tables import iter_record_senses
from lscd_gen.errors import InputError
from lscd_gen.schemas.dictionary import ListedSense

type Dictionary = str | PathLike[str] | DataFrame | Iterable[ListedSense | Mapping[str, Any]]


def read_dictionary(dictionary: Dictionary, encoding: Encoding = "utf-8") -> list[ListedSense]:
    """Read a dictionary.

    Args:
        dictionary: The path of a table, TEI Lex-0 or DMLex file; a data frame; or ``ListedSense``s or dicts.
        encoding: As in ``Layout``. The file is UTF-8 unless a pattern matches it.

    Returns:
        The senses that have a headword and a definition. Ids are unique within each headword.

    Raises:
        InputError: If the dictionary is unreadable or has no such sense.
    """
    if isinstance(dictionary, str | PathLike):
        path = Path(dictionary).expanduser()
        source_name, senses = f"The dictionary {path}", _read_file(path, encoding)
    else:
        records = iter_frame_rows(dictionary) if hasattr(dictionary, "columns") else dictionary
        source_name, senses = "The dictionary", list(iter_record_senses(list(records)))
    senses = _assign_unique_ids(_merge_repeated_senses(senses))
    if not senses:
        raise InputError(f"{source_name} has no sense with a headword and a definition.")
    logging.getLogger(__name__).info("%s has %d senses", source_name, len(senses))
    return senses


def _read_file(path: Path, encoding: Encoding) -> list[ListedSense]:
    iter_senses = DICTIONARY_READERS.get(get_format_suffix(path))
    if iter_senses is None:
        raise InputError(
            f"The dictionary {path} must be a table (.csv, .tsv, .xlsx), TEI Lex-0 (.xml) "
            "or DMLex (.json, .xml)."
        )
    return list(iter_senses(path, select_patterns(encoding)))


def _merge_repeated_senses(senses: Iterable[ListedSense]) -> list[ListedSense]:
    """Normalise whitespace, drop incomplete senses, and merge senses that differ only in their examples."""
    examples_by_sense: dict[tuple[str, ...], list[str]] = {}
    for sense in senses:
        headword, definition, sense_id, pos = (
            " ".join(text.split()) for text in (sense.headword, sense.definition, sense.id, sense.pos)
        )
        if headword and definition:
            examples = examples_by_sense.setdefault((headword, definition, sense_id, pos), [])
            examples += [" ".join(text.split()) for text in sense.examples if text.strip()]
    return [
        ListedSense(id=sense_id, headword=headword, definition=definition, pos=pos, examples=examples)
        for (headword, definition, sense_id, pos), examples in examples_by_sense.items()
    ]


def _assign_unique_ids(senses: Iterable[ListedSense]) -> list[ListedSense]:
    """Generate missing ids, and add a suffix to duplicates, as in homographs that both count from 1."""
    unique_senses = []
    sense_counts: Counter[str] = Counter()
    used_ids: set[tuple[str, str]] = set()
    for sense in senses:
        headword = fold_word(sense.headword)
        sense_counts[headword] += 1
        sense_id = sense.id or f"{sense.headword}.{sense_counts[headword]}"
        while (headword, sense_id) in used_ids:
            sense_id += f".{sense_counts[headword]}"
        used_ids.add((headword, sense_id))
        unique_senses.append(sense.model_copy(update={"id": sense_id}))
    return unique_senses
