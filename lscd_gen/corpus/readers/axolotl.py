"""Reader for the task files of AXOLOTL-24."""

from collections.abc import Iterator
from pathlib import Path

from lscd_gen.corpus.files import get_format_suffix
from lscd_gen.corpus.items import Item, Text, UsageRow
from lscd_gen.corpus.readers.file_contents import read_head_lines
from lscd_gen.corpus.readers.tables import iter_table_items, parse_delimited_table
from lscd_gen.schemas.text import Layout

AXOLOTL_COLUMNS = (
    *("usage_id", "word", "orth", "sense_id", "gloss", "example", "indices_target_token", "date", "period"),
)
TASK_FILE_KEY = "task_file"
"""The metadata key of the task file's path. An answer repeats all its rows, even those with no example."""


def is_axolotl(path: Path, layout: Layout) -> bool:
    """Return True if ``path``, read with ``layout``, has the columns of an AXOLOTL-24 file."""
    if get_format_suffix(path) != ".tsv" or not path.is_file():
        return False
    header = next(iter(read_head_lines(path, layout.encoding)), "")
    return set(header.split("\t")) >= {"usage_id", "word", "sense_id", "gloss", "example", "period"}


def read_axolotl(path: Path, layout: Layout) -> Iterator[Item]:
    """Yield the rows of ``path``, read with ``layout``. Rows with equal examples are all kept."""
    for item in iter_table_items(parse_delimited_table(path, layout), path, Text("", source=path.stem)):
        if isinstance(item, UsageRow):
            item.curated = True
            item.metadata = item.metadata | {TASK_FILE_KEY: str(path)}
        yield item
