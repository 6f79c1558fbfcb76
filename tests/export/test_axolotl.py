import csv

import pytest

from lscd_gen.corpus import collect_usages
from lscd_gen.errors import InputError
from lscd_gen.schemas.findings import Entry
from lscd_gen.schemas.sense import AnnotatedUsage, Sense
from tests.support.analyses import build_analysis

TASK_ROWS = [
    ["usage_id", "word", "orth", "sense_id", "gloss", "example", "indices_target_token", "date", "period"],
    ["u0", "mill", "mil", "mill_A", "a grinder", "The mill turns.", "4:8", "1800", "old"],
    ["u1", "mill", "mil", "mill_B", "a fight", "", "", "1800", "old"],
    ["u2", "ford", "ford", "ford_A", "a crossing", "", "", "1800", "old"],
    ["u3", "mill", "mill", "gold_1", "gold", '- A "mill"  grinds.', "5:9", "1900", "new"],
    ["u4", "mill", "mill", "gold_2", "gold", "=A steel mill.", "9:13", "1900", "new"],
    ["u5", "mill", "mill", "gold_2", "gold", "=A steel mill.", "9:13", "1900", "new"],
    ["u6", "ford", "ford", "gold_3", "gold", "", "", "1900", "new"],
]


@pytest.fixture
def task_file(tmp_path):
    path = tmp_path / "task.tsv"
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter="\t").writerows(TASK_ROWS)
    return path


@pytest.fixture
def analysis(task_file):
    concordance = collect_usages(task_file, language="en")
    usages = [
        AnnotatedUsage(**usage.model_dump(), sense=2 if "steel" in usage.context else 1)
        for usage in concordance.usages
    ]
    senses = [Sense(id=1, definition="a machine"), Sense(id=2, definition="a factory")]
    return build_analysis(Entry(word="mill", usages=usages, senses=senses), periods=concordance.periods)


def export_rows(analysis, directory):
    with analysis.export(directory, "axolotl").open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter="\t"))


def test_answer_repeats_every_task_row_with_predicted_senses(analysis, tmp_path):
    rows = export_rows(analysis, tmp_path / "out")
    assert rows[:4] == TASK_ROWS[:4]
    assert [row[:3] + row[5:] for row in rows] == [row[:3] + row[5:] for row in TASK_ROWS]
    assert [row[3:5] for row in rows[4:]] == [
        ["mill_A", "a grinder"],
        ["mill_2", "a factory"],
        ["mill_2", "a factory"],
        ["ford_none", ""],
    ]


def test_moved_task_file_is_requested_and_found_in_output_directory(analysis, task_file, tmp_path):
    (tmp_path / "out").mkdir()
    task_file.rename(tmp_path / "out/task.tsv")
    with pytest.raises(InputError, match=r"task\.tsv, which is missing"):
        export_rows(analysis, tmp_path / "other")
    assert len(export_rows(analysis, tmp_path / "out")) == len(TASK_ROWS)
