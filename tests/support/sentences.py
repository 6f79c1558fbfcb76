"""Corpora with one sentence per document."""

from lscd_gen.corpus import collect_usages
from lscd_gen.schemas.text import Document

PERIODS = "1800-1899,1900-1999"


def build_documents(texts, year=1850):
    return [Document(id=f"d{year}-{index}", text=text, year=year) for index, text in enumerate(texts)]


def search_texts(texts, word, language="en"):
    return collect_usages(build_documents(texts), word, language=language, sample=1000)
