"""Answer files for SemEval-2020 Task 1."""

from pathlib import Path

from lscd_gen.report.text import flatten_whitespace
from lscd_gen.schemas.findings import Findings

_LANGUAGE_NAMES = {"en": "english", "de": "german", "la": "latin", "sv": "swedish"}


class SemevalExporter:
    """Writes the task's standard measures: the k/n rule for subtask 1 and the JSD for subtask 2."""

    output_name = "answer"

    def build_files(self, findings: Findings, directory: Path) -> dict[str, str]:
        """Return both answer files for ``findings``. ``directory`` is not read.

        The task requires a value for every word, so a word that is absent from a period gets 0.
        """
        language = _LANGUAGE_NAMES.get(findings.signature.language, findings.signature.language)
        changes = [(flatten_whitespace(entry.word), entry.changes[0]) for entry in findings.entries]
        binary_lines = [f"{word}\t{change.binary or 0}\n" for word, change in changes]
        graded_lines = [f"{word}\t{change.jsd or 0.0}\n" for word, change in changes]
        return {
            f"{self.output_name}/task1/{language}.txt": "".join(binary_lines),
            f"{self.output_name}/task2/{language}.txt": "".join(graded_lines),
        }
