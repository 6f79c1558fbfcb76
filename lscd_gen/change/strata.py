"""Resolution of the metadata column, such as genre, that stratifies the change tests."""

from collections.abc import Sequence

from lscd_gen.errors import Argument, InputError
from lscd_gen.schemas.text import Usage

_AUTHOR_COLUMN = "author"


def get_stratum(usage: Usage, column: str) -> str:
    """Return the value of ``usage`` in ``column``, or an empty string if it has none."""
    return column and usage.metadata.get(column, usage.author if column == _AUTHOR_COLUMN else "")


def resolve_stratum_column(name: str, usages: Sequence[Usage]) -> str:
    """Match a column name to the usages' metadata, ignoring case unless there is an exact match.

    Args:
        name: The column, or empty for no stratification.
        usages: The usages whose metadata is searched.

    Returns:
        The name as the metadata spells it, or ``name`` if either argument is empty.

    Raises:
        InputError: No metadata column matches ``name``.
    """
    if not name or not usages:
        return name
    columns = sorted(
        {column for usage in usages for column in usage.metadata}
        | {_AUTHOR_COLUMN for usage in usages if usage.author}
    )
    for column in sorted(columns, key=lambda column: column != name):
        if column.casefold() == name.strip().casefold():
            return column
    raise InputError(
        t"{Argument('within')} is {name!r}, but the input has no such metadata column.",
        f"It has: {', '.join(columns)}."
        if columns
        else "It has no columns other than text, date and source.",
    )
