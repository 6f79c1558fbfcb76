"""Ordered mapping of a function over tasks, in worker processes once the work justifies starting them."""

import logging
import multiprocessing
import signal
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from itertools import chain

MIN_SERIAL_SECONDS = 1.5
"""The CPU time of the tasks that run before workers start. A worker takes about as long to start."""
MAX_WORKER_COUNT = 4
"""Each worker loads its own dictionaries, of 100 MB or more."""
_PENDING_TASKS_PER_WORKER = 2
_IDLE_TIMEOUT_SECONDS = 20

_logger = logging.getLogger(__name__)


def map_tasks[Task, Result](
    function: Callable[[Task], Result], tasks: Iterable[Task]
) -> Iterator[tuple[Task, Result]]:
    """Yield each of ``tasks`` with its result, in order.

    Args:
        function: A picklable function without side effects. A task that fails in a worker is repeated in this
            process, so errors are those of a serial run.
        tasks: Picklable arguments. Only a few are consumed ahead of the results.
    """
    tasks, serial_seconds = iter(tasks), 0.0
    for index, task in enumerate(tasks):
        if serial_seconds >= MIN_SERIAL_SECONDS and (worker_count := get_worker_count()) > 1:
            yield from _map_in_workers(function, chain([task], tasks), worker_count)
            return
        start = time.thread_time()
        result = function(task)
        # The first task also loads dictionaries.
        serial_seconds += time.thread_time() - start if index else 0
        yield task, result


def batch_by_size[Item](
    items: Iterable[Item], get_size: Callable[[Item], int], size: int
) -> Iterator[list[Item]]:
    """Yield consecutive lists of ``items``, each ending when the sum of ``get_size`` reaches ``size``."""
    batch: list[Item] = []
    total_size = 0
    for item in items:
        batch.append(item)
        if (total_size := total_size + get_size(item)) >= size:
            yield batch
            batch, total_size = [], 0
    if batch:
        yield batch


def get_worker_count() -> int:
    """Return the number of workers that the available cores and ``LOKY_MAX_CPU_COUNT`` allow."""
    from joblib.externals.loky import cpu_count

    # A daemonic process cannot have children.
    return 1 if multiprocessing.current_process().daemon else min(MAX_WORKER_COUNT, int(cpu_count()))


def _map_in_workers[Task, Result](
    function: Callable[[Task], Result], tasks: Iterable[Task], worker_count: int
) -> Iterator[tuple[Task, Result]]:
    # Unlike multiprocessing, loky neither forks this process's threads nor imports the main script.
    from joblib.externals.loky import get_reusable_executor

    def get_result(task: Task, future: Future[Result] | None) -> tuple[Task, Result]:
        if future is not None:
            if (error := future.exception()) is None:
                return task, future.result()
            _logger.info("Repeating a task after %s in a worker", type(error).__name__)
        return task, function(task)

    _logger.info("Corpus worker processes: %d", worker_count)
    executor = None
    # Some sandboxes have no semaphores.
    with suppress(OSError, NotImplementedError):
        executor = get_reusable_executor(
            worker_count,
            timeout=_IDLE_TIMEOUT_SECONDS,
            initializer=signal.signal,
            initargs=(signal.SIGINT, signal.SIG_IGN),
            env=dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1"),
        )
    pending: deque[tuple[Task, Future[Result] | None]] = deque()
    for task in tasks:
        future = None
        # An executor whose worker was killed rejects tasks with a RuntimeError.
        with suppress(OSError, RuntimeError):
            future = executor.submit(function, task) if executor else None
        pending.append((task, future))
        if len(pending) > _PENDING_TASKS_PER_WORKER * worker_count:
            yield get_result(*pending.popleft())
    while pending:
        yield get_result(*pending.popleft())
