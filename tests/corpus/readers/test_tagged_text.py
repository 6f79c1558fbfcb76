import pytest

from lscd_gen.corpus import collect_usages
from lscd_gen.errors import InputError

TOKENS = [("We", "PP", "we"), ("saw", "VVD", "see"), ("two", "CD", "two"), ("saws", "NNS", "saw")]


def build_vertical(row):
    lines = "\n".join(row.format(*token) for token in TOKENS)
    return f'<doc id="a &amp; b" date=1851>\n<s>\n{lines}\n<g/>\n.\tSENT\t.\n</s>\n</doc>\n'


def build_conllu(*rows):
    return "".join("\t".join([*row[:4], *"_____", row[4] if row[4:] else "_"]) + "\n" for row in rows) + "\n"


def build_tei(body, source='<bibl><date when="1851"/></bibl>', doctype=""):
    return f"""<?xml version="1.0"?>{doctype}<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc>
    <titleStmt><title>Of saws</title></titleStmt><publicationStmt><date>2019</date></publicationStmt>
    <sourceDesc>{source}</sourceDesc></fileDesc></teiHeader><text><body>{body}</body></text></TEI>"""


@pytest.fixture
def read_usages(tmp_path):
    def write_and_read(name, content, words="saw", language="en"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return collect_usages(tmp_path / name, words, language=language).usages

    return write_and_read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.vert", build_vertical("{0}\t{1}\t{2}")),
        ("a.vrt", build_vertical("{0}\t{2}\t{1}")),
        ("a.vert", build_vertical("{0}\t{1}\t{2}-x")),
        (
            "a.conllu",
            "# newdoc id = a\n# date = 1851\n# sent_id = 1\n"
            + build_conllu(
                ("1", "We", "we", "PRON"),
                ("2", "saw", "see", "VERB"),
                ("3", "two", "two", "NUM"),
                ("4", "saws", "saw", "NOUN", "SpaceAfter=No"),
                ("5", ".", ".", "PUNCT"),
            ),
        ),
        (
            "a.xml",
            build_tei(
                "<p>"
                + "".join('<w pos="{1}" lemma="{2}">{0}</w>'.format(*token) for token in TOKENS)
                + "<pc>.</pc></p>"
            ),
        ),
    ],
    ids=["vertical", "lemma first", "lempos", "conllu", "tei"],
)
def test_lemmas_and_tags_come_from_the_file(read_usages, name, content):
    usages = read_usages(name, content, "saw,see_verb,saw_verb,two saw")
    assert [(usage.word, usage.form, usage.pos) for usage in usages] == [
        ("saw", "saws", "noun"),
        ("see_verb", "saw", "verb"),
        ("two saw", "two saws", ""),
    ]
    assert {(usage.context, usage.year) for usage in usages} == {("We saw two saws.", 1851)}


def test_conllu_handles_multiword_tokens_and_newdoc(read_usages):
    multiword_sentence = build_conllu(
        ("1-2", "Dame", "_", "_"),
        ("1", "Da", "dar", "VERB"),
        ("2", "me", "yo", "PRON"),
        ("3", "pan", "pan", "NOUN"),
    )
    plain_sentence = build_conllu(("1", "Dio", "dar", "VERB"))
    usages = read_usages(
        "a.conllu", f"# newdoc\n# year = 1851\n{multiword_sentence}# newdoc\n{plain_sentence}", "dar", "es"
    )
    assert [(usage.form, usage.context, usage.year) for usage in usages] == [("Dame", "Dame pan", 1851)]


def test_tei_keeps_the_text_and_drops_the_apparatus(read_usages):
    body = """<head>One</head><p>The <hi>car</hi>penter's<note>a saw is a tool</note> han-<lb/>
      dle and <choice><sic>sow</sic><corr>saw</corr></choice> were bro<lb break="no"/>ken &mark;</p>"""
    (usage,) = read_usages("a.xml", build_tei(body, doctype='<!DOCTYPE TEI [<!ENTITY mark "too.">]>'))
    assert usage.context == "The carpenter's handle and saw were broken too."
    assert (usage.year, usage.source) == (1851, "Of saws")


