"""The names of output files, and recognition of the files that lscd-gen wrote."""

from itertools import islice
from pathlib import Path

from lscd_gen.storage.loading import ANALYSIS_FILE

REPORT_FILE = "report.html"
USAGES_FILE = "usages.csv"
JUDGMENTS_FILE = "judgments.csv"
ANNOTATOR_PREFIX = "lscd-gen"
"""The prefix of the annotator name in every judgment that lscd-gen writes."""

_TABLE_NAMES = "senses changes events periods trajectories laws vocabulary relatedness agreement"
_TABLE_FILES = [f"{name}.csv" for name in _TABLE_NAMES.split()]
RESULT_FILES = (ANALYSIS_FILE, REPORT_FILE, USAGES_FILE, *_TABLE_FILES)
"""Every file that saving an analysis can write, apart from corrections."""
_ANALYSIS_MARKERS = {REPORT_FILE: b"<title>Senses over time", USAGES_FILE: b",model_sense,"}
"""Text in the first ``_MARKER_SEARCH_BYTES`` of each file that identifies a saved analysis."""
_MARKER_SEARCH_BYTES = 2048


def is_own_output(path: Path) -> bool:
    """Return False if the existing file ``path`` may be a user's data and must not be replaced.

    Users give their own files the same names, such as ``senses.csv`` and ``judgments.csv``.
    """
    if path.name in _TABLE_FILES:
        return _has_saved_analysis(path.parent)
    if path.name == "uses.csv":
        return path.with_name(JUDGMENTS_FILE).exists()
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        if path.name == JUDGMENTS_FILE:
            return all(f"\t{ANNOTATOR_PREFIX}" in line for line in islice(file, 1, None) if line.strip())
        return path.name != USAGES_FILE or file.readline().startswith("id,word,period,date,source,context,")


def _has_saved_analysis(directory: Path) -> bool:
    """Return True if an analysis was saved in ``directory``, even if ``analysis.json`` was deleted."""
    if (directory / ANALYSIS_FILE).exists():
        return True
    for name, marker in _ANALYSIS_MARKERS.items():
        if (directory / name).is_file():
            with (directory / name).open("rb") as file:
                if marker in file.read(_MARKER_SEARCH_BYTES):
                    return True
    return False
