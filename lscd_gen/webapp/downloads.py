"""The files that the workbench offers for download."""

import io
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from lscd_gen.errors import InputError
from lscd_gen.export.tables import build_tables, format_csv
from lscd_gen.report.page import render_report
from lscd_gen.senses.collocates import find_collocates
from lscd_gen.storage.output_files import REPORT_FILE
from lscd_gen.webapp.judgments import JUDGMENTS_DIRECTORY
from lscd_gen.webapp.workbench import Workbench


def list_download_names(workbench: Workbench) -> list[str]:
    """Return the names that ``build_download`` accepts for ``workbench``."""
    # Imported lazily: vLLM's CPU build inspects every imported module, and fails on lxml.builder.
    from lscd_gen.export.formats import EXPORTERS

    return ["report", "tables", *EXPORTERS, *(["judgments"] if _list_judgment_files(workbench) else [])]


def build_download(workbench: Workbench, name: str) -> tuple[str, bytes]:
    """Serialise the analysis of ``workbench`` as the download ``name``.

    Returns:
        The file name and its contents. Several files are returned as one ZIP archive.

    Raises:
        InputError: ``name`` is unknown, or the analysis cannot be exported in that format.
    """
    from lscd_gen.export.formats import build_export_files

    if name not in (names := list_download_names(workbench)):
        raise InputError(f"There is no download {name!r}.", f"Choose from {', '.join(names)}.")
    findings = workbench.build_complete_findings()
    files: Mapping[str, str | bytes]
    match name:
        case "report":
            return REPORT_FILE, render_report(findings, find_collocates(findings.entries)).encode()
        case "tables":
            files = {f"{stem}.csv": format_csv(table) for stem, table in build_tables(findings).items()}
        case "judgments":
            files = {
                path.relative_to(workbench.directory).as_posix(): path.read_bytes()
                for path in _list_judgment_files(workbench)
            }
        case _:
            with TemporaryDirectory() as empty_directory:
                output_name, files = build_export_files(findings, name, Path(empty_directory))
            if list(files) == [output_name]:
                content = files[output_name]
                return output_name, content.encode() if isinstance(content, str) else content
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return f"{name}.zip", buffer.getvalue()


def _list_judgment_files(workbench: Workbench) -> list[Path]:
    return sorted((workbench.directory / JUDGMENTS_DIRECTORY).glob("data/*/*.csv"))
