"""ParlaMint's file names, and its tables of speakers, which accompany each sitting."""

import re
from pathlib import Path

from lscd_gen.corpus.files import read_lines, strip_compression_suffix
from lscd_gen.corpus.readers.delimited import iter_unquoted_rows
from lscd_gen.schemas.text import Layout

SITTING_NAME_PATTERN = re.compile(r"(ParlaMint-[A-Z]{2}(?:-[A-Z]{2})?)(-en)?(_.+)")
"""Groups: the corpus, the marker of a machine translation, and the sitting."""
_TABLE_SUFFIX_PATTERN = re.compile(r"(-ana)?-meta(-en)?\.tsv$")


def get_base_name(path: Path) -> str:
    """Return the name of ``path`` without format suffixes, including the ``.ana`` of annotated TEI."""
    return strip_compression_suffix(path).stem.removesuffix(".ana")


def get_described_name(path: Path) -> str | None:
    """Return the base name of the sitting that the table ``path`` describes, or None for another file."""
    name, match_count = _TABLE_SUFFIX_PATTERN.subn("", path.name)
    return name if match_count else None


def load_speech_metadata(path: Path, layout: Layout) -> dict[str, dict[str, str]]:
    """Return the attributes of each speech in ``path`` by id, from its table, decoded as in ``layout``."""
    tables = (path.with_name(get_base_name(path) + suffix) for suffix in ("-meta-en.tsv", "-meta.tsv"))
    if not (table := next(filter(Path.is_file, tables), None)):
        return {}
    rows = (cells for _, cells in iter_unquoted_rows(read_lines(table, layout.encoding)))
    header = [name.strip().lower() for name in next(rows, [])]
    # ParlaMint writes a missing value as a hyphen.
    speeches = (
        {name: cell.strip() for name, cell in zip(header, cells, strict=False) if cell != "-"}
        for cells in rows
    )
    return {speech["id"]: {"text_id": get_base_name(path)} | speech for speech in speeches if "id" in speech}
