"""The commands for chosen words: ``demo``, ``analyse`` and ``usages``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, echo

import lscd_gen
from lscd_gen.cli.option_groups import Cache, with_layout, with_model
from lscd_gen.cli.options import DEFAULT_OUT, Inputs, Judge, Language, Out, Periods, Sample, Seed, Words
from lscd_gen.cli.output import save_and_summarise

if TYPE_CHECKING:
    from lscd_gen import Annotator, Layout

_MAX_PRINTED_FORMS = 10


@with_model
def run_demo(model: Annotator, out: Out = Path("lscd-gen-demo")) -> None:
    """Analyse six words of the US State of the Union addresses."""
    from lscd_gen.storage.atomic_write import check_writable

    check_writable(out)
    save_and_summarise(lscd_gen.demo(model=model), out)


@with_layout
@with_model
def run_analyse(
    model: Annotator,
    layout: Layout,
    inputs: Inputs,
    words: Words = None,
    periods: Periods = None,
    out: Out = DEFAULT_OUT,
    language: Language = None,
    sample: Sample = None,
    seed: Seed = 0,
    judge: Judge = "vectors",
    dictionary: Annotated[
        Path | None,
        Option(metavar="FILE", help="Your dictionary, to match usages to: a table, TEI Lex-0 or DMLex."),
    ] = None,
    antedate: Annotated[
        bool, Option("--antedate", help="Search beyond the sample for each sense's first and last uses.")
    ] = False,
    within: Annotated[
        str, Option(metavar="COLUMN", help="Test change within each value of a column, such as genre.")
    ] = "",
) -> None:
    """Find the senses of some words, and how they changed."""
    from lscd_gen.storage.atomic_write import check_writable

    check_writable(out, inputs=filter(None, [*inputs, dictionary]))
    analysis = lscd_gen.analyse(
        inputs,
        words,
        periods,
        language=language,
        sample=sample,
        seed=seed,
        model=model,
        layout=layout,
        judge=judge,
        dictionary=dictionary,
        antedate=antedate,
        within=within,
    )
    save_and_summarise(analysis, out)


@with_layout
def run_usages(
    layout: Layout,
    inputs: Inputs,
    words: Words = None,
    periods: Periods = None,
    out: Out = DEFAULT_OUT,
    language: Language = None,
    sample: Sample = None,
    seed: Seed = 0,
    cache: Cache = None,
) -> None:
    """Only find and sample the words' usages. Needs no model."""
    from lscd_gen.export.tables import write_usages
    from lscd_gen.storage.atomic_write import check_writable
    from lscd_gen.storage.output_files import USAGES_FILE

    check_writable(out, [USAGES_FILE], inputs)
    concordance = lscd_gen.usages(
        inputs, words, periods, language=language, sample=sample, seed=seed, layout=layout, cache=cache
    )
    path = write_usages(concordance.usages, out)
    echo(concordance.account)
    for word, counts in concordance.occurrences.items():
        name_count = sum(concordance.name_counts.get(word, {}).values())
        suffix = f" (and {name_count:,} in names)" if name_count else ""
        echo(f"{word}: " + ", ".join(f"{count:,} in {period}" for period, count in counts.items()) + suffix)
        for period, forms in concordance.forms.get(word, {}).items():
            if forms:
                echo(f"  Forms in {period}: {_format_forms(forms)}")
        if near_misses := concordance.near_misses.get(word):
            echo(f"  Similar forms left out: {_format_forms(near_misses)}")
    echo(f"{len(concordance.usages):,} usages are in {path}")


def _format_forms(counts: dict[str, int]) -> str:
    listed_forms = ", ".join(
        f"{form} ({count:,})" for form, count in list(counts.items())[:_MAX_PRINTED_FORMS]
    )
    return listed_forms + (", …" if len(counts) > _MAX_PRINTED_FORMS else "")
