"""Reading of files ahead of their consumer, in parallel."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import repeat
from pathlib import Path

from lscd_gen.corpus.items import Item, Text
from lscd_gen.corpus.parallel import batch_by_size, map_tasks
from lscd_gen.errors import InputError

MIN_PREFETCHED_BYTES = 8_000_000
"""Of all files together."""
BATCH_BYTES = 2_000_000
_MAX_FILE_BYTES = 100_000_000
_MAX_BATCH_CHARACTERS = 15_000_000
_ITEM_OVERHEAD = 500

type ItemReader = Callable[[], Iterator[Item]]


def prefetch_files(
    paths: Sequence[Path], get_reader: Callable[[Path], ItemReader | None]
) -> Iterator[list[Item] | None]:
    """Read files in parallel.

    Args:
        paths: The files.
        get_reader: Returns a picklable function that reads a path, or None to skip the path.

    Yields:
        For each path, its items, or None if the caller must stream them itself. That is so for a small input,
        a very large file, and an invalid file, whose error is thus raised in reading order.
    """
    sizes = {path: path.stat().st_size if path.is_file() else 0 for path in paths}
    if len(paths) == 1 or sum(sizes.values()) < MIN_PREFETCHED_BYTES:
        yield from repeat(None, len(paths))
        return

    def get_valid_reader(path: Path) -> ItemReader | None:
        with suppress(InputError):
            return get_reader(path) if 0 < sizes[path] <= _MAX_FILE_BYTES else None
        return None

    batches = batch_by_size(paths, sizes.__getitem__, BATCH_BYTES)
    for _, results in map_tasks(_read_batch, (list(map(get_valid_reader, batch)) for batch in batches)):
        yield from results


def _read_batch(readers: list[ItemReader | None]) -> list[list[Item] | None]:
    results: list[list[Item] | None] = [None] * len(readers)
    length = 0
    for index, reader in enumerate(readers):
        if reader is None:
            continue
        with suppress(InputError):
            items = []
            for item in reader():
                items.append(item)
                length += _ITEM_OVERHEAD + (len(item.text) if isinstance(item, Text) else 0)
                if length > _MAX_BATCH_CHARACTERS:
                    return results
            results[index] = items
    return results
