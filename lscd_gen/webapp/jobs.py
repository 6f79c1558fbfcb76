"""Cancellable background jobs, and a model wrapper that reports its progress to one."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from threading import Event, Thread
from typing import Literal, override

from lscd_gen.annotation.calibrated_model import CalibratedModel
from lscd_gen.api.annotator import Annotator
from lscd_gen.errors import LscdError, get_first_line
from lscd_gen.schemas.base import Record
from lscd_gen.schemas.reading import Reading
from lscd_gen.schemas.text import Usage
from lscd_gen.webapp.error_messages import format_error

logger = logging.getLogger(__name__)

_INITIAL_BATCH_SIZE = 4
_TARGET_BATCH_SECONDS = 1.0
"""The batch size doubles while a batch is faster than this, which bounds the delay of a cancellation."""


class JobStatus(Record):
    """A job's progress. ``total`` is 0 if it is unknown, and ``message`` is the stage or the error."""

    title: str
    state: Literal["running", "cancelling", "cancelled", "failed", "done"] = "running"
    message: str = ""
    completed: int = 0
    total: int = 0


class _JobCancelled(BaseException):
    """Not an ``Exception``, so that no handler in a model or a reader converts it to an error."""


class Job:
    """Runs ``function`` in a thread. The function receives the job, to report progress."""

    def __init__(self, title: str, function: Callable[[Job], None]) -> None:
        self._status = JobStatus(title=title)
        self._cancel_requested = Event()
        self._thread = Thread(target=self._run_function, args=(function,), daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._status.state == "running"

    def get_status(self) -> JobStatus:
        """Return the latest progress or the outcome."""
        is_cancelling = self.is_running and self._cancel_requested.is_set()
        return self._status.model_copy(update={"state": "cancelling"}) if is_cancelling else self._status

    def request_cancellation(self) -> None:
        """Make the next call of ``report_progress`` end the job."""
        self._cancel_requested.set()

    def report_progress(self, stage: str, completed: int = 0, total: int = 0) -> None:
        """Record that ``completed`` of ``total`` items of ``stage`` are done, or end a cancelled job."""
        if self._cancel_requested.is_set():
            raise _JobCancelled
        self._status = JobStatus(title=self._status.title, message=stage, completed=completed, total=total)

    def _run_function(self, function: Callable[[Job], None]) -> None:
        title = self._status.title
        try:
            function(self)
            self._status = JobStatus(title=title, state="done")
        except _JobCancelled:
            self._status = JobStatus(title=title, state="cancelled")
        except LscdError as error:
            self._status = JobStatus(title=title, state="failed", message=format_error(error))
        except Exception as error:
            logger.exception("The job %r failed.", title)
            message = f"{type(error).__name__}: {get_first_line(error)}"
            self._status = JobStatus(title=title, state="failed", message=message)


class ReportingAnnotator(Annotator):
    """A view of ``annotator``, with its loaded models, that reports the usages it reads to ``job``."""

    def __init__(self, annotator: Annotator, job: Job) -> None:
        vars(self).update(vars(annotator))
        self._job = job

    @override
    def get_calibrated_model(self, language: str) -> CalibratedModel:
        return _ReportingModel(**vars(super().get_calibrated_model(language)), job=self._job)


@dataclass(frozen=True)
class _ReportingModel(CalibratedModel):
    job: Job = field(kw_only=True)

    @override
    def annotate_usages(self, usages: Sequence[Usage], *, describe: bool = True) -> list[Reading]:
        readings: list[Reading] = []
        batch_size = _INITIAL_BATCH_SIZE
        while (start := len(readings)) < len(usages):
            self.job.report_progress("Reading usages", start, len(usages))
            start_time = time.monotonic()
            readings += super().annotate_usages(usages[start : start + batch_size], describe=describe)
            if time.monotonic() - start_time < _TARGET_BATCH_SECONDS:
                batch_size *= 2
        self.job.report_progress("Finding senses")
        return readings
