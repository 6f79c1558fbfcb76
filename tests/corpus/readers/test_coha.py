import pytest

from tests.support.document_files import read_texts, search_word, write_files

TOKENS = [
    "<p>\t<p>\tnull",
    "Two\ttwo\tmc",
    "mills\tmill\tnn2_vvz@",
    "did\tdo\tvdd",
    "n't\tnot\txx",
    ".\t.\ty",
]
TOKENS += ["@\t\0\tii"] * 10 + ["Gone\tgo\tvvn", "q!\tq!\tq!"]
TEXT = "<p> Two mills did n't . @ @ @ @ @ @ @ @ @ @ Gone"


def build_tagged(text_id, prefix=""):
    return "".join(f"{prefix}{line}\n" for line in [f"@@{text_id}\t\t", *TOKENS])


@pytest.mark.parametrize(
    "content",
    [
        f"\n##7 {TEXT}\n##8 {TEXT}\n",
        f"@@7\n\n{TEXT}\n@@8\n\n{TEXT}\n",
        build_tagged(7) + build_tagged(8),
        build_tagged(7, "7\t") + build_tagged(8, "8\t"),
        "textID\tID\tword\tlemma\tPoS\n" + build_tagged(7, "7\t1\t") + build_tagged(8, "8\t2\t"),
        (build_tagged(7, "7\t1\t") + build_tagged(8, "8\t2\t")).replace("\n", " \r\n"),
    ],
    ids=["line", "paragraphs", "three columns", "four columns", "five columns", "trailing spaces"],
)
def test_each_text_is_a_document_without_markup(tmp_path, content):
    sources = "7\t1990\tMAG\t1\tGazette\tMills\n8\t1991\tFIC\t2\tTales\tMore\n"
    write_files(tmp_path, {"a/acad.txt": content, "shared/coca-sources.txt": sources})
    texts = read_texts(tmp_path)
    assert [(text.document, text.year, text.metadata["genre"]) for text in texts] == [
        ("a/acad:7", 1990, "MAG"),
        ("a/acad:8", 1991, "FIC"),
    ]
    assert {" ".join(text.text.split()) for text in texts} == {"Two mills didn't. Gone"}


def test_year_precedes_the_text_id_in_a_file_name(tmp_path):
    files = {"mag_1971_1852.txt": f"@@1852\n{TEXT}", "nf_1972_762001.txt": f"@@762001\n{TEXT}"}
    assert [text.year for text in read_texts(write_files(tmp_path, files))] == [1971, 1972]


def test_text_in_both_forms_counts_once_with_its_tags(tmp_path):
    files = {
        "text/fic_1851_7.txt": f"@@7\n\n{TEXT}",
        "wlp/wlp_fic_1851.txt": build_tagged(7),
        "db/1851.txt": "7\t1\t5\n",
        "lexicon.txt": "5\tmills\tmill\tnn2\n",
        "sources.txt": "textID\t# words\tgenre\tyear\ttitle\tauthor\n7\t5\tFIC\t1851\tA Tale\tAnn Lee\n",
    }
    concordance = search_word(write_files(tmp_path, files), "mill_noun")
    assert [(usage.form, usage.source) for usage in concordance.usages] == [("mills", "Ann Lee, A Tale")]
    assert list(concordance.tokens.values()) == [5]
    assert concordance.account.skipped_files.keys() == {
        *("text/fic_1851_7", "db/1851.txt", "lexicon.txt", "sources.txt")
    }
    assert len(read_texts([tmp_path / "text", tmp_path / "wlp"])) == 1
