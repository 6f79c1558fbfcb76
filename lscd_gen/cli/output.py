"""What the commands print."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from typer import echo

if TYPE_CHECKING:
    from lscd_gen import Analysis


def print_notes(notes: Iterable[str]) -> None:
    """Print each of ``notes`` on its own line."""
    for note in notes:
        echo(f"Note: {note}")


def save_and_summarise(analysis: Analysis, out: Path, corrections: Path | None = None) -> None:
    """Save an analysis, and print the corrections that this adds and each word's finding.

    Args:
        analysis: The analysis to save.
        out: The output directory.
        corrections: The file that the user applied to ``analysis``, if any.
    """
    from lscd_gen.report.wording import format_finding, list_notices
    from lscd_gen.schemas.correction import Corrections
    from lscd_gen.storage.atomic_write import lock_directory
    from lscd_gen.storage.loading import read_analysis_log

    directory = Path(out).expanduser()
    with lock_directory(directory):
        previous = Corrections(words=read_analysis_log(directory))
        analysis = analysis.apply_saved_corrections(directory)
        report = analysis.save(directory)
    findings = analysis.findings
    echo(findings.account)
    print_notes(list_notices(findings))
    if corrections and analysis.corrections.steps == previous.steps:
        echo(f"No corrections added: those in {corrections} were already applied.")
    for line in analysis.describe_corrections(previous.words):
        echo(line)
    for entry in findings.entries:
        echo(f"{entry.word}: {format_finding(entry, findings)}")
    echo(f"Report: {report.resolve()}")
