"""A mutated input either loads or raises InputError, and never raises another exception."""

import contextlib
import csv
import json
import os
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lscd_gen import Analysis, InputError, Usage
from lscd_gen.annotation.parsing import contains_headword, parse_definition, parse_substitutes
from lscd_gen.dictionary.reading import read_dictionary
from lscd_gen.schemas.text import Period
from tests.support.analyses import build_analysis, build_entry, build_three_word_analysis

ROUND_COUNT = int(os.environ.get("LSCD_GEN_FUZZ_ROUNDS", "60"))
EDGE_CASE_VALUES = [None, True, 0, -1, 2, 99, 10**30, 1e308, "", "x", "\ud800", [], [1], [[]], {}, {"1": 1}]
EDGE_CASE_BYTES = [
    b"",
    b"\0",
    b"\xff",
    b'"',
    b"\n",
    b"\r",
    b",",
    b"\t",
    b"<",
    b"&x;",
    b"[" * 2000,
    b"\\ud800",
]


def iter_json_paths(value, path=()):
    children = value.items() if isinstance(value, dict) else enumerate(value if type(value) is list else ())
    for key, child in children:
        yield (*path, key), value
        yield from iter_json_paths(child, (*path, key))


def mutate_json(text, seed):
    """Delete or replace one value. Fields are sampled uniformly, regardless of their frequency."""
    document, rng, fields = json.loads(text), random.Random(seed), {}
    for path, parent in iter_json_paths(document):
        name = tuple(key if str(key).isidentifier() else 0 for key in path)
        fields.setdefault(name, []).append((parent, path[-1]))
    parent, key = rng.choice(rng.choice(list(fields.values())))
    same_type_values = [value for value in EDGE_CASE_VALUES if type(value) is type(parent[key])]
    if rng.random() < 0.25:
        del parent[key]
    else:
        parent[key] = rng.choice(rng.choice([same_type_values or EDGE_CASE_VALUES, EDGE_CASE_VALUES]))
    return json.dumps(document)


def mutate_bytes(content, seed):
    rng = random.Random(seed)
    start = rng.randrange(len(content))
    return (
        content[:start] + rng.choice(EDGE_CASE_BYTES) + content[start + rng.choice([0, 1, 9, len(content)]) :]
    )


def count_rejections(run_round):
    """Return the number of seeds for which ``run_round`` raises InputError."""
    rejection_count = ROUND_COUNT
    for seed in range(ROUND_COUNT):
        with contextlib.suppress(InputError):
            run_round(seed)
            rejection_count -= 1
    return rejection_count


@pytest.fixture
def saved_directory(tmp_path):
    periods = [Period(label=f"{year}s", start=year, end=year + 9) for year in range(1900, 1940, 10)]
    entry = build_entry("mouse", {"rodent": (6, 6, 1, 1), "device": (0, 0, 5, 5)}, periods)
    analysis = build_analysis(entry, build_entry("rat", {"rodent": (2, 2, 2, 2)}, periods), periods=periods)
    ids = [usage.id for usage in analysis["rat"].usages]
    analysis = analysis.split("rat", ids[:3], "a spy").move("rat", ids[3], 2).discard("rat", ids[4])
    return analysis.merge("rat", 2, 1).define("rat", 1, "a pest").save(tmp_path).parent


@pytest.mark.parametrize("name", ["analysis.json", "corrections.json"])
@pytest.mark.slow
def test_mutated_analysis_or_corrections_loads_or_is_rejected(name, saved_directory, tmp_path_factory):
    text = (saved_directory / name).read_text("utf-8")
    if name == "analysis.json":
        (saved_directory / "corrections.json").unlink()

    def load_mutated_analysis(seed):
        (saved_directory / name).write_text(mutate_json(text, seed))
        loaded, output_directory = Analysis.load(saved_directory), tmp_path_factory.mktemp("out")
        loaded.export(
            output_directory,
            random.Random(seed).choice(["tei", "dmlex", "dwug", "semeval", "axolotl", "xlsx"]),
        )
        loaded.save(output_directory)
        loaded.undo("rat")

    assert 0 < count_rejections(load_mutated_analysis) < ROUND_COUNT


@pytest.mark.parametrize("format", ["csv", "tei", "dmlex", "xlsx"])
@pytest.mark.slow
def test_mutated_dictionary_loads_or_is_rejected(format, tmp_path):
    build_three_word_analysis().save(tmp_path)
    path = (
        tmp_path / "senses.csv" if format == "csv" else build_three_word_analysis().export(tmp_path, format)
    )
    content = path.read_bytes()

    def read_mutated_dictionary(seed):
        keep_valid_json = format == "dmlex" and seed % 2
        path.write_bytes(
            mutate_json(content, seed).encode() if keep_valid_json else mutate_bytes(content, seed)
        )
        for sense in read_dictionary(path):
            assert sense.headword and sense.definition and sense.model_dump_json()

    assert count_rejections(read_mutated_dictionary) > 0


PHRASES = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1).map(lambda text: f"a {text}")


@given(st.dictionaries(PHRASES, PHRASES, min_size=1, max_size=4), st.sampled_from(",;\t"), st.booleans())
@pytest.mark.slow
def test_dictionary_table_round_trips_any_text(tmp_path_factory, senses, separator, as_excel):
    path = tmp_path_factory.mktemp("dictionary") / "mine.csv"
    with path.open("w", encoding="utf-8-sig" if as_excel else "utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=separator, lineterminator="\r\n" if as_excel else "\n")
        writer.writerows([("word", "gloss"), *senses.items()])
    assert {sense.headword: sense.definition for sense in read_dictionary(path)} == senses


OUTPUT_FRAGMENTS = [
    "cold",
    "Colds",
    "a",
    "very chilly day",
    "such as",
    "and",
    "or",
    *',;.()*"-，。',
    "\0",
    "İ",
    "ß",
    "́",
]
MODEL_OUTPUTS = st.lists(st.sampled_from(OUTPUT_FRAGMENTS) | st.text(max_size=5)).map(" ".join)
TARGETS = st.sampled_from(["cold", "a day", "-ism", "İ", "冷", "?"])


@given(MODEL_OUTPUTS, st.booleans(), TARGETS, st.sampled_from(["en", "de", "zh", "xx"]))
@pytest.mark.slow
def test_parsed_model_output_is_single_line_substring_without_headword(line, truncated, word, language):
    usage = Usage(id="", word=word, context=word, start=0, end=len(word))
    definition = parse_definition(line, truncated, usage, language)
    substitutes = parse_substitutes(line, truncated, usage, language)
    for text in filter(None, [definition, *substitutes]):
        assert text in " ".join(line.split()) and text == text.strip()
        assert any(map(str.isalpha, text)) and not contains_headword(text, usage, language)
    assert parse_definition(definition, False, usage, language) == definition
    assert parse_substitutes(", ".join(substitutes), False, usage, language) == substitutes
