"""The interface that every export format implements."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from lscd_gen.schemas.findings import Findings


class Exporter(Protocol):
    """Converts an analysis to the files of one format."""

    @property
    def output_name(self) -> str:
        """The file or directory that the export creates in the output directory."""

    def build_files(self, findings: Findings, directory: Path) -> Mapping[str, str | bytes]:
        """Serialise an analysis without writing it.

        Args:
            findings: The analysis.
            directory: The output directory, to check for conflicting files.

        Returns:
            The contents of each file, by path relative to ``directory``.
        """


@dataclass(frozen=True)
class SingleFileExporter:
    """An ``Exporter`` for a format that is one file.

    Attributes:
        output_name: The file name.
        serialise_findings: Returns the file's contents.
    """

    output_name: str
    serialise_findings: Callable[[Findings], str | bytes]

    def build_files(self, findings: Findings, directory: Path) -> Mapping[str, str | bytes]:
        """Return the serialised ``findings`` under ``output_name``. ``directory`` is not read."""
        return {self.output_name: self.serialise_findings(findings)}
