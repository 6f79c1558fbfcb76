import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lscd_gen.corpus import collect_usages
from lscd_gen.corpus.readers.contexts import align_context
from lscd_gen.errors import InputError
from lscd_gen.schemas.text import Layout


@pytest.fixture
def read_table(tmp_path):
    def read_content(content, words=None, **layout):
        (tmp_path / "a.csv").write_bytes(content.encode())
        return collect_usages(tmp_path / "a.csv", words, language="en", layout=Layout(**layout))

    return read_content


def test_rows_with_one_title_author_and_date_are_one_document(read_table):
    rows = ["1,1851,Poems,Ann", "2,1851,Poems,Ann", "3,1851,Poems,Bob", "4,1852,Poems,Ann", "5,1852,,Ann"]
    content = "id,year,title,speaker,text\n" + "".join(f"{row},Mill number {row[0]}.\n" for row in rows)
    usages = sorted(read_table(content, "mill").usages, key=lambda usage: usage.context)
    documents = [usage.document for usage in usages]
    assert list(map(documents.index, documents)) == [0, 0, 2, 3, 4]
    assert usages[2].metadata == {"speaker": "Bob", "author": "Bob"}
    assert (
        len({usage.document for usage in read_table(content, "mill", columns={"document": ""}).usages}) == 5
    )


@pytest.mark.parametrize(
    ("context", "offsets"),
    [
        ("The president watered the plant.", "4-13"),
        ("The president spoke.", "4-13"),
        ("A planet with no plant.", "2-8"),
    ],
)
def test_offsets_on_another_word_are_excluded(read_table, context, offsets):
    concordance = read_table(f"word,context,positions\nplant,{context},{offsets}\nplant,A plaunte.,2-9\n")
    assert [usage.form for usage in concordance.usages] == ["plaunte"]
    assert concordance.account.left_out == {"offsets that miss the word": 1}


@pytest.mark.parametrize(("ending", "offsets"), [("\r\n", "17,21"), ("\r\n", "15,19"), ("\n", "17,21")])
def test_offsets_hold_with_either_line_ending_in_a_cell(read_table, ending, offsets):
    content = f'word,context,start,end\nmill,"Dear Sir,\n\nThe mill is sold.",{offsets}\n'
    (usage,) = read_table(content.replace("\n", ending)).usages
    assert (usage.context, usage.form) == ("Dear Sir,\n\nThe mill is sold.", "mill")


@given(st.text('ab "\n', max_size=20), st.booleans())
def test_offsets_mark_the_word_after_escaping(prefix, uses_backslashes):
    text = f"{prefix} mill."
    escaped = text.replace('"', '\\"') if uses_backslashes else '"' + text.replace('"', '""') + '"'
    context, span = align_context(escaped, (len(prefix) + 1, len(prefix) + 5), "mill")
    assert context[slice(*span)] == "mill"


def test_quanteda_concordance_is_dated_by_document_name(read_table):
    (usage,) = read_table(
        '"","docname","from","pre","keyword","post"\n"1","1851-Smith",4,"old","mills",", too"\n'
    ).usages
    assert (usage.word, usage.year, usage.document, usage.context) == (
        "mill",
        1851,
        "1851-Smith",
        "old mills, too",
    )


def test_keyword_column_alone_is_not_a_concordance(read_table):
    with pytest.raises(InputError, match="no column of text"):
        read_table("year,keyword\n1851,mill\n")


def test_table_with_only_two_digit_years_needs_a_date_format(read_table):
    content = "year,text\n51,A mill.\n98,Two mills.\n"
    with pytest.raises(InputError, match="century is unknown"):
        read_table(content, "mill")
    for date_format, years in (("%y", [1951, 1998]), ("%Y", [51, 98])):
        assert [usage.year for usage in read_table(content, "mill", date_format=date_format).usages] == years


def test_semeval_2027_keeps_identifiers_periods_and_repeated_sentences(tmp_path):
    row = {"word": "mill", "text": "A mill.", "start": 2, "end": 6, "year": 1851, "period_label": "1850-1859"}
    lines = [json.dumps(row | {"sentence_id": name}) for name in ("007", "008")]
    (tmp_path / "usages.jsonl").write_text("\n".join([*lines, "{"]))
    (tmp_path / "answers.jsonl").write_text('{"word": "mill", "label": [1]}')
    concordance = collect_usages(tmp_path, language="en")
    assert [(usage.id, usage.period) for usage in concordance.usages] == [
        ("007", "1850-1859"),
        ("008", "1850-1859"),
    ]
    assert concordance.account.left_out == {"malformed rows": 1}
