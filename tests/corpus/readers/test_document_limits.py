"""Documents that exceed a limit are rejected, in a subprocess with memory and CPU limits."""

import subprocess
import sys
import zlib

import pytest

from tests.corpus.readers.test_size_limits import RESOURCE_LIMITED_SCRIPT, write_gzip_file
from tests.support.document_files import build_docx, build_epub, build_pdf, write_files


def build_repetitive_stream(megabytes):
    """Return the start of a zlib stream of spaces, without compressing each block."""
    compressor = zlib.compressobj()
    first, block = (compressor.compress(b" " * 10**6) + compressor.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return first + block * megabytes


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="requires Linux resource limits")
def test_oversized_documents_are_rejected_within_resource_limits(tmp_path):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    files = {
        "large.docx": (build_docx(" " * 60_000_000), "decompresses to"),
        "wide.docx": (build_docx("<p/>" * 2_100_000), "elements"),
        "deep.docx": (build_docx("<p>" * 100_000), "depth"),
        "wide.epub": (build_epub(["<p>" * 800_000] * 3), "elements"),
        "deep.epub": (build_epub(["<b>" * 100_000]), "levels deep"),
        "wide.html": ("<p>" * 2_100_000, "elements"),
        "deep.html": ("<div>" * 100_000, "levels deep"),
        "deep.xml": ("<alto>" + "<TextBlock>" * 100_000, "depth"),
        "entities.xml": (
            f'<!DOCTYPE PcGts [<!ENTITY e0 "ha">{entities}]><PcGts>&e10;</PcGts>',
            "amplification",
        ),
        "large.pdf": (build_pdf(build_repetitive_stream(3000)), "memory"),
    }
    write_files(tmp_path, {name: content for name, (content, _) in files.items()})
    compressed_files = {
        "large.html.gz": (b"<p>", b"plant ", "longer than"),
        "alto.xml.gz": (b"<alto>", b"<String/>", "decompresses to"),
        "text.txt.gz": (b"@@1\n", b"plant " * 100 + b"\n", "longer than"),
        "tagged.txt.gz": (b"@@1\t\t\n", b"plant\tplant\tnn1\n", "decompresses to"),
        "line.txt.gz": (b"u1\t", b"plant ", "longer than"),
        "blank.vrt.gz": (b"", b"\n", "decompresses to"),
    }
    for name, (prefix, repeated_bytes, _) in compressed_files.items():
        write_gzip_file(tmp_path / name, prefix, repeated_bytes, 3000)
    expected = {name: values[-1] for name, values in (files | compressed_files).items()}
    command = [sys.executable, "-c", RESOURCE_LIMITED_SCRIPT, *(str(tmp_path / name) for name in expected)]
    process = subprocess.run(command, capture_output=True, text=True, timeout=180)
    assert process.returncode == 0, process.stderr
    for (name, reason), message in zip(expected.items(), process.stdout.splitlines(), strict=True):
        assert name in message
        assert reason in message
