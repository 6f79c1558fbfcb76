"""The commands that start from a saved analysis: ``report``, ``export`` and ``compare``."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

import lscd_gen
from lscd_gen.cli.option_groups import Cache
from lscd_gen.cli.options import AnalysisDirectory, OptionalOut
from lscd_gen.cli.output import save_and_summarise

Word = Annotated[str, Argument(metavar="WORD", help="An analysed word.")]


def run_report(
    directory: AnalysisDirectory,
    corrections: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Corrections saved from the report.", show_default="DIR/corrections.json"
        ),
    ] = None,
    out: OptionalOut = None,
) -> None:
    """Render a saved analysis again, with your corrections. Needs no model."""
    save_and_summarise(lscd_gen.Analysis.load(directory, corrections), out or directory, corrections)


def run_export(
    directory: AnalysisDirectory,
    format: Annotated[
        str,
        Option(
            metavar="NAME", help="xlsx, tei, dmlex, dwug, semeval or axolotl; svg, pdf or png for figures."
        ),
    ],
    out: OptionalOut = None,
) -> None:
    """Write a saved analysis, with its corrections, in another tool's format. Needs no model."""
    echo(f"Export: {lscd_gen.Analysis.load(directory).export(out or directory, format)}")


def run_compare(
    directory: AnalysisDirectory,
    first: Word,
    second: Word,
    other: Annotated[
        Path | None, Option(metavar="DIR", help="The analysis of another corpus, which has the second word.")
    ] = None,
    out: OptionalOut = None,
    cache: Cache = None,
) -> None:
    """Show whether two analysed words drifted apart or together."""
    pair = lscd_gen.compare(directory, first, second, other, cache=cache)
    echo(f"{pair}\nReport: {pair.save(out or directory)}")