def test_tei_edition_date_is_not_the_date_of_an_older_source(read_usages):
    assert read_usages("a.xml", build_tei("<p>A saw.</p>", "<p>Born digital.</p>"))[0].year == 2019
    with pytest.raises(InputError, match="No text has a date"):
        read_usages("a.xml", build_tei("<p>A saw.</p>", "<bibl>An old book</bibl>"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.vert", "<doc date='soon'>\nsaw\n</doc>", "a.vert, line 1: .*'soon'"),
        ("a.conllu", "# date = 1851\n1 saw saw NOUN\n", "a.conllu, line 2"),
        ("a.xml", "<TEI><text>", "can't be read as XML"),
        ("a.xml", "<html/>", "no <TEI>"),
    ],
)
def test_malformed_file_error_names_the_cause(read_usages, name, content, message):
    with pytest.raises(InputError, match=message):
        read_usages(name, content)


@pytest.mark.parametrize(
    "source",
    [
        '<bibl type="digitalSource"><date>2006</date></bibl>'
        '<bibl type="firstEdition"><date>1851</date></bibl>',
        '<bibl type="printSource"><date>1900</date></bibl><bibl><date>1851</date></bibl>',
        "<bibl><author>Lee <date>1801</date></author><date>soon</date><date>1851</date></bibl>",
        '<bibl type="digitalSource"><date>2006</date>'
        '<bibl type="firstEdition"><date>1851</date></bibl></bibl>',
    ],
)
def test_tei_is_dated_by_its_first_edition(read_usages, source):
    assert read_usages("a.xml", build_tei("<p>A saw.</p>", source))[0].year == 1851


def test_metadata_table_overrides_tei_header(read_usages, tmp_path):
    (tmp_path / "metadata.csv").write_text("file,year,title\na.xml,1799,Tools\n")
    (usage,) = read_usages("a.xml", build_tei("<p>A saw.</p>"))
    assert (usage.year, usage.source) == (1799, "Tools")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<lg>\n<l>We heard</l>\n<l>the saw</l><lb/><pb/><l>all night.</l></lg><lg><l>So</l></lg>", None),
        ('<p>We he-<lb/>\n<fw type="catch">ard</fw><pb/>\n<fw>Title</fw> ard the saw all night.</p>', None),
        ('<p>We he¬\n<fw>12</fw><pb break="no"/>\n<lb/><hi>ard</hi> the saw all night.</p>', None),
        (
            '<p><pc join="right">(</pc>\n<w>We</w><w>he-<lb/><fw>x</fw>ard</w>\n<w>the</w> <w>saw</w>\n'
            '<pc join="left">)</pc></p>',
            "(We heard the saw)",
        ),
    ],
    ids=["verse", "page break", "marked page break", "tokens"],
)
def test_tei_layout_splits_no_word_or_sentence(read_usages, body, expected):
    assert read_usages("a.xml", build_tei(body))[0].context == (expected or "We heard the saw all night.")


def test_tei_contraction_has_the_lemmas_of_its_parts(read_usages):
    body = '<p><w>Dame<w norm="da" lemma="dar"/><w norm="me" lemma="yo"/></w> <w lemma="pan">pan</w></p>'
    (usage,) = read_usages("a.xml", build_tei(body), "dar", "es")
    assert (usage.form, usage.context) == ("Dame", "Dame pan")


@pytest.mark.parametrize(
    "row", ["{0}\t{0}\t{2}\t{1}", "{0}\t{2}\t{1}\tdep\tsee\tVVD", "{0}\t1\t|{2}|x|\t{1}"]
)
def test_vertical_ignores_copies_of_the_form_and_columns_of_the_head(read_usages, row):
    usages = read_usages("a.vert", build_vertical(row), "saw_noun,see_verb")
    assert [usage.form for usage in usages] == ["saws", "saw"]


def test_korp_declaration_names_columns_and_range_gives_date(read_usages):
    content = (
        "<!-- #vrt positional-attributes: word pos lemma/ spaces -->\n"
        '<text id="t" datefrom="18510302" dateto="18510302">\n<sentence id="1">\n'
        "Geese\tNN\t|goose|\tSpaceAfter=No\n!\tMAD\t|\t_\n</sentence>\n</text>\n"
    )
    (usage,) = read_usages("a.vrt", content, "goose_noun")
    assert (usage.context, usage.date, usage.document) == ("Geese!", "1851-03-02", "t")
