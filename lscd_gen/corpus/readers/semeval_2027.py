"""Reader for a language's directory in SemEval-2027 Task 3, whose other files are not corpus data."""

from collections.abc import Iterator
from pathlib import Path

from lscd_gen.corpus.items import Item, Text
from lscd_gen.corpus.readers.json_tables import parse_json_table
from lscd_gen.corpus.readers.tables import iter_table_items
from lscd_gen.schemas.text import Layout

_USAGES_FILE = "usages.jsonl"


def is_semeval_2027(directory: Path, layout: Layout) -> bool:
    """Return True if ``directory`` has the task's ``usages.jsonl``, read with ``layout``."""
    path = directory / _USAGES_FILE
    first_row = next(parse_json_table(path, layout), None) if path.is_file() else None
    return first_row is not None and first_row[1].is_shared_task


def read_semeval_2027(directory: Path, layout: Layout) -> Iterator[Item]:
    """Yield the usages in ``directory``, read with ``layout``."""
    path = directory / _USAGES_FILE
    return iter_table_items(parse_json_table(path, layout), path, Text("", source=directory.name))
