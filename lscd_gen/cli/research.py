"""The commands of a DURel workflow: ``annotate``, ``cluster``, ``evaluate`` and ``calibrate``."""

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, echo

import lscd_gen
from lscd_gen.cli.option_groups import with_layout, with_model, with_uncalibrated_model
from lscd_gen.cli.options import DEFAULT_OUT, Judge, Language, Out, Periods, Seed
from lscd_gen.cli.output import print_notes, save_and_summarise

if TYPE_CHECKING:
    from lscd_gen import Annotator, Layout

_MAX_PRINTED_REASONS = 5
_PROFILE_FILE = "profile.json"


@with_model
@with_layout
def run_annotate(
    model: Annotator,
    layout: Layout,
    inputs: Annotated[
        list[Path],
        Argument(metavar="INPUT", help="DWUG or DURel data, WiC, MCL-WiC, or tables of two contexts."),
    ],
    out: Out = DEFAULT_OUT,
    judge: Judge = "vectors",
    describe: Annotated[bool, Option(help="Write a definition and substitutes for each usage.")] = True,
    language: Language = None,
) -> None:
    """Judge pairs of usages, and define and substitute each usage."""
    from lscd_gen.api.annotate import ANNOTATION_FILES
    from lscd_gen.storage.atomic_write import check_writable

    check_writable(out, ANNOTATION_FILES, inputs)
    annotations = lscd_gen.annotate(
        inputs, judge=judge, describe=describe, language=language, model=model, layout=layout
    )
    path, reasons = annotations.save(out), annotations.pairs.reasons
    pair_count, usage_count = len(annotations), len(annotations.usages)
    echo(f"Judged {pair_count - len(reasons):,} of {pair_count:,} pairs, from {usage_count:,} usages.")
    if reasons:
        echo(f"{len(reasons):,} can't be judged. They have the judgment 0, and a comment such as:")
        for reason in islice(dict.fromkeys(reasons.values()), _MAX_PRINTED_REASONS):
            echo(f"  {reason}")
    print_notes(annotations.notes)
    echo(f"Judgments: {path.resolve()}")


@with_layout
def run_cluster(
    layout: Layout,
    dwug: Annotated[Path, Argument(help="A DWUG directory, or the directory that `annotate` wrote.")],
    judgments: Annotated[
        Path | None, Option(metavar="FILE", help="Judgments to use in place of the directory's own.")
    ] = None,
    periods: Periods = None,
    out: Out = DEFAULT_OUT,
    language: Language = None,
    seed: Seed = 0,
) -> None:
    """Find senses and change from existing judgments. Needs no model."""
    from lscd_gen.storage.atomic_write import check_writable

    check_writable(out, inputs=[dwug])
    save_and_summarise(
        lscd_gen.cluster(dwug, judgments, periods, language=language, seed=seed, layout=layout), out
    )


@with_model
@with_layout
def run_evaluate(
    model: Annotator,
    layout: Layout,
    benchmark: Annotated[
        Path, Argument(help="DWUG, SemEval-2020, WiC, MCL-WiC, lexsub, WSsim, WiC-TSV or AXOLOTL-24 data.")
    ],
    out: Annotated[Path | None, Option(metavar="DIR", help="Also write the scores and each word's.")] = None,
    language: Language = None,
    seed: Seed = 0,
) -> None:
    """Score a model against a benchmark's gold."""
    from lscd_gen.api.evaluate import EVALUATION_COLUMNS, EVALUATION_FILES
    from lscd_gen.export.change_scores import check_scores_writable
    from lscd_gen.storage.atomic_write import check_writable

    if out:
        check_writable(out, EVALUATION_FILES)
        check_scores_writable(out, columns=EVALUATION_COLUMNS)
    evaluation = lscd_gen.evaluate(benchmark, language=language, seed=seed, model=model, layout=layout)
    echo(evaluation)
    if out:
        evaluation.save(out)


@with_uncalibrated_model
@with_layout
def run_calibrate(
    model: Annotator,
    layout: Layout,
    benchmark: Annotated[
        Path | None,
        Argument(help="A DWUG directory with people's judgments.", show_default="the bundled set"),
    ] = None,
    out: Out = DEFAULT_OUT,
    language: Language = None,
) -> None:
    """Fit a profile for a model, to give to other commands with --profile."""
    from lscd_gen.storage.atomic_write import check_writable

    check_writable(out, [_PROFILE_FILE])
    profile = lscd_gen.calibrate(
        benchmark, language=language, model=model, out=out / _PROFILE_FILE, layout=layout
    )
    if profile.check is None:
        echo(f"Unchecked: there is no calibration set for '{profile.language}', so the English one was used.")
    else:
        echo(f"{profile.model} scores {profile.check:.2f} in '{profile.language}', where .50 is chance.")
    echo(f"Use it with: --profile {(out / _PROFILE_FILE).resolve()}")
