"""JSON and JSON Lines tables."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from lscd_gen.corpus.files import get_format_suffix, read_lines, read_text
from lscd_gen.corpus.items import NoTextError
from lscd_gen.corpus.readers.tables import Table, parse_mappings
from lscd_gen.errors import InputError
from lscd_gen.schemas.text import Layout

_JSON_DECODER = json.JSONDecoder(strict=False)
# A Twitter archive assigns its array to a JavaScript variable.
_ARRAY_PREFIX_PATTERN = re.compile(r"\s*(window\.YTD[\w.]+ *=\s*)?\[")


def parse_json_table(path: Path, layout: Layout) -> Table:
    """Parse ``path``, a JSON array of objects or JSON Lines, with ``layout``."""
    lines = (
        (row_number, line)
        for row_number, line in enumerate(read_lines(path, layout.encoding), 1)
        if line.strip()
    )
    first_row = next(lines, None)
    if first_row is None:
        return iter(())
    prefix = _ARRAY_PREFIX_PATTERN.match(first_row[1])
    if prefix:
        records = _decode_json(read_text(path, layout.encoding).lstrip().removeprefix(prefix[1] or ""), path)
        return parse_mappings(enumerate(records, 1), path, layout)
    if get_format_suffix(path) == ".json" and not first_row[1].rstrip().endswith("}"):
        raise NoTextError(f"{path} is neither a list of objects nor one object on each line.")
    return parse_mappings(_decode_lines(chain([first_row], lines), path), path, layout)


def _decode_lines(lines: Iterable[tuple[int, str]], path: Path) -> Iterator[tuple[int, object]]:
    for row_number, line in lines:
        try:
            # Some Reddit dumps are padded with null bytes.
            yield row_number, _decode_json(line.strip("\0"), f"{path}, row {row_number}")
        except InputError as error:
            yield row_number, error


def _decode_json(json_text: str, location: object) -> Any:
    try:
        return _JSON_DECODER.decode(json_text)
    except RecursionError:
        raise InputError(f"{location} is nested too deeply.") from None
    except ValueError as error:
        raise InputError(f"{location} is not valid JSON: {error}.") from None
