"""The commands that search the whole vocabulary: ``discover`` and ``words-for``."""

from typing import TYPE_CHECKING, Annotated

from typer import Option, echo

import lscd_gen
from lscd_gen.cli.option_groups import with_layout, with_model
from lscd_gen.cli.options import DEFAULT_OUT, Inputs, Language, Out, Periods, Seed, Words
from lscd_gen.cli.output import print_notes, save_and_summarise

if TYPE_CHECKING:
    from lscd_gen import Annotator, Layout

Sample = Annotated[int, Option(metavar="N", min=1, help="Usages that the model reads, per word and period.")]


@with_layout
@with_model
def run_discover(
    model: Annotator,
    layout: Layout,
    inputs: Inputs,
    periods: Periods = None,
    out: Out = DEFAULT_OUT,
    candidates: Annotated[
        int, Option(metavar="N", min=1, help="How many of the best words the model reads.")
    ] = 50,
    language: Language = None,
    sample: Sample = 25,
    seed: Seed = 0,
) -> None:
    """Find which words changed, over the whole vocabulary."""
    from lscd_gen.storage.atomic_write import check_writable

    check_writable(out, inputs=inputs)
    analysis = lscd_gen.discover(
        inputs,
        periods,
        candidates=candidates,
        language=language,
        sample=sample,
        seed=seed,
        model=model,
        layout=layout,
    )
    if vocabulary := analysis.findings.vocabulary:
        echo(f"Screened {vocabulary.screened:,} words, and read the best {len(analysis)}.")
        for status in ("new", "vanished", "rising", "falling"):
            words = ", ".join(count.word for count in getattr(vocabulary, status)[:15])
            echo(f"{status.title()} words: {words or 'none'}")
    save_and_summarise(analysis, out)


@with_layout
@with_model
def run_words_for(
    model: Annotator,
    layout: Layout,
    inputs: Inputs,
    meaning: Annotated[str, Option(metavar="TEXT", help="A definition, in the language of the corpus.")],
    periods: Periods = None,
    out: Out = DEFAULT_OUT,
    words: Words = None,
    language: Language = None,
    sample: Sample = 15,
    seed: Seed = 0,
) -> None:
    """Find the words that expressed a meaning in each period."""
    from lscd_gen.export.expressions import EXPRESSIONS_FILE, write_expressions
    from lscd_gen.storage.atomic_write import check_writable

    check_writable(out, [EXPRESSIONS_FILE], inputs)
    result = lscd_gen.words_for(
        meaning,
        inputs,
        periods,
        words=words,
        language=language,
        sample=sample,
        seed=seed,
        model=model,
        layout=layout,
    )
    path = write_expressions(result, out)
    echo(result.account)
    print_notes(result.notes)
    echo(f"Read: {', '.join(result.candidates)}")
    for period in result.periods:
        summaries = [
            f"{expression.word} ({expression.per_million:g} per million; "
            f"{len(expression.usages)} of {expression.sampled} usages)"
            for expression in result.expressions
            if expression.period == period.label
        ]
        echo(f"{period.label}: {', '.join(summaries) or 'none of them'}")
    echo(f"Quotations: {path}")
