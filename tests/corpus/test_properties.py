"""Every format yields the same usages, and corrupt input yields a result or an InputError."""

import csv
import gzip
import io
import json
import random
import tarfile
import zipfile
from contextlib import suppress
from xml.sax.saxutils import escape, quoteattr

import pyarrow
import pyarrow.parquet
import pytest
import xlsxwriter
from hypothesis import example, given, settings
from hypothesis import strategies as st

from lscd_gen.corpus import collect_usages
from lscd_gen.corpus.dates import parse_date
from lscd_gen.errors import InputError
from lscd_gen.schemas.text import Document, Layout

MUTATION_COUNT = 60
ROWS = [(1851, "The plants grew tall"), (1951, "A plant closed & left"), (1952, "No more")]


def encode_csv(rows, header=("date", "text"), delimiter=","):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows([header, *rows])
    return buffer.getvalue().encode()


def build_records(rows):
    return [{"date": year, "text": text} for year, text in rows]


def encode_workbook(rows):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate([("date", "text"), *rows]):
            sheet.write_row(number, 0, row)
    return buffer.getvalue()


def encode_parquet(rows):
    buffer = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(build_records(rows)), buffer)
    return buffer.getvalue()


def encode_zip(rows):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for number, (year, text) in enumerate(rows):
            archive.writestr(zipfile.ZipInfo(f"{year}/n{number}.txt"), text, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def encode_tar(rows):
    buffer, member = io.BytesIO(), tarfile.TarInfo("corpus/a.csv")
    member.size = len(encode_csv(rows))
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        archive.addfile(member, io.BytesIO(encode_csv(rows)))
    return buffer.getvalue()[: 1024 + member.size]


def build_tagged_encoder(document, format_token, corpus_template="{}"):
    def encode_rows(rows):
        documents = (
            document.format(year, "".join(format_token(n, form) for n, form in enumerate(text.split(), 1)))
            for year, text in rows
        )
        return corpus_template.format("".join(documents)).encode()

    return encode_rows


def lemmatise_form(form):
    return form.removesuffix("s")


ENCODERS = {
    "a.csv": encode_csv,
    "a.tsv": lambda rows: encode_csv(rows, delimiter="\t"),
    "a.csv.gz": lambda rows: gzip.compress(encode_csv(rows), mtime=0),
    "a.json": lambda rows: json.dumps(build_records(rows)).encode(),
    "a.jsonl": lambda rows: "\n".join(map(json.dumps, build_records(rows))).encode(),
    "a.xlsx": encode_workbook,
    "a.parquet": encode_parquet,
    "a.zip": encode_zip,
    "a.tar": encode_tar,
    "a.vert": build_tagged_encoder(
        '<doc date="{}">\n<s>\n{}</s>\n</doc>\n',
        lambda _, form: f"{escape(form)}\tNN\t{lemmatise_form(form)}\n",
    ),
    "a.conllu": build_tagged_encoder(
        "# newdoc\n# date = {}\n{}\n",
        lambda n, form: f"{n}\t{form}\t{lemmatise_form(form)}\tNOUN\t_\t_\t0\t_\t_\t_\n",
    ),
    "a.xml": build_tagged_encoder(
        '<TEI><teiHeader><origDate when="{}"/></teiHeader><text><p>{}</p></text></TEI>',
        lambda _, form: f"<w lemma={quoteattr(lemmatise_form(form))}>{escape(form)}</w> ",
        "<teiCorpus>{}</teiCorpus>",
    ),
}
SAMPLES = {name: encode_rows(ROWS) for name, encode_rows in ENCODERS.items()} | {
    "sketch.csv": encode_csv(
        [("doc#1,1851", "<s> The", "plants", "grew")], ("Reference", "Left", "KWIC", "Right")
    ),
    "dwds.csv": encode_csv([(1, "1851-03-02", "A plant grew.")], ("No.", "Date", "Hit")),
    "rows.csv": encode_csv([("plant", 1851, "A plant.", 2, 7)], ("word", "year", "text", "start", "end")),
    "uses.csv": b"lemma\tdate\tidentifier\tcontext\tindexes_target_token\nplant\t1851\tu\tA plant.\t2:7\n",
}


def assert_consistent(concordance):
    account = concordance.account
    assert account.read == account.used + sum(account.left_out.values())
    assert account.used >= 0
    assert {usage.period for usage in concordance.usages} <= {period.label for period in concordance.periods}
    assert concordance.model_dump_json()


def summarise_usages(concordance):
    return sorted((usage.year, usage.context, usage.start, usage.end) for usage in concordance.usages)


WORDS = st.sampled_from(
    ["plant", "plants", "grew", "café", "a,b", '"so"', "<", "&", ";", "植物", "#1", "1900"]
)
SENTENCES = st.lists(WORDS, min_size=1, max_size=6).map(lambda words: " ".join(["So", *words]))


@pytest.mark.slow
@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(1500, 2020), SENTENCES), min_size=1, max_size=4))
def test_every_format_gives_the_same_usages(tmp_path_factory, rows):
    expected = collect_usages(build_records(rows), "plant", "century", language="en")
    for name, encode_rows in ENCODERS.items():
        path = tmp_path_factory.getbasetemp() / name
        path.write_bytes(encode_rows(rows))
        concordance = collect_usages(path, "plant", "century", language="en")
        assert (name, summarise_usages(concordance), concordance.account) == (
            name,
            summarise_usages(expected),
            expected.account,
        )


