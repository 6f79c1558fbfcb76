"""Word, HTML, EPUB, PDF, ALTO, PAGE XML and Project Gutenberg files."""

import random
from contextlib import suppress

import pytest

from lscd_gen.errors import InputError
from tests.support.document_files import (
    build_docx,
    build_epub,
    build_pdf,
    read_texts,
    search_word,
    write_files,
)

WORD_BODY = (
    "<p><pPr><tabs><tab/></tabs></pPr><r><t>The mi</t></r><r><t>ll</t><tab/></r><del><r><t>sank</t></r></del>"
    "<ins><r><t>burned.</t></r><r><instrText>PAGE</instrText></r></ins></p>"
    "<tbl><tc><p><Choice><t>A box.</t></Choice><Fallback><t>A box.</t></Fallback></p></tc></tbl>"
)
HTML_PAGE = """<html><head><title>Mill news</title><meta name="author" content="Ann Lee">
<meta property="article:published_time" content="2001-02-03"><style>mill {}</style></head><body>
<nav><a href="mill">Mill</a></nav><h1>Fire</h1><p>The <b>mi</b>ll<span class="pagenum">[3]</span>

&amp; caf&eacute;<br>burned.<script>mill()</script><!-- mill --><p hidden>mill</p><footer>mill</footer>"""
ALTO_PAGE = """<alto xmlns="urn:alto"><Description><fileName>18510302_0001.tif</fileName></Description>
<Layout>
<TopMargin><TextBlock><TextLine><String CONTENT="Gazette"/></TextLine></TextBlock></TopMargin>
<TextBlock><TextLine><String CONTENT="The"/><SP/>
<String CONTENT="wind" SUBS_TYPE="HypPart1" SUBS_CONTENT="windmill"/><HYP CONTENT="-"/></TextLine>
<TextLine><String CONTENT="mill" SUBS_TYPE="HypPart2" SUBS_CONTENT="windmill"/><String CONTENT="bur"/>
<HYP CONTENT="172"/></TextLine></TextBlock>
<TextBlock><TextLine><String CONTENT="ned."/></TextLine></TextBlock>
<TextBlock><TextLine><String CONTENT="Notices"/></TextLine></TextBlock></Layout></alto>"""


def build_transcription(text, index=1):
    return f'<TextEquiv index="{index}"><Unicode>{text}</Unicode></TextEquiv>'


PAGE_XML = f"""<PcGts xmlns="urn:page"><Page><ReadingOrder><OrderedGroup>
<RegionRefIndexed index="1" regionRef="b"/><RegionRefIndexed index="0" regionRef="a"/>
</OrderedGroup></ReadingOrder>
<TextRegion id="h" custom="structure {{type:header;}}">{build_transcription("Gazette")}</TextRegion>
<TextRegion id="b">{build_transcription("Second.")}</TextRegion>
<TextRegion id="a"><TextLine><Word>{build_transcription("The")}</Word>{build_transcription("Tho mil", 2)}
{build_transcription("The mill")}</TextLine><TextLine><Word>{build_transcription("burned.")}</Word></TextLine>
{build_transcription("The mill burned.")}</TextRegion></Page></PcGts>"""
EPUB_CHAPTERS = [
    '<?xml version="1.0" encoding="UTF-8"?><html><head><title/><script/></head>'
    "<body><p>The mill…</p></body></html>",
    "<p>It burned.</p>",
]
SAMPLES = {
    "a.docx": (build_docx(WORD_BODY), ["The mill burned.", "A box."]),
    "a.html": (HTML_PAGE.encode(), ["Fire", "The mill & café burned."]),
    "a.epub": (build_epub(EPUB_CHAPTERS), ["The mill…", "It burned."]),
    "alto.xml": (ALTO_PAGE.encode(), ["The windmill bur- ned.", "Notices"]),
    "page.xml": (PAGE_XML.encode(), ["The mill burned.", "Second."]),
}


def list_paragraphs(text):
    return [" ".join(paragraph.split()) for paragraph in text.text.split("\n\n") if paragraph.strip()]


@pytest.mark.parametrize("name", SAMPLES)
def test_only_running_text_is_extracted(tmp_path, name):
    (text,) = read_texts(write_files(tmp_path, {name: SAMPLES[name][0]}))
    assert list_paragraphs(text) == SAMPLES[name][1]


@pytest.mark.parametrize("name", SAMPLES)
def test_corrupt_document_is_read_or_rejected(tmp_path, name):
    rng = random.Random(name)
    for _ in range(60):
        content = bytearray(SAMPLES[name][0])
        index = rng.randrange(len(content))
        content[index : index + rng.choice([1, 1, 1, 30])] = rng.randbytes(1)
        with suppress(InputError):
            read_texts(write_files(tmp_path, {name: bytes(content)}) / name)


def test_html_date_applies_only_without_a_year_in_the_path(tmp_path):
    texts = read_texts(write_files(tmp_path, {"1851.html": HTML_PAGE, "b.htm": HTML_PAGE}))
    assert [(text.date, text.source, text.metadata["author"]) for text in texts] == [
        (date, "Mill news", "Ann Lee") for date in ("1851", "2001-02-03")
    ]


