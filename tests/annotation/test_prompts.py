import pytest

from lscd_gen.annotation.prompts import Prompt
from lscd_gen.calibration.profile_store import get_shipped_profile_path, load_profile
from lscd_gen.errors import InputError


def test_template_syntax_in_values_is_not_evaluated():
    assert "{{ 7 * 7 }}{% raw %}" in Prompt("reading", "en").render_block(
        "body", text="{{ 7 * 7 }}{% raw %}", word="w"
    )


def test_directory_overrides_template_and_changes_digest(tmp_path):
    assert Prompt("reading", "en", tmp_path).digest == Prompt("reading", "en").digest
    (tmp_path / "reading.jinja").write_text("{% block prefix %}Mine{% endblock %}")
    assert Prompt("reading", "en", tmp_path).render_block("prefix") == "Mine"
    assert Prompt("reading", "en", tmp_path).digest != Prompt("reading", "en").digest


@pytest.mark.parametrize("template", ["{% block", "no blocks", "{% block body %}{{ typo }}{% endblock %}"])
def test_invalid_template_error_names_the_file(template, tmp_path):
    (tmp_path / "reading.jinja").write_text(template)
    with pytest.raises(InputError, match=r"reading\.jinja"):
        Prompt("reading", "en", tmp_path).render_block("body", text="t", word="w")


def test_bundled_prompt_matches_shipped_profile(small_model):
    assert Prompt("reading", "en").digest == load_profile(get_shipped_profile_path(small_model, "en")).prompt
