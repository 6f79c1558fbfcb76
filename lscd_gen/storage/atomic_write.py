"""Writing a set of output files without corrupting earlier results or replacing a user's files."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from errno import ENOSPC
from pathlib import Path
from tempfile import TemporaryFile

from filelock import FileLock, Timeout

from lscd_gen.errors import StorageError
from lscd_gen.storage.loading import ANALYSIS_FILE, CORRECTIONS_FILE, DamagedFileError, read_corrections
from lscd_gen.storage.output_files import (
    RESULT_FILES,
    is_own_output,
)
from lscd_gen.storage.staging import remove_staging_directories, stage_files

_DIRECTORY_ADVICE = "Choose another output directory."
_LOCK_FILE = ".lscd-gen.lock"
_LOCK_TIMEOUT_SECONDS = 600


def check_writable(
    directory: str | Path, names: Collection[str] = RESULT_FILES, inputs: Iterable[Path] = ()
) -> None:
    """Detect, before a long computation, the errors that saving would raise. No file is changed.

    Args:
        directory: The output directory. It need not exist.
        names: The files to be written, relative to ``directory``.
        inputs: The run's input files, which must not be replaced.

    Raises:
        StorageError: If a file is not writable, is an input, or was not written by lscd-gen.
        InputError: If an analysis is to be saved and the directory's corrections are in a newer format.
    """
    directory = Path(directory).expanduser()
    input_paths = {path.expanduser().resolve() for path in inputs}
    with _translate_os_errors(directory):
        _check_directory_writable(directory)
        for path in filter(Path.exists, (directory / name for name in names)):
            # This fails for a file that Excel has locked, which would otherwise interrupt the renames.
            path.open("r+b").close()
            if path.resolve() in input_paths:
                raise StorageError(f"The results would replace their input, {path}.", _DIRECTORY_ADVICE)
            if not is_own_output(path):
                raise StorageError(
                    f"The results would replace {path}, which lscd-gen did not write.", _DIRECTORY_ADVICE
                )
    if ANALYSIS_FILE in names and (directory / CORRECTIONS_FILE).exists():
        with suppress(DamagedFileError):
            read_corrections(directory / CORRECTIONS_FILE)


@contextmanager
def lock_directory(directory: Path) -> Iterator[None]:
    """Exclude other processes and threads from writing to ``directory``. The lock is reentrant.

    Args:
        directory: The output directory. It is created if needed.

    Raises:
        StorageError: If ``directory`` is not writable, or another writer holds the lock until the timeout.
    """
    with _translate_os_errors(directory):
        _check_directory_writable(directory)
        directory.mkdir(parents=True, exist_ok=True)
        lock_path = directory.resolve() / _LOCK_FILE
        lock = FileLock(lock_path, is_singleton=True)
        try:
            lock.acquire(timeout=_LOCK_TIMEOUT_SECONDS)
        except Timeout as error:
            raise StorageError(
                f"Another process has been writing to {directory} for {_LOCK_TIMEOUT_SECONDS} seconds.",
                "Wait for it to finish, or choose another output directory.",
            ) from error
    try:
        yield
    finally:
        if lock.lock_counter == 1:
            # A waiter that locks the unlinked inode retries. On Windows this fails, and filelock unlinks it.
            with suppress(OSError):
                lock_path.unlink()
        lock.release()


def write_files(
    directory: str | Path,
    files: Mapping[str, str | bytes],
    obsolete: Collection[str] = (),
    *,
    replace_user_files: bool = False,
) -> Path:
    """Write files, replacing existing ones only after all the new contents are on disk.

    Args:
        directory: The output directory. It is created if needed.
        files: The contents of each file, by path relative to ``directory``. Text is encoded as UTF-8.
        obsolete: Files of an earlier run to delete, if they exist.
        replace_user_files: Skip the check that lscd-gen wrote the existing files. For a caller that has
            merged their contents into ``files``.

    Returns:
        The path of the first file, or ``directory`` if ``files`` is empty.

    Raises:
        StorageError: If ``check_writable`` or a write fails.
    """
    directory = Path(directory).expanduser()
    with lock_directory(directory), _translate_os_errors(directory):
        check_writable(directory, [] if replace_user_files else [*files, *obsolete])
        remove_staging_directories(directory)
        with stage_files(directory, files) as staged_paths:
            for name, content in files.items():
                staged_paths[name].write_bytes(content.encode() if isinstance(content, str) else content)
        for name in obsolete:
            (directory / name).unlink(missing_ok=True)
    return directory / next(iter(files), "")


def _check_directory_writable(directory: Path) -> None:
    ancestor = next(path for path in (directory, *directory.absolute().parents) if os.path.lexists(path))
    if not ancestor.is_dir():
        raise StorageError(f"Can't write to {directory}: {ancestor} is a file.", _DIRECTORY_ADVICE)
    TemporaryFile(dir=ancestor).close()


@contextmanager
def _translate_os_errors(directory: Path) -> Iterator[None]:
    """Raise an ``OSError`` from the block as a ``StorageError`` that names ``directory``."""
    try:
        yield
    except OSError as error:
        detail = f" ({Path(error.filename).name})" if error.filename and Path(error.filename).exists() else ""
        advice = "Free some space" if error.errno == ENOSPC else "Grant write permission and close its files"
        raise StorageError(
            f"Can't write to {directory}: {error.strerror}{detail}.",
            f"{advice}, or choose another output directory.",
        ) from error
