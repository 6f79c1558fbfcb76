"""The ``serve`` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

import lscd_gen
from lscd_gen.cli.option_groups import with_model
from lscd_gen.cli.options import DEFAULT_OUT

if TYPE_CHECKING:
    from lscd_gen import Annotator

_MODEL_OPTIONS = ("model", "engine", "ray", "profile", "prompts", "cache")


@with_model
def run_serve(
    context: Context,
    model: Annotator,
    directory: Annotated[
        Path, Argument(metavar="DIR", help="A saved analysis, or the directory for a new one.")
    ] = DEFAULT_OUT,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="The port on 127.0.0.1.", show_default="a free one")
    ] = 0,
) -> None:
    """Explore, extend and correct an analysis in the browser."""
    # Without model options, words are added with the model that the analysis names.
    has_model_option = any(context.params[name] for name in _MODEL_OPTIONS)
    lscd_gen.serve(directory, model=model if has_model_option else None, browser=not no_browser, port=port)
