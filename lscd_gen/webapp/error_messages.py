"""Errors in terms of the workbench's form fields."""

from collections.abc import Mapping

from lscd_gen.errors import Argument, LscdError

_FIELD_LABELS = {
    "periods": "Periods",
    "language": "Language",
    "sample": "Sample",
    "encoding": "Encoding",
    "date_format": "Date format",
    "group": "Group",
    "columns": "Columns",
}


def format_error(error: LscdError) -> str:
    """Return the message of ``error``, without the advice that cannot be followed in the workbench."""
    return error.format_message(_format_argument)


def _format_argument(argument: Argument) -> str | None:
    if argument.name == "model":
        return f"`lscd-gen serve --model {argument.value or 'NAME'}`"
    if (label := _FIELD_LABELS.get(argument.name)) is None:
        return None
    value = argument.value
    if isinstance(value, Mapping):
        value = ", ".join(f"{key}={item}" for key, item in value.items())
    return f"“{label}”" if value is None else f"“{label}: {value}”"
