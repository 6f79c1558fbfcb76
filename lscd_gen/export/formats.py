"""The table of export formats.

Import this module only to export. It imports ``lxml.builder``, on which vLLM's CPU build fails when it
inspects the imported modules.
"""

from collections.abc import Mapping
from pathlib import Path

from lscd_gen.errors import Argument, InputError
from lscd_gen.export.axolotl import AxolotlExporter
from lscd_gen.export.dmlex import serialise_dmlex
from lscd_gen.export.dwug import DwugExporter
from lscd_gen.export.figures import FigureExporter
from lscd_gen.export.protocol import Exporter, SingleFileExporter
from lscd_gen.export.semeval import SemevalExporter
from lscd_gen.export.tei import serialise_tei
from lscd_gen.export.xlsx import serialise_xlsx
from lscd_gen.schemas.findings import Findings

EXPORTERS: dict[str, Exporter] = {
    "xlsx": SingleFileExporter("analysis.xlsx", serialise_xlsx),
    "tei": SingleFileExporter("entries.tei.xml", serialise_tei),
    "dmlex": SingleFileExporter("entries.dmlex.json", serialise_dmlex),
    "axolotl": AxolotlExporter(),
    "dwug": DwugExporter(),
    "semeval": SemevalExporter(),
    "svg": FigureExporter("svg"),
    "pdf": FigureExporter("pdf"),
    "png": FigureExporter("png"),
}


def build_export_files(
    findings: Findings, format: str, directory: Path
) -> tuple[str, Mapping[str, str | bytes]]:
    """Serialise an analysis in an export format.

    Args:
        findings: The analysis.
        format: A key of ``EXPORTERS``.
        directory: The output directory. Nothing is written to it.

    Returns:
        The name of the export's file or directory, and the contents of each file by relative path.

    Raises:
        InputError: If ``format`` is unknown, the analysis exceeds its limits, or ``directory`` has
            conflicting files.
    """
    if format not in EXPORTERS:
        raise InputError(t"{Argument('format')} must be one of {', '.join(EXPORTERS)}, not {format!r}.")
    exporter = EXPORTERS[format]
    return exporter.output_name, exporter.build_files(findings, directory)
