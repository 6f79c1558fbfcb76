"""The table of corpus readers."""

from pathlib import Path

from lscd_gen.corpus.readers.axolotl import is_axolotl, read_axolotl
from lscd_gen.corpus.readers.binary_tables import parse_parquet_table, parse_workbook_table
from lscd_gen.corpus.readers.coha import is_coha_tagged, is_coha_text, read_coha_tagged, read_coha_text
from lscd_gen.corpus.readers.conllu import read_conllu
from lscd_gen.corpus.readers.dwug import is_dwug_directory, is_uses_file, read_dwug_directory, read_uses
from lscd_gen.corpus.readers.epub import read_epub
from lscd_gen.corpus.readers.html_documents import read_html
from lscd_gen.corpus.readers.identified_lines import has_identified_lines, read_identified_lines
from lscd_gen.corpus.readers.json_tables import parse_json_table
from lscd_gen.corpus.readers.ocr_pages import is_alto, is_page_xml, read_alto, read_page_xml
from lscd_gen.corpus.readers.pdf import read_pdf
from lscd_gen.corpus.readers.plain_text import read_plain_text
from lscd_gen.corpus.readers.protocol import CorpusReader, DatasetReader, DocumentReader, TableReader
from lscd_gen.corpus.readers.semeval import is_semeval, read_semeval
from lscd_gen.corpus.readers.semeval_2027 import is_semeval_2027, read_semeval_2027
from lscd_gen.corpus.readers.tables import parse_delimited_table
from lscd_gen.corpus.readers.tei import read_tei
from lscd_gen.corpus.readers.vertical import read_vertical
from lscd_gen.corpus.readers.word_documents import read_word_document
from lscd_gen.schemas.text import Layout

PLAIN_TEXT_READER = DocumentReader("plain text", (".txt", ".text", ".md"), read_plain_text)
COHA_TAGGED_READER = DocumentReader("COHA/COCA tagged", (".txt", ".wlp"), read_coha_tagged, is_coha_tagged)
COHA_TEXT_READER = DocumentReader("COHA/COCA text", (".txt",), read_coha_text, is_coha_text)
DELIMITED_READER = TableReader("CSV/TSV", (".csv", ".tsv"), parse_delimited_table)

READERS: tuple[CorpusReader, ...] = (
    DatasetReader("DWUG directory", is_dwug_directory, read_dwug_directory),
    DatasetReader("DWUG uses", is_uses_file, read_uses),
    DatasetReader("SemEval-2020", is_semeval, read_semeval, word_list_name="targets.txt"),
    DatasetReader("SemEval-2027", is_semeval_2027, read_semeval_2027),
    DatasetReader("AXOLOTL-24", is_axolotl, read_axolotl),
    COHA_TAGGED_READER,
    COHA_TEXT_READER,
    DocumentReader("lines with ids", (".txt",), read_identified_lines, has_identified_lines),
    PLAIN_TEXT_READER,
    DocumentReader("Word", (".docx",), read_word_document),
    DocumentReader("HTML", (".html", ".htm", ".xhtml"), read_html),
    DocumentReader("EPUB", (".epub",), read_epub),
    DocumentReader("PDF", (".pdf",), read_pdf),
    DocumentReader("ALTO", (".xml", ".alto"), read_alto, is_alto),
    DocumentReader("PAGE XML", (".xml",), read_page_xml, is_page_xml),
    DocumentReader("vertical", (".vert", ".vrt"), read_vertical),
    DocumentReader("CoNLL-U", (".conllu",), read_conllu),
    DocumentReader("TEI", (".xml", ".tei"), read_tei),
    DELIMITED_READER,
    TableReader("Excel", (".xlsx",), parse_workbook_table),
    TableReader("Parquet", (".parquet",), parse_parquet_table),
    TableReader("JSON", (".jsonl", ".ndjson", ".json"), parse_json_table),
)
"""The first reader that accepts a path reads it, so detection by content precedes selection by suffix."""

TABLE_PARSERS = {
    suffix: reader.parse_table
    for reader in READERS
    if isinstance(reader, TableReader)
    for suffix in reader.suffixes
}
"""Suffix → the parser of that table format."""


def find_reader(path: Path, layout: Layout) -> CorpusReader | None:
    """Return the first reader that accepts ``path`` with ``layout``, or None."""
    return next((reader for reader in READERS if reader.accepts_path(path, layout)), None)


def list_suffixes() -> list[str]:
    """Return the file suffixes of all readers, without duplicates."""
    return list(dict.fromkeys(suffix for reader in READERS for suffix in reader.suffixes))
