"""The corpus that the workbench reads: its stored settings, and a preview of how it is read."""

import logging
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

from pydantic import BeforeValidator, PositiveInt, ValidationError

from lscd_gen.corpus.stream import Corpus
from lscd_gen.errors import Argument, InputError
from lscd_gen.schemas.base import Record
from lscd_gen.schemas.correction import NonBlankText
from lscd_gen.schemas.text import IngestionSummary, Layout
from lscd_gen.storage.atomic_write import write_files
from lscd_gen.webapp.jobs import Job

SETTINGS_FILE = "lscd-gen-workbench.json"


class CorpusSettings(Record):
    """The fields of the corpus form. An empty field has the default of ``analyse``."""

    path: NonBlankText
    periods: str = ""
    language: str = ""
    sample: Annotated[PositiveInt | None, BeforeValidator(lambda value: value or None)] = None
    encoding: str = ""
    date_format: str = ""
    group: str = ""
    columns: str = ""
    """Comma-separated ``ROLE=NAME`` pairs."""

    def resolve_path(self) -> Self:
        """Return the settings with an absolute ``path``, which is valid from any working directory."""
        return self.model_copy(update={"path": str(Path(self.path.strip('"')).expanduser().absolute())})

    def build_layout(self) -> Layout:
        """Return the input options. Raises ``InputError`` if ``columns`` is malformed."""
        assignments = [part.partition("=") for part in self.columns.split(",") if part.strip()]
        if not all(separator for _, separator, _ in assignments):
            raise InputError(t"{Argument('columns')} must be ROLE=NAME pairs, not {self.columns!r}.")
        return Layout(
            columns={role.strip().lower(): name.strip() for role, _, name in assignments},
            encoding=self.encoding or "utf-8",
            date_format=self.date_format,
            group=self.group,
        )


@dataclass(frozen=True)
class CorpusPreview:
    """How a corpus is read.

    Attributes:
        summary: The counts of read, used and excluded items.
        year_counts: Year → its number of texts, including those outside the periods.
        period_counts: Period label → its number of texts.
    """

    summary: IngestionSummary
    year_counts: Counter[int]
    period_counts: dict[str, int]


def preview_corpus(settings: CorpusSettings, job: Job) -> CorpusPreview:
    """Read the corpus of ``settings`` without a model, reporting progress to ``job``.

    Raises:
        InputError: The corpus or a setting is invalid.
    """
    job.report_progress("Detecting the format and the language")
    corpus = Corpus(
        settings.path, settings.periods or None, settings.language or None, settings.build_layout()
    )
    years: list[int | None] = []
    period_counts: Counter[str] = Counter()
    for label, text in corpus.iter_texts("Reading", on_outside_text=lambda text: years.append(text.year)):
        years.append(text.year)
        period_counts[label] += 1
        job.report_progress("Reading texts", len(years))
    return CorpusPreview(
        summary=corpus.build_summary("usages" if corpus.is_usage_list else "documents"),
        year_counts=Counter(year for year in years if year is not None),
        period_counts={period.label: period_counts[period.label] for period in corpus.get_periods()},
    )


def save_corpus_settings(directory: Path, settings: CorpusSettings) -> None:
    """Write ``settings`` to ``directory``."""
    write_files(directory, {SETTINGS_FILE: settings.model_dump_json(indent=1)})


def load_corpus_settings(directory: Path) -> CorpusSettings | None:
    """Return the settings in ``directory``, or None if they are missing or invalid."""
    path = directory / SETTINGS_FILE
    try:
        return CorpusSettings.model_validate_json(path.read_bytes()) if path.exists() else None
    except (OSError, ValidationError) as error:
        logging.getLogger(__name__).warning("Ignoring %s: %s", path, error)
        return None
