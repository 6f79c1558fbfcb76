"""The persistent index of a large corpus: its parsed texts, and the positions of every form and lemma."""

from lscd_gen.corpus.index.corpus_index import CorpusIndex, IndexedText, TermSelector, open_index

__all__ = ["CorpusIndex", "IndexedText", "TermSelector", "open_index"]
