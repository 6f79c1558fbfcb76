"""Files that a release saved must still load. A new format gets fixtures beside the old ones."""

import json
import shutil
from pathlib import Path

import pytest

from lscd_gen import Analysis, InputError
from lscd_gen.calibration.profile_store import load_profile
from tests.support.analyses import read_csv_rows

FIXTURES = Path(__file__).parents[1] / "fixtures"
DEMO_DIRECTORY = FIXTURES / "demo-format-1"
DEMO_TABLES = ["changes", "events", "laws", "periods", "senses", "trajectories", "usages"]


@pytest.fixture(params=sorted(FIXTURES.glob("format-*")), ids=lambda directory: directory.name)
def saved_directory(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "saved")


@pytest.fixture(scope="module")
def resaved_demo_directory(tmp_path_factory):
    return Analysis.load(DEMO_DIRECTORY).save(tmp_path_factory.mktemp("demo")).parent


def assert_fields_preserved(actual, expected, path="document"):
    """Require each value of ``expected`` in ``actual``, whose objects may have additional fields."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert key in actual, f"{path}.{key}"
            assert_fields_preserved(actual[key], value, f"{path}.{key}")
    elif isinstance(expected, list):
        assert len(actual) == len(expected), path
        for index, value in enumerate(expected):
            assert_fields_preserved(actual[index], value, f"{path}[{index}]")
    else:
        assert actual == (pytest.approx(expected) if isinstance(expected, float) else expected), path


def parse_cell(text):
    try:
        return float(text) if "." in text or "e-" in text else text
    except ValueError:
        return text


def read_table(path):
    return [{column: parse_cell(text) for column, text in row.items()} for row in read_csv_rows(path)]


def read_sense_counts(directory):
    columns = "word", "sense", "definition", "period", "count"
    return [[row[column] for column in columns] for row in read_csv_rows(directory / "senses.csv")]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["analysis.json", "corrections.json"])
def test_demo_keeps_every_stored_field(name, resaved_demo_directory):
    actual, expected = (
        json.loads((directory / name).read_bytes()) for directory in (resaved_demo_directory, DEMO_DIRECTORY)
    )
    assert (expected.pop("format_version"), actual["format_version"]) == (1, 2)
    # The log is sorted by word.
    expected.get("words", []).sort(key=lambda revision: revision["word"])
    assert_fields_preserved(actual, expected)


@pytest.mark.slow
@pytest.mark.parametrize("name", DEMO_TABLES)
def test_demo_tables_equal_saved_tables(name, resaved_demo_directory):
    actual, expected = (directory / f"{name}.csv" for directory in (resaved_demo_directory, DEMO_DIRECTORY))
    columns, expected_columns = (
        path.read_text("utf-8-sig").splitlines()[0].split(",") for path in (actual, expected)
    )
    # New columns are appended, so that the released ones keep their positions.
    assert columns[: len(expected_columns)] == expected_columns
    assert_fields_preserved(read_table(actual), read_table(expected))


def test_demo_loads_with_corrections_applied():
    analysis = Analysis.load(DEMO_DIRECTORY)
    actions = {word: [step.action for step in steps] for word, steps in analysis.corrections.steps.items()}
    assert actions == {"plant": ["define"], "cut": ["split"], "security": ["merge"], "ocean": ["discard"]}
    assert {sense.id: sense.definition for sense in analysis["plant"].senses}[3] == "a factory"
    assert len(analysis["cut"].members()[8]) == 4
    assert 3 in analysis["security"].uncorrected.members() and 3 not in analysis["security"].members()
    discarded_id = "speeches/1852-Fillmore-1#a48fad7599f4"
    assert [usage.sense for usage in analysis["ocean"].usages if usage.id == discarded_id] == [None]


def test_analysis_loads_with_corrections_and_same_counts(saved_directory, tmp_path):
    analysis = Analysis.load(saved_directory)
    analysis.save(tmp_path / "resaved")
    assert read_sense_counts(tmp_path / "resaved") == read_sense_counts(saved_directory)
    assert len({step.action for steps in analysis.corrections.steps.values() for step in steps}) == 5


def test_profile_loads_with_vectors_and_durel_mapping(saved_directory):
    profile = load_profile(saved_directory / "profile.json")
    assert profile.evidence[0].mean.shape == profile.evidence[0].scale.shape == (576,)
    low, high = profile.compute_relatedness([0.0, 1.0])
    assert 1 <= low < 2.5 < high <= 4


@pytest.mark.parametrize("name", ["analysis.json", "corrections.json", "profile.json"])
def test_newer_format_is_rejected(saved_directory, name):
    document = json.loads((saved_directory / name).read_bytes()) | {"format_version": 1000, "novelty": []}
    (saved_directory / name).write_text(json.dumps(document))
    with pytest.raises(InputError, match=rf"{name} .*newer"):
        Analysis.load(saved_directory)
        load_profile(saved_directory / "profile.json")
