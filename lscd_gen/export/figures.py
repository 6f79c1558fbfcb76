"""The figures of every entry as image files."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from lscd_gen.errors import InputError
from lscd_gen.export.dwug import build_file_stem
from lscd_gen.schemas.findings import Findings

_DOTS_PER_INCH = 300
# Without a date, the same analysis gives the same files.
_METADATA = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}


@dataclass(frozen=True)
class FigureExporter:
    """Writes ``figures/WORD-KIND.FORMAT`` for each word and each kind of figure that it has."""

    image_format: Literal["svg", "pdf", "png"]
    output_name = "figures"

    def build_files(self, findings: Findings, directory: Path) -> dict[str, bytes]:
        """Return the figures of ``findings`` by relative path. ``directory`` is not read.

        Raises:
            InputError: If no word has a usage in any sense.
        """
        # Imported lazily, so that the other formats do not load matplotlib.
        from matplotlib import rc_context

        from lscd_gen.report.figures import list_figure_kinds, plot_entry

        files = {}
        # Text stays editable in SVG. Many publishers reject the default Type 3 fonts in PDF.
        with rc_context({"svg.fonttype": "none", "svg.hashsalt": "lscd-gen", "pdf.fonttype": 42}):
            for entry in findings.entries:
                for kind in list_figure_kinds(entry):
                    buffer = io.BytesIO()
                    plot_entry(entry, kind).savefig(
                        buffer,
                        format=self.image_format,
                        dpi=_DOTS_PER_INCH,
                        metadata=_METADATA[self.image_format],
                    )
                    name = f"{build_file_stem(entry.word)}-{kind}.{self.image_format}"
                    files[f"{self.output_name}/{name}"] = buffer.getvalue()
        if not files:
            raise InputError("There is no figure to export: no word has a usage in any sense.")
        return files