def mutate_bytes(content, rng):
    special_bytes = [
        b"\t",
        b"\n",
        b'"',
        b"<",
        b">",
        b"-",
        b".",
        b",",
        b"\0",
        b"\xff",
        b"_",
        b"#",
        b"=",
        b"9" * 5000,
    ]
    for _ in range(rng.randint(1, 3)):
        index, source_index = rng.randrange(len(content) + 1), rng.randrange(len(content) + 1)
        replacement = rng.choice(
            [b"", rng.choice(special_bytes), rng.randbytes(1), content[source_index : source_index + 20]]
        )
        content = (
            content[:index]
            + replacement
            + content[index + rng.choice([0, len(replacement), len(replacement), 8]) :]
        )
    return content


@pytest.mark.slow
@pytest.mark.parametrize("name", SAMPLES)
def test_corrupt_file_is_read_or_rejected(tmp_path, name):
    rng, path, rejection_count = random.Random(name), tmp_path / name, 0
    for _ in range(MUTATION_COUNT):
        path.write_bytes(mutate_bytes(SAMPLES[name], rng))
        try:
            assert_consistent(collect_usages(path, "plant", "century", language="en"))
        except InputError:
            rejection_count += 1
    assert rejection_count


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("a.parquet", b"closed", b"cl\xa0sed"), ("a.conllu", b"1\t", b"9" * 5000 + b"\t")],
    ids=["not UTF-8", "oversized integer"],
)
def test_rare_corruption_is_rejected(tmp_path, name, old, new):
    (tmp_path / name).write_bytes(SAMPLES[name].replace(old, new))
    with pytest.raises(InputError, match=name):
        collect_usages(tmp_path / name, "plant", language="en")


def build_string_strategy(*fragments):
    """Return a strategy for concatenations of ``fragments`` and random characters."""
    return st.lists(st.sampled_from(fragments) | st.text(max_size=2), max_size=6).map("".join)


@pytest.mark.slow
@given(
    build_string_strategy("1851", "02", "-", ".", "/", " ", "ca", "s", "0", "e9", "٣", "inf", "9" * 5000),
    st.sampled_from(["", "", "excel", "unix"]) | build_string_strategy("%Y", "%y", "%d", "%", "/"),
)
@example("1851", "%Y%Y")
@example("-600000", "excel")
def test_any_date_has_valid_year_or_is_rejected(date_text, date_format):
    with suppress(InputError):
        display_date, year = parse_date(date_text, date_format)
        assert (-4000 <= year <= 2099 and year != 0) if display_date else year is None


@pytest.mark.slow
@given(
    build_string_strategy("plant", "_", "|", "nn", ",", " ", "-", "'", "植", "#", "\n", "\u0301", "²"),
    build_string_strategy("1800", "1900", "-", ",", "s", "decade", "0", " ", "y", "to", "9" * 5000),
)
@example("plant", "9" * 5000 + "y")
@example("plant\ud83d", "century")
def test_any_words_and_periods_are_accepted_or_rejected(words, periods):
    documents = [Document(id=str(year), text=text, year=year) for year, text in ROWS]
    for options in ({"words": f" {words}"}, {"words": "plant", "periods": periods}):
        with suppress(InputError):
            assert_consistent(collect_usages(documents, language="en", **options))


@pytest.mark.parametrize("encoding", ["base64", "rot13", "idna", "undefined", "", "utf\0"])
def test_non_text_encoding_is_rejected(tmp_path, encoding):
    (tmp_path / "1851.txt").write_text("A plant café.")
    with pytest.raises(InputError, match="encoding"):
        collect_usages(tmp_path, "plant", language="en", layout=Layout(encoding=encoding))
