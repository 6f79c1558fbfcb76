"""The ``score`` command."""

from itertools import groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, echo

import lscd_gen
from lscd_gen.cli.option_groups import with_layout, with_model
from lscd_gen.cli.options import DEFAULT_OUT, Inputs, Language, Out, Periods, Sample, Seed, Words
from lscd_gen.cli.output import print_notes

if TYPE_CHECKING:
    from lscd_gen import Annotator, Layout

_PRINTED_WORD_COUNT = 10
Method = Annotated[
    str,
    Option(
        metavar="A,B",
        help="With a model: jsd, apd, prt, ap-jsd, widid, ensemble, substitutes, definitions. "
        "Without: topics, grammar, ppmi, svd, sgns, neighbours, graph, frequency.",
    ),
]


@with_layout
@with_model
def run_score(
    model: Annotator,
    layout: Layout,
    inputs: Inputs,
    method: Method,
    words: Words = None,
    periods: Periods = None,
    out: Out = DEFAULT_OUT,
    language: Language = None,
    sample: Sample = None,
    seed: Seed = 0,
    vectors: Annotated[
        Path | None, Option(metavar="FILE", help="Also write each usage's sense vector to this Parquet file.")
    ] = None,
) -> None:
    """Rank given words, or the whole vocabulary, by the field's measures of change."""
    from lscd_gen.export.change_scores import check_scores_writable

    check_scores_writable(out, inputs)
    scores = lscd_gen.score(
        inputs,
        words,
        periods,
        method=method,
        language=language,
        sample=sample,
        seed=seed,
        model=model,
        layout=layout,
        vectors=vectors,
    )
    path = scores.save(out)
    if scores.account:
        echo(scores.account)
    print_notes(scores.notes)
    overall_pair = scores.periods[0].label, scores.periods[-1].label
    overall_rows = (row for row in scores.rows if (row.before, row.after) == overall_pair)
    for name, rows in groupby(overall_rows, lambda row: row.method):
        echo(f"{name}, {' to '.join(overall_pair)}:")
        for row in islice(rows, _PRINTED_WORD_COUNT):
            control = "" if row.shuffled_score is None else f" (shuffled {row.shuffled_score:.3f})"
            result = "no score." if row.score is None else f"{row.score:.3f}{control}"
            echo(f"  {row.word}: {result} {row.detail}".rstrip())
    echo(f"Scores and evidence: {path.resolve()}")
