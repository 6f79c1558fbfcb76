"""Loads prompts: Jinja templates whose blocks are the parts of a request."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from lscd_gen.errors import Argument, InputError

_PACKAGE_DIRECTORY = Path(__file__).parents[1]
# A wheel has the prompts inside the package; a checkout has them beside it.
_BUNDLED_DIRECTORY = (
    _PACKAGE_DIRECTORY if (_PACKAGE_DIRECTORY / "prompts").is_dir() else _PACKAGE_DIRECTORY.parent
) / "prompts"


class Prompt:
    """One template with the few-shot examples of one language.

    Args:
        name: The template's file name, without ``.jinja``.
        language: An ISO 639-1 code. A language without examples uses the English ones.
        directory: A directory whose files override the bundled files of the same name.

    Raises:
        InputError: ``directory`` does not exist.
    """

    def __init__(self, name: str, language: str, directory: Path | None = None) -> None:
        if directory is not None and not directory.is_dir():
            raise InputError(t"{Argument('prompts')} must be a directory, but {directory} is not one.")
        self.language = language
        self.directory = directory
        self._search_path = [directory, _BUNDLED_DIRECTORY] if directory else [_BUNDLED_DIRECTORY]
        self._template_path = self._find_file(f"{name}.jinja")

    def render_block(self, block: str, **values: Any) -> str:
        """Return the text of ``block``. ``values`` are inserted literally, never evaluated as a template.

        Raises:
            InputError: The block is missing, or the template or its examples are invalid.
        """
        with self._translate_errors():
            context = self._template.new_context(
                {"language": self.language, "examples": self._examples, **values}
            )
            if block not in self._template.blocks:
                raise InputError(f"The prompt {self._template_path} has no block '{block}'.")
            return "".join(self._template.blocks[block](context))

    @cached_property
    def digest(self) -> str:
        """A hash of the rendered blocks, which template comments do not affect."""
        with self._translate_errors():
            rendered_blocks = {
                block: self.render_block(block, text="{text}", word="{word}")
                for block in self._template.blocks
            }
        return hashlib.sha256(json.dumps(rendered_blocks, sort_keys=True).encode()).hexdigest()[:12]

    @cached_property
    def _template(self) -> jinja2.Template:
        environment = SandboxedEnvironment(undefined=jinja2.StrictUndefined)
        return environment.from_string(self._template_path.read_text("utf-8-sig"))

    @cached_property
    def _examples(self) -> Any:
        return json.loads(self._find_file(f"examples/{self.language}.json", "examples/en.json").read_bytes())

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except (jinja2.TemplateError, UnicodeDecodeError, json.JSONDecodeError) as error:
            raise InputError(
                f"The prompt {self._template_path} or its examples file is invalid: {error}"
            ) from error

    def _find_file(self, *names: str) -> Path:
        paths = (directory / name for name in names for directory in self._search_path)
        return next(path for path in paths if path.is_file())
