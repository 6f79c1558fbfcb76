"""Validating correction logs against an analysis's findings, and applying their union."""

from collections.abc import Mapping
from pathlib import Path

from lscd_gen.corrections.entries import build_corrected_entry
from lscd_gen.corrections.log import find_active_revisions, group_revisions, merge_logs
from lscd_gen.corrections.replay import replay_log
from lscd_gen.corrections.snapshots import validate_same_analysis
from lscd_gen.errors import InputError
from lscd_gen.schemas.correction import Revision
from lscd_gen.schemas.findings import Findings


def validate_shared_word(findings: Findings, revisions: list[Revision], source: str | Path) -> None:
    """Raise InputError if ``revisions``, read from ``source``, correct no word of ``findings``."""
    words = {entry.word for entry in findings.entries}
    if revisions and not any(revision.word in words for revision in revisions):
        raise InputError(
            f"The corrections in {source} belong to another analysis: "
            f"this one has no word {revisions[0].word!r}."
        )


def merge_validated_logs[Source](findings: Findings, logs: Mapping[Source, list[Revision]]) -> list[Revision]:
    """Return the union of the log of ``findings`` and ``logs``, whose keys name their sources in errors.

    Raises:
        InputError: An active step belongs to another analysis.
    """
    entries = {entry.word: entry for entry in findings.entries}
    merged_log = merge_logs(findings.corrections, *logs.values())
    active_steps = {
        (revision.word, step.id) for revision in find_active_revisions(merged_log) for step in revision.steps
    }
    for source, revisions in logs.items():
        for revision in revisions:
            is_active = any((revision.word, step.id) in active_steps for step in revision.steps)
            if is_active and revision.word in entries:
                try:
                    validate_same_analysis(entries[revision.word], revision)
                except InputError as error:
                    raise InputError(
                        t"Cannot apply the corrections in {source}. {error} Nothing was changed.",
                        "Keep each analysis and its corrections in a separate directory.",
                    ) from error
    return merged_log


def apply_log(findings: Findings, log: list[Revision]) -> Findings:
    """Return ``findings`` with the words replayed whose steps in ``log`` differ. Nothing is retested."""
    applied, revisions = group_revisions(findings.corrections), group_revisions(log)
    entries = {entry.word: entry for entry in findings.entries}
    corrected_entries = [
        entry
        if revisions.get(word) == applied.get(word)
        else build_corrected_entry(replay_log(entry, revisions.get(word, [])))
        for word, entry in entries.items()
    ]
    set_aside = {
        revision.word: revision for revision in find_active_revisions(log) if revision.word not in entries
    }
    return findings.model_copy(
        update={
            "entries": corrected_entries,
            "corrections": log,
            "set_aside": list(set_aside.values()),
            "revised": findings.revised or bool(log),
        }
    )
