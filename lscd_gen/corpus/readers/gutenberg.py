"""Removal of Project Gutenberg's header, credits and licence from a book in any format."""

import re

from lscd_gen.corpus.items import Text
from lscd_gen.corpus.readers.document_metadata import apply_embedded_metadata

# The title in a start marker can continue on the next line.
_MARKER_PATTERN = re.compile(
    r"^[ \t]{0,20}(?:"
    r"(?P<start>\*{3} ?START OF (?:THE |THIS )?(?:COPYRIGHTED )?PROJECT GUTENBERG(?:[^*]{0,300}\*+|.*))"
    r"|(?P<small_print>\*END\*? ?THE SMALL PRINT.*)"
    r"|(?:\*{3} ?)?END OF (?:THE |THIS )?(?:COPYRIGHTED )?PROJECT GUTENBERG.*"
    r"|(?:\*{3} ?)?START: FULL LICENSE.*)",
    re.I | re.M,
)
_CREDITS_PATTERN = re.compile(r"\s*+(?:Produced|E-?text prepared|Transcribed) (?:by|from) (?:.+\n){1,8}\n")
_AUTHOR_PATTERN = re.compile(r"^ ?Author: *(.+)", re.M)


def strip_gutenberg_licence(document: Text) -> Text:
    """Reduce ``document`` to the books between its markers, and set the author in its header; return it."""
    text = document.text
    if not any(word in text for word in ("GUTENBERG", "Gutenberg", "SMALL PRINT")):
        return document
    books: list[str] = []
    start: int | None = 0
    for marker in _MARKER_PATTERN.finditer(text):
        # The small print can also follow the book.
        if marker["start"] or (marker["small_print"] and start == 0):
            if start == 0 and (author := _AUTHOR_PATTERN.search(text, 0, marker.start())):
                apply_embedded_metadata(document, author=author[1])
            elif start:
                books.append(text[start : marker.start()])
            credits = _CREDITS_PATTERN.match(text, marker.end())
            start = (credits or marker).end()
        elif start is not None:
            books.append(text[start : marker.start()])
            start = None
    document.text = "\n\n".join(books if start is None else [*books, text[start:]])
    return document
