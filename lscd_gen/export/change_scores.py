"""The outputs of ``score``: the score table and the usage vectors."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pyarrow
from pyarrow import parquet

from lscd_gen.errors import StorageError, get_first_line
from lscd_gen.export.tables import Row, Table, format_csv
from lscd_gen.scoring.protocol import WordComparison
from lscd_gen.scoring.runner import ScoreRow
from lscd_gen.storage.atomic_write import check_writable, write_files
from lscd_gen.storage.staging import stage_files

SCORES_FILE = "scores.csv"
_VECTOR_SCHEMA = pyarrow.schema(
    dict.fromkeys(("id", "word", "period", "context"), pyarrow.string())
    | dict.fromkeys(("start", "end"), pyarrow.int64())
    | {"vector": pyarrow.list_(pyarrow.float32())}
)


def check_scores_writable(
    directory: str | Path, inputs: Iterable[Path] = (), columns: Iterable[str] = ScoreRow._fields
) -> None:
    """Raise StorageError if ``directory``/scores.csv is read-only, in ``inputs`` or lacks ``columns``."""
    check_writable(directory, [SCORES_FILE], inputs)
    path = Path(directory).expanduser() / SCORES_FILE
    if path.exists():
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            if file.readline().strip() != ",".join(columns):
                raise StorageError(
                    f"The results would replace {path}, which is a different table.",
                    "Choose another output directory.",
                )


def write_scores(rows: Iterable[ScoreRow], directory: str | Path) -> Path:
    """Write ``rows`` to ``scores.csv`` in ``directory``, and return its path."""
    check_scores_writable(directory)
    cells: list[Row] = [
        row._asdict() | {"gained": "; ".join(row.gained), "lost": "; ".join(row.lost)} for row in rows
    ]
    return write_files(directory, {SCORES_FILE: format_csv(Table(list(ScoreRow._fields), cells))})


@contextmanager
def open_vector_writer(path: Path) -> Iterator[Callable[[WordComparison], None]]:
    """Yield a function that appends a word's usages and vectors to the Parquet file ``path``.

    An existing file is replaced only if the block completes.
    """
    with ExitStack() as stack:
        with _translate_write_errors(path):
            staged_path = stack.enter_context(stage_files(path.parent, [path.name]))[path.name]
            writer = stack.enter_context(parquet.ParquetWriter(staged_path, _VECTOR_SCHEMA))

        def append_word(word: WordComparison) -> None:
            rows = [
                usage.model_dump(include=set(_VECTOR_SCHEMA.names)) | {"vector": vector}
                for usage, vector in zip(word.usages, word.vectors, strict=True)
            ]
            with _translate_write_errors(path):
                writer.write_table(pyarrow.Table.from_pylist(rows, _VECTOR_SCHEMA))

        yield append_word
        with _translate_write_errors(path):
            stack.close()


@contextmanager
def _translate_write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"Can't write the vectors to {path}: {get_first_line(error)}") from error
