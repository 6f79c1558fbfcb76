"""Reader for text with an id and a tab before each line, as in ParlaMint and the Leipzig corpora."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from lscd_gen.corpus.items import Text
from lscd_gen.corpus.readers.document_metadata import apply_document_attributes
from lscd_gen.corpus.readers.file_contents import iter_line_blocks, read_head_lines
from lscd_gen.corpus.readers.parlamint import load_speech_metadata
from lscd_gen.schemas.text import Layout

_LINE_PATTERN = re.compile(r"(?=\S{0,200}\d)(\S{1,200})\t([^\t]*)\t*")
_TRANSCRIBER_NOTE_PATTERN = re.compile(r" ?\[\[[^\[\]]*\]\]")


def has_identified_lines(path: Path, layout: Layout) -> bool:
    """Return True if each initial line of ``path``, read with ``layout``, has an id with a digit."""
    lines = read_head_lines(path, layout.encoding)
    return bool(lines) and all(map(_LINE_PATTERN.fullmatch, lines))


def read_identified_lines(path: Path, defaults: Text, layout: Layout) -> Iterator[Text]:
    """Yield the text in ``path``, read with ``layout``. ``defaults`` supplies missing metadata."""
    speeches = load_speech_metadata(path, layout)
    for lines in iter_line_blocks(path, layout.encoding):
        paragraphs = []
        for line_number, line in lines:
            match = _LINE_PATTERN.fullmatch(line)
            line_id, content = match.groups() if match else ("", line)
            content = _TRANSCRIBER_NOTE_PATTERN.sub("", content)
            if line_id in speeches:
                yield apply_document_attributes(
                    replace(defaults, text=content), speeches[line_id], layout, f"{path}, line {line_number}"
                )
            elif content.strip():
                paragraphs.append(content)
        if paragraphs:
            yield replace(defaults, text="\n\n".join(paragraphs))
