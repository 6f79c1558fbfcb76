"""Input that exceeds a size limit is rejected, in a subprocess with memory and CPU limits."""

import gzip
import subprocess
import sys
import zipfile

import pyarrow
import pyarrow.parquet
import pytest
import xlsxwriter

from lscd_gen.corpus import collect_usages
from lscd_gen.errors import InputError

RESOURCE_LIMITED_SCRIPT = """
import resource, sys
from lscd_gen.corpus import collect_usages
from lscd_gen.errors import InputError
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for path in sys.argv[1:]:
    try:
        collect_usages(path, "plant", "century", language="en")
    except InputError as error:
        print(error)
"""


def write_gzip_file(path, prefix, repeated_bytes, megabytes):
    path.write_bytes(
        gzip.compress(prefix) + gzip.compress(repeated_bytes * (10**6 // len(repeated_bytes))) * megabytes
    )


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="requires Linux resource limits")
def test_oversized_input_is_rejected_within_resource_limits(tmp_path):
    write_gzip_file(tmp_path / "1851.txt.gz", b"", b"plant ", 3000)
    write_gzip_file(tmp_path / "line.csv.gz", b"date,text\n1851,", b"plant ", 3000)
    write_gzip_file(tmp_path / "rows.csv.gz", b"date,text\n", b"1851," + b"plant " * 1000 + b"\n", 3000)
    write_gzip_file(tmp_path / "blank.jsonl.gz", b"", b"\n", 3000)
    write_gzip_file(tmp_path / "wide.xml.gz", b"<TEI><text>", b"<p/>", 3000)
    (tmp_path / "deep.jsonl").write_text("[" * 200_000)
    (tmp_path / "deep.xml").write_text("<TEI><text>" + "<p>" * 200_000)
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    (tmp_path / "laughs.xml").write_text(f'<!DOCTYPE TEI [<!ENTITY e0 "ha">{entities}]><TEI>&e10;</TEI>')
    with zipfile.ZipFile(tmp_path / "big.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("1851.txt", bytes(60_000_000))
    with xlsxwriter.Workbook(tmp_path / "stray.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write(0, 0, "text")
        sheet.write(1_000_000, 16_000, "stray")
    texts = pyarrow.DictionaryArray.from_arrays([0] * 5000, ["plant " * 200_000])
    pyarrow.parquet.write_table(
        pyarrow.table({"date": [1851] * 5000, "text": texts}), tmp_path / "same.parquet"
    )
    expected = {
        "1851.txt.gz": "longer than",
        "line.csv.gz": "longer than",
        "rows.csv.gz": "decompresses to",
        "blank.jsonl.gz": "decompresses to",
        "wide.xml.gz": "elements",
        "deep.jsonl": "nested too deeply",
        "deep.xml": "depth",
        "laughs.xml": "amplification",
        "big.zip": "decompresses to",
        "stray.xlsx": "stray cells",
        "same.parquet": "decompresses to",
    }
    command = [sys.executable, "-c", RESOURCE_LIMITED_SCRIPT, *(str(tmp_path / name) for name in expected)]
    process = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert process.returncode == 0, process.stderr
    for (name, reason), message in zip(expected.items(), process.stdout.splitlines(), strict=True):
        assert name in message
        assert reason in message


def test_external_xml_entities_are_not_loaded(tmp_path):
    (tmp_path / "private.txt").write_text("a private plant")
    (tmp_path / "private.dtd").write_text('<!ENTITY e "a private plant">')
    inline = f'[<!ENTITY e SYSTEM "{(tmp_path / "private.txt").as_uri()}">]'
    for doctype in (inline, f'SYSTEM "{(tmp_path / "private.dtd").as_uri()}"'):
        (tmp_path / "1851.xml").write_text(f"<!DOCTYPE TEI {doctype}><TEI><text><p>So &e;</p></text></TEI>")
        with pytest.raises(InputError, match="Entity 'e' not defined"):
            collect_usages(tmp_path / "1851.xml", "plant", language="en")
