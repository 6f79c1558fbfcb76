"""What every command writes to standard error: log messages, and errors in terms of its own options."""

import logging
import shlex
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Annotated

from typer import Exit, Option, echo

from lscd_gen.cli.option_groups import Command, get_parameters, replace_parameters
from lscd_gen.errors import Argument, LscdError

_OPTION_NAMES = {"columns": "column"}
"""The Python arguments whose option has another name."""


def with_diagnostics(command: Command) -> Command:
    """Return ``command`` with a ``--verbose`` option, and exiting with status 1 on an ``LscdError``."""
    parameters = get_parameters(command)

    def run_command(verbose: bool, **arguments: object) -> None:
        try:
            with _log_to_stderr(verbose):
                command(**arguments)
        except LscdError as error:
            echo(f"Error: {error.format_message(partial(format_option, option_names=parameters))}", err=True)
            raise Exit(1) from None

    return replace_parameters(command, run_command, parameters | get_parameters(_log_to_stderr))


def format_option(argument: Argument, option_names: Collection[str]) -> str | None:
    """Return ``argument`` as it is typed on the command line, or None if it is not in ``option_names``."""
    name = _OPTION_NAMES.get(argument.name, argument.name)
    if name not in option_names:
        return None
    name = name.replace("_", "-")
    match argument.value:
        case None | True:
            return f"--{name}"
        case False:
            return f"--no-{name}"
        case Mapping() as mapping:
            return " ".join(f"--{name} {shlex.quote(f'{key}={value}')}" for key, value in mapping.items())
        case list() | tuple() as values:
            return f"--{name} {shlex.quote(','.join(map(str, values)))}"
        case value:
            return f"--{name} {shlex.quote(str(value))}"


@contextmanager
def _log_to_stderr(
    verbose: Annotated[
        bool, Option("--verbose", "-v", help="Log the chosen model, revision and precision, and cache hits.")
    ] = False,
) -> Iterator[None]:
    logger, handler = logging.getLogger("lscd_gen"), logging.StreamHandler()
    previous_level = logger.level
    handler.setFormatter(logging.Formatter("%(name)s: %(message)s"))
    logger.addHandler(handler)
    logger.setLevel(logging.INFO if verbose else logging.WARNING)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(previous_level)
