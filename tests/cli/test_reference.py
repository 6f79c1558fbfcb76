from pathlib import Path

from lscd_gen.cli.reference import render_reference


def test_cli_reference_is_up_to_date():
    assert (Path(__file__).parents[2] / "docs" / "cli.md").read_text("utf-8") == render_reference()
