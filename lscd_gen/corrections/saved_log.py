"""Reading and updating the ``corrections.json`` of an output directory."""

import logging
import zlib
from dataclasses import dataclass
from pathlib import Path

from lscd_gen.corrections.log import merge_logs
from lscd_gen.schemas.correction import Corrections, Revision
from lscd_gen.storage.loading import CORRECTIONS_FILE, DamagedFileError, read_corrections

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class SavedLog:
    """The contents of a directory's ``corrections.json``.

    Attributes:
        path: The file, which need not exist.
        revisions: Its log; empty if the file is missing or damaged.
        damage: Why the file is invalid, or an empty string.
    """

    path: Path
    revisions: list[Revision]
    damage: str = ""

    def build_files(self, log: list[Revision]) -> dict[str, str | bytes]:
        """Return the files that store a log. The directory must stay locked from reading to writing.

        Args:
            log: A merged log that includes ``revisions``.

        Returns:
            The contents of each file by name, including a copy of a damaged file. Empty if ``log`` is
            already saved.
        """
        if not self.damage and log == merge_logs(self.revisions):
            return {}
        files: dict[str, str | bytes] = {}
        if self.damage:
            content = self.path.read_bytes()
            backup_name = f"corrections-damaged-{zlib.crc32(content):08x}.json"
            logger.warning("Keeping the damaged %s as %s.", self.path, backup_name)
            files[backup_name] = content
        return files | {CORRECTIONS_FILE: Corrections(words=log).model_dump_json()}


def read_saved_log(directory: Path) -> SavedLog:
    """Read the ``corrections.json`` of ``directory``.

    Raises:
        InputError: The file is unreadable or in a newer format.
    """
    path = directory / CORRECTIONS_FILE
    try:
        return SavedLog(path, read_corrections(path).words if path.exists() else [])
    except DamagedFileError as error:
        return SavedLog(path, [], error.args[0])
