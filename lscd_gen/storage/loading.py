"""Loading and validating ``analysis.json`` and ``corrections.json``."""

from pathlib import Path

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from lscd_gen.errors import InputError
from lscd_gen.schemas.correction import CORRECTIONS_FORMAT, Corrections, Revision
from lscd_gen.schemas.findings import FORMAT_VERSION, Entry, Findings
from lscd_gen.schemas.text import Period
from lscd_gen.storage.migration import migrate_revision

ANALYSIS_FILE = "analysis.json"
CORRECTIONS_FILE = "corrections.json"


class DamagedFileError(InputError):
    """A saved file is readable, but is not valid JSON or does not match its schema."""


class _StoredEntry(BaseModel):
    revision: Revision | None = None


class _StoredLog(BaseModel):
    """The fields of ``analysis.json`` that hold corrections. Other fields are not validated."""

    corrections: list[Revision] | None = None
    entries: list[_StoredEntry] = []
    set_aside: list[Revision] = []


def read_findings(directory: Path) -> Findings:
    """Load a saved analysis.

    Args:
        directory: The directory that contains ``analysis.json``.

    Returns:
        The validated findings, in the current format.

    Raises:
        InputError: If the file is missing, invalid, inconsistent or in a newer format.
    """
    path, advice = directory / ANALYSIS_FILE, "Run the analysis again."
    document = _read_json(path, "Pass the directory that an analysis was saved to.", advice)
    _require_supported_version(path, document, FORMAT_VERSION)
    try:
        findings = Findings.model_validate(document)
    except ValidationError as error:
        raise InputError(f"{path} is damaged {describe_validation_error(error)}.", advice) from error
    for entry in findings.entries:
        if not _is_consistent_entry(entry, findings.periods):
            raise InputError(f"{path} is damaged: the statistics of {entry.word!r} are inconsistent.", advice)
    return findings.model_copy(
        update={"format_version": FORMAT_VERSION, "corrections": _extract_log(document)}
    )


def read_analysis_log(directory: Path) -> list[Revision]:
    """Load only the corrections in a saved analysis.

    Args:
        directory: The output directory.

    Returns:
        The log in the current format. It is empty if ``analysis.json`` is missing or damaged.

    Raises:
        InputError: If the file is unreadable or in a newer format.
    """
    path = directory / ANALYSIS_FILE
    if not path.is_file():
        return []
    try:
        document = _read_json(path, "Grant read permission.", "")
        _require_supported_version(path, document, FORMAT_VERSION)
        return _extract_log(document)
    except DamagedFileError, ValidationError:
        return []


def read_corrections(path: Path) -> Corrections:
    """Load a corrections file.

    Args:
        path: A file that the report or ``Analysis.save`` wrote.

    Returns:
        The validated corrections, in the current format.

    Raises:
        DamagedFileError: If the file is invalid.
        InputError: If the file is missing or in a newer format.
    """
    advice = "Save the corrections from the report again."
    document = _read_json(path, "Pass the file that the report saved.", advice)
    _require_supported_version(path, document, CORRECTIONS_FORMAT)
    try:
        corrections = Corrections.model_validate(document)
    except ValidationError as error:
        raise DamagedFileError(
            f"{path} is damaged, or is not a corrections file, {describe_validation_error(error)}.", advice
        ) from error
    return Corrections(words=[migrate_revision(revision) for revision in corrections.words])


def describe_validation_error(error: ValidationError) -> str:
    """Return the first failure in ``error`` as "at FIELD: MESSAGE"."""
    failure = error.errors()[0]
    return f"at {'.'.join(map(str, failure['loc'])) or 'the top level'}: {failure['msg']}"


def _extract_log(document: object) -> list[Revision]:
    stored = _StoredLog.model_validate(document)
    revisions = stored.corrections
    if revisions is None:
        # Format 1 has no log apart from these fields.
        revisions = [*(entry.revision for entry in stored.entries if entry.revision), *stored.set_aside]
    return [migrate_revision(revision) for revision in revisions]


def _is_consistent_entry(entry: Entry, periods: list[Period]) -> bool:
    """Check the references between an entry's records, which per-record validation cannot check."""
    if not entry.changes:
        return False
    history, uncorrected = entry.history, entry.uncorrected
    sense_ids = {usage.sense for usage in entry.usages} - {None}
    period_counts = {
        len(periods) or 1,
        len(history.snapshots),
        *(len(trajectory.shares) for trajectory in history.trajectories),
    }
    return (
        len(period_counts) == 1
        and {trajectory.sense for trajectory in history.trajectories} == sense_ids
        and {event.sense for event in entry.changes[0].events if event.before} <= sense_ids
        and bool(sense_ids or entry.changes[0].verdict == "too_few")
        and not (history.stages and any(None in (period.start, period.end) for period in periods))
        and (
            not uncorrected
            or (len(uncorrected.usages) == len(entry.usages) and _is_consistent_entry(uncorrected, periods))
        )
    )


def _require_supported_version(path: Path, document: object, max_version: int) -> None:
    version = document.get("format_version") if isinstance(document, dict) else None
    if isinstance(version, int) and version > max_version:
        raise InputError(
            f"{path} was saved by a newer lscd-gen, in format {version}; this version reads up to format "
            f"{max_version}.",
            "Upgrade lscd-gen.",
        )


def _read_json(path: Path, unreadable_advice: str, invalid_advice: str) -> object:
    try:
        return from_json(path.read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.", unreadable_advice) from error
    except ValueError as error:
        raise DamagedFileError(f"{path} is damaged: {error}.", invalid_advice) from error
