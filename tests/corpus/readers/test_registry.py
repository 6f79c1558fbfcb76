import logging
from dataclasses import replace

from lscd_gen.corpus import collect_usages
from lscd_gen.corpus.readers import registry
from lscd_gen.corpus.readers.protocol import DocumentReader


def test_registered_reader_handles_files_and_directories(write_directory, monkeypatch):
    def read_reversed(path, defaults, layout):
        yield replace(defaults, text=path.read_text(layout.encoding)[::-1])

    reader = DocumentReader("reversed", (".rev",), read_reversed)
    monkeypatch.setattr(registry, "READERS", (*registry.READERS, reader))
    directory = write_directory({"1851.rev": "A plant."[::-1]})
    for source in (directory, directory / "1851.rev"):
        (usage,) = collect_usages(source, "plant", language="en").usages
        assert (usage.context, usage.year) == ("A plant.", 1851)


def test_each_reader_is_logged_once_per_directory(write_directory, caplog):
    directory = write_directory({"1851.txt": "", "1852.txt": "", "rows.csv": "year,text\n1951,A plant.\n"})
    with caplog.at_level(logging.INFO, "lscd_gen.corpus.readers"):
        collect_usages(directory, "plant", language="en")
    assert caplog.messages == [
        f"Reader for files in {directory}: {name}" for name in ("plain text", "CSV/TSV")
    ]
