"""Selection of a file's text encoding from the ``encoding`` option."""

import codecs
import glob
import os
from pathlib import Path

from lscd_gen.errors import Argument, InputError
from lscd_gen.schemas.text import Layout

type Encoding = str | dict[str, str]
"""The encoding of the corpus, or path pattern → encoding. The pattern ``""`` is the rest of the corpus."""


def merge_encoding(layout: Layout | None, encoding: Encoding) -> Layout:
    """Return ``layout`` with ``encoding``, unless that is the default."""
    layout = layout or Layout()
    return layout if encoding == "utf-8" else Layout(**dict(layout) | {"encoding": encoding})


def select_patterns(encoding: Encoding) -> dict[str, str]:
    """Return the patterns in ``encoding``. Only they apply to word lists and dictionaries."""
    return {} if isinstance(encoding, str) else {key: name for key, name in encoding.items() if key}


def resolve_encoding(path: Path, encoding: Encoding) -> str:
    """Return the name that ``encoding`` assigns to ``path``.

    A pattern matches the end of the path or of one of its directories. The last match applies.

    Raises:
        InputError: The name is not a text encoding.
    """
    if isinstance(encoding, str):
        name = encoding
    else:
        matches = (name for key, name in reversed(select_patterns(encoding).items()) if _matches(path, key))
        name = next(matches, encoding.get("", "utf-8"))
    try:
        "a".encode(name)
    except LookupError, ValueError:
        raise InputError(
            t"{Argument('encoding')} must be a text encoding such as utf-8 or cp1252, not {name!r}."
        ) from None
    return name


def _matches(path: Path, pattern: str) -> bool:
    path = _get_absolute_path(path)
    is_anchored = pattern.startswith(("..", "~/"))
    full_pattern = _get_absolute_path(Path(pattern).expanduser()) if is_anchored else Path("**", pattern)
    # A file name can contain brackets, which are also pattern syntax.
    return path.match(glob.escape(str(Path(pattern))) if Path(pattern).name else "*") or any(
        candidate.full_match(full_pattern) for candidate in (path, *path.parents)
    )


def _get_absolute_path(path: Path) -> Path:
    """Return ``path`` as an absolute path, without resolving symlinks."""
    return Path(os.path.normpath(path.absolute()))


def build_decoding_error(path: Path, encoding_name: str) -> InputError:
    """Return the error for a ``path`` that cannot be decoded as ``encoding_name``."""
    return InputError(
        f"{path} is not {encoding_name} text.",
        "Save it as UTF-8.",
        t"Or pass its encoding, such as {Argument('encoding', {path.name: 'cp1252'})} or utf-16; "
        t"a pattern such as old/*.txt names several files.",
    )


def reject_misdecoded_utf8(path: Path, text: str, encoding: Encoding) -> None:
    """Raise ``InputError`` if ``encoding`` garbled UTF-8 into ``text``, which is part of ``path``.

    An encoding that is assigned to the absolute path of the file is not checked.
    """
    if encoding == "utf-8":
        return
    name, absolute_path = resolve_encoding(path, encoding), str(_get_absolute_path(path))
    if codecs.lookup(name).name.startswith("utf") or absolute_path in select_patterns(encoding):
        return
    try:
        is_utf8 = not text.encode(name).decode().isascii()
    except UnicodeError:
        return
    if is_utf8:
        raise InputError(
            f"{path} is UTF-8 text, which {name} would garble.",
            t"Name the files that are {name}, as in {Argument('encoding', {'old/*.txt': name})}.",
            t"If this file is {name} too, pass {Argument('encoding', {absolute_path: name})}.",
        )
