"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

DEFAULT_OUT = Path("lscd-gen-out")

Inputs = Annotated[
    list[Path], Argument(metavar="INPUT", help="Directories of dated texts, tables, or DWUG directories.")
]
Words = Annotated[str | None, Option(metavar="A,B", help="Words, or @FILE with one on each line.")]
Periods = Annotated[
    str | None, Option(metavar="YEARS", help="Spans such as 1790-1900,1950-2026, or a step such as decade.")
]
Language = Annotated[str | None, Option(metavar="CODE", help="Such as en or de.", show_default="detected")]
Sample = Annotated[
    int | None,
    Option(
        metavar="N", min=1, help="Usages per word and period.", show_default="50; all of a list of usages"
    ),
]
Seed = Annotated[int, Option(metavar="N", min=0, help="Seed of the sample and of the permutation tests.")]
Out = Annotated[Path, Option(metavar="DIR", help="The directory for the results.")]
Judge = Annotated[
    Literal["vectors", "pairs"],
    Option(metavar="HOW", help="`vectors` compares the usages' readings; `pairs` asks a strong model."),
]
AnalysisDirectory = Annotated[
    Path, Argument(metavar="DIR", help="The directory that an analysis was saved to.")
]
OptionalOut = Annotated[
    Path | None, Option(metavar="DIR", help="The directory to write to.", show_default="the analysis's own")
]
