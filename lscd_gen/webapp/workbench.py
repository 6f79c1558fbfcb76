"""The state that all tabs share: one directory's analysis, its corpus, its model and the current job."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from threading import Lock, RLock

from lscd_gen.api.analyse import analyse
from lscd_gen.api.analysis import Analysis
from lscd_gen.api.annotator import Annotator, ModelArgument, resolve_annotator
from lscd_gen.change.detection import ChangeDetector
from lscd_gen.errors import InputError
from lscd_gen.schemas.correction import Corrections
from lscd_gen.schemas.findings import Findings
from lscd_gen.storage.atomic_write import check_writable, lock_directory
from lscd_gen.storage.loading import ANALYSIS_FILE, CORRECTIONS_FILE
from lscd_gen.webapp.corpus_selection import (
    CorpusPreview,
    CorpusSettings,
    load_corpus_settings,
    preview_corpus,
    save_corpus_settings,
)
from lscd_gen.webapp.jobs import Job, ReportingAnnotator

type FileStamp = tuple[int, int, int] | None


class Workbench:
    """One output directory, opened for editing. Its methods are thread-safe.

    Args:
        directory: The output directory. It need not exist.
        model: The model for added words. None selects the analysis's model, or else the default one.

    Attributes:
        analysis: The latest analysis, or None before the first word. Its ``laws`` may be omitted.
        version: Increases whenever ``analysis``, ``settings`` or ``preview`` changes.
        settings: The selected corpus, if any.
        preview: How that corpus was read, if it was read by this process.
        job: The latest background job.
    """

    def __init__(self, directory: Path, model: ModelArgument = None) -> None:
        check_writable(directory)
        self.directory = directory
        self.analysis: Analysis | None = None
        self.version = 0
        self.settings = load_corpus_settings(directory)
        self.preview: CorpusPreview | None = None
        self.job: Job | None = None
        self._annotator = None if model is None else resolve_annotator(model)
        self._detector = ChangeDetector()
        self._analysis_stamp: FileStamp = None
        self._corrections_stamp: FileStamp = None
        self._is_report_stale = False
        self._lock, self._job_lock = RLock(), Lock()
        self.reload_changed_files()

    def get_analysis(self) -> Analysis:
        """Return ``analysis``. Raises ``InputError`` if there is none."""
        if self.analysis is None:
            raise InputError(f"{self.directory} has no analysis yet.", "Choose a corpus and add a word.")
        return self.analysis

    def build_complete_findings(self) -> Findings:
        """Return the latest findings with their laws, which are too slow to recompute for each correction."""
        with self._lock:
            findings = self.get_analysis().findings
            return self._detector.detect_changes(findings) if findings.revised else findings

    def append_corrections(self, corrections: Corrections) -> None:
        """Write ``corrections`` to disk, and then retest the words that they change."""
        with self._lock, lock_directory(self.directory):
            self._reload_analysis()
            self.analysis = self.get_analysis().append_corrections(
                self.directory, corrections, detect=partial(self._detector.detect_changes, with_laws=False)
            )
            self._corrections_stamp = self._read_stamp(CORRECTIONS_FILE)
            self._is_report_stale = True
            self.version += 1

    def reload_changed_files(self) -> None:
        """Load what another process has written to the directory, unless another thread is updating."""
        if not self._lock.acquire(blocking=False):
            return
        try:
            self._reload_analysis()
            if self.analysis is not None and self._read_stamp(CORRECTIONS_FILE) != self._corrections_stamp:
                self.append_corrections(Corrections(words=[]))
        finally:
            self._lock.release()

    def start_corpus_preview(self, settings: CorpusSettings) -> None:
        """Start a job that reads a corpus, and selects it if it is valid."""
        settings = settings.resolve_path()

        def select_corpus(job: Job) -> None:
            preview = preview_corpus(settings, job)
            save_corpus_settings(self.directory, settings)
            with self._lock:
                self.settings, self.preview = settings, preview
                self.version += 1

        self._start_job("Reading the corpus", select_corpus)

    def start_adding_words(self, words: str) -> None:
        """Start a job that analyses the comma-separated ``words`` and saves them with the other words."""
        if self.settings is None:
            raise InputError("No corpus is selected.", "Choose a corpus first.")
        self._start_job(f"Adding {words}", partial(self._add_words, self.settings, words))

    def close(self) -> None:
        """Cancel the job, and rewrite the directory's report and tables if they lack corrections."""
        if self.job:
            self.job.request_cancellation()
        with self._lock:
            if self._is_report_stale:
                with lock_directory(self.directory):
                    self._reload_analysis()
                    Analysis(self.build_complete_findings()).save(self.directory)
                self._is_report_stale = False

    def _start_job(self, title: str, function: Callable[[Job], None]) -> None:
        with self._job_lock:
            if self.job and self.job.is_running:
                raise InputError(
                    f"Another job is running: {self.job.get_status().title}.", "Wait for it, or cancel it."
                )
            self.job = Job(title, function)

    def _add_words(self, settings: CorpusSettings, words: str, job: Job) -> None:
        job.report_progress("Preparing the model and searching the corpus")
        with self._lock:
            self._reload_analysis()
            previous, stamp = self.analysis, self._analysis_stamp
        if self._annotator is None:
            self._annotator = Annotator(
                None if previous is None else previous.findings.signature.model or None
            )
        model, layout = ReportingAnnotator(self._annotator, job), settings.build_layout()
        if previous is None:
            analysis = analyse(
                settings.path,
                words,
                settings.periods or None,
                language=settings.language or None,
                sample=settings.sample,
                model=model,
                layout=layout,
            )
        else:
            analysis = previous.add_words(settings.path, words, model=model, layout=layout)
        added_entries = analysis.findings.entries[len(previous or ()) :]
        if not any(entry.usages or entry.names for entry in added_entries):
            raise InputError(f"The corpus has no usages of {words!r} in the periods.")
        job.report_progress("Saving")
        with self._lock, lock_directory(self.directory):
            if self._read_stamp(ANALYSIS_FILE) not in (stamp, None):
                raise InputError(f"Another process replaced {ANALYSIS_FILE}.", "Add the words again.")
            # This merges the corrections that were made during the job.
            analysis.save(self.directory)
            self._reload_analysis()

    def _reload_analysis(self) -> None:
        stamp = self._read_stamp(ANALYSIS_FILE)
        if stamp in (self._analysis_stamp, None):
            return
        corrections_stamp = self._read_stamp(CORRECTIONS_FILE)
        analysis = Analysis.load(self.directory)
        # This fills the detector's cache, so that the first correction is as fast as later ones.
        self._detector.detect_changes(analysis.findings, with_laws=False)
        self.analysis, self._analysis_stamp, self._corrections_stamp = analysis, stamp, corrections_stamp
        self.version += 1

    def _read_stamp(self, name: str) -> FileStamp:
        try:
            status = (self.directory / name).stat()
        except FileNotFoundError:
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size
