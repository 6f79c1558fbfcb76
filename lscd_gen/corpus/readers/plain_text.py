"""Reader for plain text files."""

from collections.abc import Iterator
from pathlib import Path

from lscd_gen.corpus.encodings import resolve_encoding
from lscd_gen.corpus.files import read_text
from lscd_gen.corpus.items import Text
from lscd_gen.corpus.readers.gutenberg import strip_gutenberg_licence
from lscd_gen.errors import Argument, InputError
from lscd_gen.schemas.text import Layout


def read_plain_text(path: Path, defaults: Text, layout: Layout) -> Iterator[Text]:
    """Yield ``defaults`` with the contents of ``path``, decoded with the encoding in ``layout``."""
    defaults.text = read_text(path, layout.encoding)
    if defaults.text[:200].count("\0") > 2:
        raise InputError(
            f"{path} is not {resolve_encoding(path, layout.encoding)} text.",
            t"If it is UTF-16, pass {Argument('encoding', {path.name: 'utf-16'})}.",
        )
    yield strip_gutenberg_licence(defaults)
