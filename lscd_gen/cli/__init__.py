"""The command line: parse arguments, call the API, print. A command imports the API only when it runs."""

import re
import sys
from typing import Annotated

import typer

from lscd_gen.cli.analyse import run_analyse, run_demo, run_usages
from lscd_gen.cli.diagnostics import with_diagnostics
from lscd_gen.cli.discover import run_discover, run_words_for
from lscd_gen.cli.option_groups import Command
from lscd_gen.cli.research import run_annotate, run_calibrate, run_cluster, run_evaluate
from lscd_gen.cli.saved import run_compare, run_export, run_report
from lscd_gen.cli.score import run_score
from lscd_gen.cli.serve import run_serve
from lscd_gen.version import __version__

_COMMANDS_BY_PANEL: dict[str, list[Command]] = {
    "From dated texts": [run_demo, run_analyse, run_discover, run_score, run_usages, run_words_for],
    "From a saved analysis": [run_serve, run_report, run_export, run_compare],
    "From pairs, judgments and benchmarks": [run_annotate, run_cluster, run_evaluate, run_calibrate],
}
_SIGINT_EXIT_CODE = 130

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for _panel, _commands in _COMMANDS_BY_PANEL.items():
    for _command in _commands:
        _name = _command.__name__.removeprefix("run_").replace("_", "-")
        app.command(_name, rich_help_panel=_panel)(with_diagnostics(_command))
app.command("analyze", hidden=True)(with_diagnostics(run_analyse))


def _print_version(is_requested: bool) -> None:
    if is_requested:
        typer.echo(f"lscd-gen {__version__}")
        raise typer.Exit


@app.callback()
def _parse_global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Find the senses of words in dated text, and how they changed, with a local language model."""


def expand_ray_option(arguments: list[str]) -> list[str]:
    """Return ``arguments`` with a bare ``--ray`` as ``--ray=local``; typer has no optional values."""
    return [
        "--ray=local" if argument == "--ray" and not re.fullmatch(r"local|\S+:\d+", following) else argument
        for argument, following in zip(arguments, [*arguments[1:], ""], strict=False)
    ]


def main() -> None:
    """Run the command in ``sys.argv`` and exit with its status."""
    try:
        app(expand_ray_option(sys.argv[1:]), prog_name="lscd-gen")
    except SystemExit as system_exit:
        if system_exit.code == _SIGINT_EXIT_CODE:
            typer.echo("\nStopped. Model outputs so far are cached: rerun the command to resume.", err=True)
        raise
