"""The features of hits that their classification needs, in a compact form that workers can return."""

import struct
import zlib
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from lscd_gen.corpus.formulas import is_in_heading
from lscd_gen.corpus.items import Text, compute_fingerprint
from lscd_gen.corpus.names import NameCue, NameRecogniser
from lscd_gen.corpus.passages import serialise_passage
from lscd_gen.corpus.quotations import compute_passage_key, find_sentence_span

NO_PERIOD = 0
"""The period index of a hit that serves only as the original of reprints in the periods."""
UNKNOWN_CASE_STYLE = 2
_CASE_INDEPENDENT_CUES = (NameCue.COMMON, NameCue.TAG_OR_TITLE)
_RECORD_FORMATS = {
    **dict.fromkeys(("key", "document"), "Q"),
    "year": "q",
    **dict.fromkeys(("period", "text", "start", "end", "form"), "I"),
    **dict.fromkeys(("cue", "capitalises_nouns", "is_heading", "is_quotable"), "B"),
}
RECORD_DTYPE = np.dtype([(name, f"<{code}") for name, code in _RECORD_FORMATS.items()])
"""``key``, ``document`` and ``form`` are hashes; ``period`` and ``text`` are indices."""
_pack_record = struct.Struct("<" + "".join(_RECORD_FORMATS.values())).pack


class HitTable:
    """The records and passages of some hits in ``language``, by word."""

    def __init__(self, language: str) -> None:
        self._names = NameRecogniser(language)
        self.records: dict[str, bytearray] = defaultdict(bytearray)
        self.passages: dict[str, bytearray] = defaultdict(bytearray)
        self.forms: dict[str, dict[int, str]] = defaultdict(dict)
        """Word → the hash in a record → the form."""

    def add_hits(
        self,
        text: Text,
        period: int,
        hits: Iterable[tuple[str, int, int]],
        text_index: int = 0,
        is_quotable: bool = True,
    ) -> None:
        """Record the (word, start, end) ``hits`` of ``text``. The other parameters are record fields."""
        content, document = text.text, compute_fingerprint(text.document or text.text)
        case_style = None
        for word, start, end in hits:
            span, cue = find_sentence_span(content, start, end), self._names.get_cue(text, start, end)
            # Measuring the style costs as much as dozens of hits.
            if case_style is None and cue not in _CASE_INDEPENDENT_CUES:
                capitalises_nouns = self._names.get_text_style(content)
                case_style = UNKNOWN_CASE_STYLE if capitalises_nouns is None else capitalises_nouns
            form = normalise_form(content[start:end])
            self.forms[word][form_hash := zlib.crc32(form.encode())] = form
            self.passages[word] += serialise_passage(content, start, end, span)
            self.records[word] += _pack_record(
                compute_passage_key(word, content, start, end, span),
                document,
                text.year or 0,
                period,
                text_index,
                start,
                end,
                form_hash,
                cue,
                UNKNOWN_CASE_STYLE if case_style is None else case_style,
                is_in_heading(content, start),
                is_quotable,
            )


def normalise_form(form: str) -> str:
    """Return ``form`` in lower case, with single spaces."""
    return " ".join(form.lower().split())
