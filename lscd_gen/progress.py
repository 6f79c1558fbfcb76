"""Progress bars with time remaining, on standard error. ``TQDM_DISABLE=1`` turns them off."""

import sys
import warnings
from collections.abc import Iterable, Iterator, Sized
from contextlib import AbstractContextManager, nullcontext
from itertools import chain, islice

# In a notebook without widgets, tqdm warns before it falls back on text bars, which serve as well.
with warnings.catch_warnings(action="ignore"):
    from tqdm.auto import tqdm


def track_progress[Item](
    items: Iterable[Item], task: str, total: int | None = None, unit: str = "it"
) -> Iterator[Item]:
    """Yield ``items``, with a progress bar that appears after one second.

    Args:
        items: The items to iterate over.
        task: The bar's label.
        total: The item count, if ``items`` has no length.
        unit: The name of one item.
    """
    if isinstance(items, Sized):
        total = len(items)
    # The first item includes the model's load time, which would inflate the estimate.
    iterator = iter(items)
    first_items = list(islice(iterator, 1))
    # Update rarely when standard error is a log file.
    interval = 0.2 if sys.stderr.isatty() or "ipykernel" in sys.modules else 10.0
    # Model outputs arrive in batches, so the mean rate predicts the time left better than the recent rate.
    yield from tqdm(
        chain(first_items, iterator), task, total, unit=unit, delay=1, mininterval=interval, smoothing=0
    )


def show_status(task: str) -> AbstractContextManager[object]:
    """Return a context manager that shows ``task`` on a terminal until it exits."""
    return tqdm(desc=task, bar_format="{desc}…", leave=False) if sys.stderr.isatty() else nullcontext()
