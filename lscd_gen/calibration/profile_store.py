"""Reads profile files, both those shipped with the package and the user's."""

import json
from pathlib import Path

from pydantic import ValidationError

from lscd_gen.errors import InputError
from lscd_gen.schemas.profile import PROFILE_FORMAT, Profile

SHIPPED_PROFILE_DIRECTORY = Path(__file__).parent / "profiles"


def load_profile(path: Path) -> Profile:
    """Return the profile in the JSON file ``path``.

    Raises:
        InputError: The file is unreadable, invalid or in a newer format.
    """
    try:
        content = json.loads(path.read_bytes())
        if isinstance(content, dict) and (version := content.get("format_version", 0)) > PROFILE_FORMAT:
            raise InputError(
                f"The profile {path} was saved by a newer lscd-gen, in format {version}.",
                f"Upgrade lscd-gen: this version reads format {PROFILE_FORMAT}.",
            )
        return Profile.model_validate(content)
    except OSError as error:
        raise InputError(f"Cannot read the profile {path}: {error.strerror}.") from error
    except (ValidationError, TypeError, json.JSONDecodeError, UnicodeDecodeError) as error:
        raise InputError(
            f"{path} is not a profile, or is damaged.", "Create one with `calibrate`."
        ) from error


def get_shipped_profile_path(model: str, language: str) -> Path:
    """Return the path of the shipped profile for ``model`` and ``language``, whether or not it exists."""
    return SHIPPED_PROFILE_DIRECTORY / f"{model.replace('/', '--')}.{language}.json"