def test_html_is_decoded_as_declared_unless_overridden(tmp_path):
    write_files(tmp_path, {"a.html": '<meta charset="ISO-8859-1"><p>“café”'.encode("cp1252")})
    assert read_texts(tmp_path)[0].text == "“café”"
    assert read_texts(tmp_path, encoding="cp1251")[0].text == "“cafй”"


def test_html_with_unclosed_elements_is_read_to_the_end(tmp_path):
    (text,) = read_texts(write_files(tmp_path, {"a.html": "<font>a " * 1000 + "mill"}))
    assert text.text == "a " * 1000 + "mill"


@pytest.mark.parametrize(
    ("metadata", "year"),
    [
        ("<date>1851-01-02</date>", 1851),
        ('<date>2001</date><date opf:event="original-publication">1851</date>', 1851),
        ("<date>2001</date><source>https://www.gutenberg.org/</source>", None),
    ],
)
def test_epub_is_not_dated_by_its_electronic_release(tmp_path, metadata, year):
    content = build_epub(EPUB_CHAPTERS, f"<title>A Tale</title><creator>Ann Lee</creator>{metadata}")
    (text,) = read_texts(write_files(tmp_path, {"a.epub": content}))
    assert (text.year, text.source, text.metadata["author"]) == (year, "A Tale", "Ann Lee")


def test_ocr_pages_of_an_issue_are_one_document_dated_by_mets(tmp_path):
    mets = "<mets><dateIssued>1871-05-06</dateIssued></mets>"
    files = {
        "a/x_0001.xml": ALTO_PAGE,
        "a/x_0002.xml": PAGE_XML,
        "a/x_mets.xml": mets,
        "b/page1.xml": ALTO_PAGE,
    }
    assert [(text.document, text.date) for text in read_texts(write_files(tmp_path, files))] == [
        ("a/x", "1871-05-06"),
        ("a/x", "1871-05-06"),
        ("b", "18510302"),
    ]


@pytest.mark.slow
def test_pdf_is_read_across_pages_and_scans_are_named(tmp_path):
    bodies = [["The corn went to the wind-", "mill on the"], ["hill by the water-"], ["mill at last."]]
    content = build_pdf(*(["A Tale", *lines, str(number)] for number, lines in enumerate(bodies, 1)))
    write_files(tmp_path, {"1851.pdf": content, "scans/1852.pdf": build_pdf([])})
    concordance = search_word(tmp_path, "windmill")
    assert concordance.usages[0].context.startswith("The corn went to the windmill on the hill by the water")
    assert concordance.account.skipped_files == {"scans/1852.pdf": "PDF files without a text layer"}
    with pytest.raises(InputError, match=r"1852\.pdf .*without a text layer"):
        search_word(tmp_path / "scans")
    with pytest.raises(InputError, match=r"1853\.pdf can't be read as PDF"):
        search_word(write_files(tmp_path, {"1853.pdf": "mill"}) / "1853.pdf")


def test_documentation_beside_a_usage_list_is_named_and_not_read(tmp_path):
    files = {
        "codebook.html": HTML_PAGE,
        "rows.csv": "word,date,context\nmill,1900,A mill.\n",
        "a.doc": "mill",
    }
    concordance = search_word(write_files(tmp_path, files))
    assert [usage.context for usage in concordance.usages] == ["A mill."]
    assert concordance.account.skipped_files.keys() == {"codebook.html", "a.doc"}


@pytest.mark.parametrize(
    "template",
    [
        "*** START OF THE PROJECT GUTENBERG EBOOK A ***\n{}\n"
        "*** END OF THE PROJECT GUTENBERG EBOOK A ***\nTerms",
        "***START OF THIS PROJECT GUTENBERG EBOOK A LONG\r\nTITLE***\r\n\r\n"
        "Produced by Bo\r\nand Cy\r\n\r\n{}\r\n"
        "End of Project Gutenberg's A\r\n*** END OF THIS PROJECT GUTENBERG EBOOK A ***\r\nTerms",
        "*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*END*\n{}\nEnd of the Project Gutenberg Etext\nTerms",
        "*** START OF THE PROJECT GUTENBERG EBOOK A ***\n{}",
    ],
)
@pytest.mark.parametrize("name", ["a.txt", "a.html"])
def test_gutenberg_licence_is_removed(tmp_path, template, name):
    content = (
        ("<pre>" if name == "a.html" else "") + "Terms\nAuthor: Ann Lee\n" + template.format("His work.")
    )
    (text,) = read_texts(write_files(tmp_path, {name: content}))
    assert (text.text.strip(), text.metadata["author"]) == ("His work.", "Ann Lee")


def test_text_that_mentions_gutenberg_is_kept(tmp_path):
    content = "Project Gutenberg began in 1971.\nGutenberg printed books."
    assert read_texts(write_files(tmp_path, {"a.txt": content}))[0].text == content
