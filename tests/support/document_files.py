"""Builders of minimal Word, EPUB and PDF files, and helpers that write and read a corpus directory."""

import io
import zipfile
import zlib

from lscd_gen.corpus import collect_usages
from lscd_gen.corpus.items import Text
from lscd_gen.corpus.readers import open_source
from lscd_gen.schemas.text import Layout


def write_files(directory, contents):
    for name, content in contents.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return directory


def read_texts(source, **layout):
    return [item for item in open_source(source, Layout(**layout)).iter_items() if isinstance(item, Text)]


def search_word(source, word="mill"):
    return collect_usages(source, word, "century", language="en")


def build_zip(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def build_docx(body):
    return build_zip(
        {
            "_rels/.rels": '<Relationships><Relationship Type="x/officeDocument" Target="/word/main.xml"/>'
            "</Relationships>",
            "word/main.xml": f'<document xmlns="urn:w"><body>{body}</body></document>',
        }
    )


def build_epub(chapters, metadata=""):
    """Return a book with ``chapters`` in its spine. The manifest and the archive list them in reverse."""
    indices = range(len(chapters))
    manifest = "".join(f'<item id="c{index}" href="part%20{index}.xhtml"/>' for index in reversed(indices))
    spine = "".join(f'<itemref idref="c{index}"/>' for index in indices)
    return build_zip(
        {
            "META-INF/container.xml": '<container><rootfile full-path="book/a.opf"/></container>',
            "book/a.opf": f'<package xmlns:opf="http://www.idpf.org/2007/opf"><metadata>{metadata}</metadata>'
            f'<manifest>{manifest}<item id="n" href="nav.xhtml" properties="nav"/></manifest>'
            f'<spine><itemref idref="n"/>{spine}</spine></package>',
            "book/nav.xhtml": "<p>Contents</p>",
        }
        | {f"book/part {index}.xhtml": chapters[index] for index in reversed(indices)}
    )


def build_pdf(*pages):
    """Return a PDF. Each page is a list of lines, or a content stream that is already compressed."""
    page_references = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{page_references}]>>".encode(),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for page in pages:
        if not isinstance(page, bytes):
            lines = " ".join(f"({line}) Tj T*" for line in page)
            page = zlib.compress(f"BT /F 12 Tf 14 TL 50 700 Td {lines} ET".encode())
        objects += [
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>>>"
            b"/Contents %d 0 R>>" % (len(objects) + 2),
            b"<</Filter/FlateDecode/Length %d>>\nstream\n%b\nendstream" % (len(page), page),
        ]
    content, offsets = b"%PDF-1.4\n", b""
    for number, body in enumerate(objects, 1):
        offsets += b"%010d 00000 n \n" % len(content)
        content += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    size = len(objects) + 1
    trailer = b"trailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF" % (size, len(content))
    return content + b"xref\n0 %d\n0000000000 65535 f \n" % size + offsets + trailer
