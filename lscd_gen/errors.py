"""Errors that a user can act on. A message states the cause and the offending value; advice states the fix.

Messages name Python arguments. One that is written as a template string with an ``Argument`` in it can
also be rendered with the command line's options::

    InputError(
        t"{Argument('sample')} must be at least 1, not {sample}.",
        t"Pass {Argument('sample', 50)}, or omit it.",
    )
"""

from collections.abc import Callable
from dataclasses import dataclass
from string.templatelib import Interpolation, Template, convert

type Message = str | Template


@dataclass(frozen=True)
class Argument:
    """A reference to a keyword argument of the public API, for use in a message.

    Attributes:
        name: The keyword of a public function, of ``Annotator`` or of ``Layout``.
        value: An example value, or None to refer to the argument alone.
    """

    name: str
    value: object = None

    def __str__(self) -> str:
        return f"`{self.name}`" if self.value is None else f"`{self.name}={self.value!r}`"


type ArgumentFormatter = Callable[[Argument], str | None]
"""Returns an interface's spelling of an argument, or None if the interface lacks the argument."""


class LscdError(Exception):
    """Base class of every error that lscd-gen raises on purpose.

    Args:
        message: The cause. Another ``LscdError`` can be interpolated into a template string.
        *advice: Sentences that each suggest one fix.
    """

    def __init__(self, message: Message, *advice: Message) -> None:
        super().__init__(message, *advice)

    def __str__(self) -> str:
        return self.format_message(str)

    def format_message(self, format_argument: ArgumentFormatter) -> str:
        """Render the error for one interface.

        Args:
            format_argument: Spells each ``Argument``. Advice with an argument that it rejects is omitted.

        Returns:
            The cause, followed by the advice that applies.
        """
        message, *advice = self.args
        applicable = [sentence for sentence in advice if all(map(format_argument, _list_arguments(sentence)))]
        return " ".join(_render_message(sentence, format_argument) for sentence in (message, *applicable))


class InputError(LscdError, ValueError):
    """A file, a word list or an argument is invalid."""


class ModelError(LscdError):
    """A model or its server is unavailable, or is unsuitable for the input."""


class StorageError(LscdError):
    """Results or the cache cannot be read or written."""


def get_first_line(error: object) -> str:
    """Return the first line of ``str(error)``."""
    return str(error).strip().partition("\n")[0]


def _list_arguments(message: Message) -> list[Argument]:
    values = message.values if isinstance(message, Template) else ()
    return [value for value in values if isinstance(value, Argument)]


def _render_message(message: Message, format_argument: ArgumentFormatter) -> str:
    def render_part(part: str | Interpolation[object]) -> str:
        if isinstance(part, str):
            return part
        match part.value:
            case Argument() as argument:
                return format_argument(argument) or argument.name
            case LscdError() as error:
                return error.format_message(format_argument)
            case Template() as template:
                return _render_message(template, format_argument)
            case value:
                return format(convert(value, part.conversion), part.format_spec)

    return message if isinstance(message, str) else "".join(map(render_part, message))
