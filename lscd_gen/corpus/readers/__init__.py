"""Input formats. To add one, write a module and add a row to ``registry.READERS``."""

from lscd_gen.corpus.readers.records import DataFrame, iter_frame_rows
from lscd_gen.corpus.readers.sources import Source, list_source_paths, normalise_source, open_source

__all__ = ["DataFrame", "Source", "iter_frame_rows", "list_source_paths", "normalise_source", "open_source"]
