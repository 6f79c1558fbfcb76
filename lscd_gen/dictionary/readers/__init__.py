"""One reader for each dictionary format, and the table that selects a reader by file suffix."""

from collections.abc import Callable, Iterator
from pathlib import Path

from lscd_gen.corpus.encodings import Encoding
from lscd_gen.dictionary.readers.dmlex_json import iter_dmlex_senses
from lscd_gen.dictionary.readers.tables import iter_delimited_senses, iter_workbook_senses
from lscd_gen.dictionary.readers.tei_and_dmlex_xml import iter_xml_senses
from lscd_gen.schemas.dictionary import ListedSense

type DictionaryReader = Callable[[Path, Encoding], Iterator[ListedSense]]
"""Yields a file's senses as written: ids may be empty, and a sense may be repeated."""

DICTIONARY_READERS: dict[str, DictionaryReader] = {
    ".csv": iter_delimited_senses,
    ".tsv": iter_delimited_senses,
    ".txt": iter_delimited_senses,
    ".xlsx": iter_workbook_senses,
    ".xml": iter_xml_senses,
    ".tei": iter_xml_senses,
    ".json": iter_dmlex_senses,
}
