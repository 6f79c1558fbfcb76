import logging
import pickle

import pytest
from typer import Typer
from typer.testing import CliRunner

from lscd_gen.cli.diagnostics import format_option, with_diagnostics
from lscd_gen.errors import Argument, InputError


def build_error():
    cause = InputError(t"{Argument('sample')} is {0.5:.0%}.", t"Pass {Argument('columns', {'text': 'A B'})}.")
    return InputError(t"In {'{x}'!r}: {cause}", t"Pass {Argument('date_format', 'unix')}.", "Or omit it.")


def invoke_command(command, *arguments):
    app = Typer()
    app.command()(with_diagnostics(command))
    return CliRunner().invoke(app, arguments)


def test_error_names_python_arguments_and_survives_pickling():
    expected = (
        "In '{x}': `sample` is 50%. Pass `columns={'text': 'A B'}`. Pass `date_format='unix'`. Or omit it."
    )
    assert str(build_error()) == str(pickle.loads(pickle.dumps(build_error()))) == expected


def test_cli_names_its_options_and_omits_advice_about_others():
    def run_command(sample: int = 1, date_format: str = ""):
        raise build_error()

    result = invoke_command(run_command)
    assert result.exit_code == 1
    assert result.stderr == "Error: In '{x}': --sample is 50%. Pass --date-format unix. Or omit it.\n"


@pytest.mark.parametrize(
    ("argument", "expected"),
    [
        (Argument("columns", {"text": "A B"}), "--column 'text=A B'"),
        (Argument("periods", ["1790-1900", "1950-2026"]), "--periods 1790-1900,1950-2026"),
        (Argument("describe", False), "--no-describe"),
        (Argument("describe", True), "--describe"),
        (Argument("clusterer"), None),
    ],
)
def test_format_option(argument, expected):
    assert format_option(argument, {"column", "periods", "describe"}) == expected


@pytest.mark.parametrize(("arguments", "expected"), [((), ""), (("--verbose",), "lscd_gen.test: chosen\n")])
def test_verbose_shows_log_messages(arguments, expected):
    def run_command():
        logging.getLogger("lscd_gen.test").info("chosen")

    assert invoke_command(run_command, *arguments).stderr == expected
