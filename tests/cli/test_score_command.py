import pytest
from typer.testing import CliRunner

from lscd_gen.cli import app
from tests.support.planted_change import PERIODS, build_documents


@pytest.fixture
def run_command(tmp_path):
    (tmp_path / "texts").mkdir()
    for document in build_documents():
        (tmp_path / "texts" / f"{document.year}.txt").write_text(document.text)
    arguments = ["score", str(tmp_path / "texts"), "--periods", PERIODS, "--language", "en"]
    return lambda *options: CliRunner().invoke(app, [*arguments, "--out", str(tmp_path / "out"), *options])


def test_score_prints_ranking_and_writes_table(run_command, tmp_path):
    result = run_command("--method", "ppmi,frequency")
    assert result.exit_code == 0, result.output
    assert "ppmi, 1800-1899 to 1900-1999:\n  crane: " in result.output
    assert "frequency, 1800-1899 to 1900-1999:\n  laser: " in result.output
    header, first_line, *_ = (tmp_path / "out" / "scores.csv").read_text("utf-8-sig").splitlines()
    assert header == "word,before,after,method,score,shuffled_score,gained,lost,detail"
    assert first_line.startswith("crane,1800-1899,1900-1999,ppmi,1.0,")


def test_unknown_method_names_option_and_writes_nothing(run_command, tmp_path):
    result = run_command("--method", "lsa")
    assert result.exit_code == 1 and "--method has the unknown name 'lsa'" in result.output
    assert not (tmp_path / "out").exists()
