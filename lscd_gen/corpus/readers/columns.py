"""Mapping of table columns and document attributes to roles."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from lscd_gen.corpus.dates import parse_date
from lscd_gen.corpus.items import Text
from lscd_gen.corpus.readers.posts import POST_COLUMN_NAMES
from lscd_gen.errors import Argument, InputError
from lscd_gen.schemas.text import Layout

# Role → its normalised column names, in order of preference.
COLUMN_NAMES_BY_ROLE = {
    "text": "context text fulltext content body sentence example quotation quote passage speech "
    "transcript texto selftext tweet sent",
    "date": "date year pubdate publicationdate published pubyear publicationyear issued createdutc "
    "created createdat timestamp datetime decade datum jahr fecha año année",
    "id": "id identifier usageid",
    "document": "document documentid docid doc fileid filename file textid docname",
    "source": "source reference citation bibl title",
    "author": "author speaker writer creator president headofstate user username screenname authorname "
    "speakername",
    "period": "period grouping periodlabel",
    "word": "word target targetword headword lemma",
    "lemma": "lemma",
    "pos": "pos partofspeech",
    "start": "start textstart targetstart startchar charstart startoffset startindex",
    "end": "end textend targetend endchar charend endoffset endindex",
    "offsets": "indexestargettoken indicestargettoken offsets span targetspan positions ranges",
    "left": "left leftcontext contextbefore pre",
    "hit": "kwic hit node keyword",
    "right": "right rightcontext contextafter post",
}
_NAME_LISTS_BY_ROLE = {role: names.split() for role, names in COLUMN_NAMES_BY_ROLE.items()}
_MAX_METADATA_LENGTH = 200
_UNIX_TIME_PATTERN = re.compile(r"\d{9,10}(?:\.\d+)?")
_SHARED_TASK_NAMES = {"sentenceid", "periodlabel"}
"""SemEval-2027 Task 3. In other tables a sentence identifier need not be unique."""


def normalise_column_name(name: str) -> str:
    """Return ``name`` in lower case, without whitespace or punctuation."""
    return re.sub(r"[\W_]+", "", name.lower())


@dataclass(frozen=True)
class Columns:
    """A table header, with the column index of each role."""

    names: tuple[str, ...]
    roles: dict[str, int]
    date_indices: tuple[int, ...]
    """Indices of all date columns; the first non-empty one is used."""
    metadata_indices: tuple[int, ...]
    layout: Layout

    @classmethod
    def from_header(cls, header: Sequence[str], layout: Layout) -> Columns:
        """Assign roles to the names in ``header``, applying the overrides in ``layout``."""
        if unknown_roles := layout.columns.keys() - COLUMN_NAMES_BY_ROLE.keys():
            raise InputError(
                t"{Argument('columns')} has no role {min(unknown_roles)!r}.",
                f"The roles are: {', '.join(COLUMN_NAMES_BY_ROLE)}.",
            )
        overrides = {**layout.columns, **({"period": layout.group} if layout.group else {})}
        return cls(
            tuple(name.strip() for name in header),
            *_assign_roles(tuple(header), tuple(overrides.items())),
            layout,
        )

    @property
    def has_text(self) -> bool:
        """True if a column contains the text or a concordance hit."""
        return "text" in self.roles or "hit" in self.roles

    @cached_property
    def indices(self) -> dict[str, int]:
        """Normalised column name → its index."""
        return {normalise_column_name(name): index for index, name in enumerate(self.names)}

    @cached_property
    def is_post_table(self) -> bool:
        """True for Reddit and Twitter posts."""
        return not POST_COLUMN_NAMES.isdisjoint(self.indices)

    @cached_property
    def is_shared_task(self) -> bool:
        """True for the usages of SemEval-2027 Task 3."""
        return self.indices.keys() >= _SHARED_TASK_NAMES

    def validate_overrides(self, location: object) -> None:
        """Raise ``InputError``, naming ``location``, if a column specified in the layout is missing."""
        group = "" if self.layout.group == "folder" else self.layout.group
        for name in filter(None, (*self.layout.columns.values(), group)):
            if normalise_column_name(name) not in map(normalise_column_name, self.names):
                raise InputError(f"{location} has no column {name!r}. It has: {', '.join(self.names)}.")

    def apply_metadata(self, item: Text, cells: Sequence[str], location: str) -> Text:
        """Set the date, group, source and metadata of ``item`` from ``cells`` at ``location``; return it."""
        item.group = strip_decimal_zero(self.get_cell(cells, "period")) or item.group
        for index in self.date_indices:
            is_unix_time = self.is_post_table and _UNIX_TIME_PATTERN.fullmatch(cells[index])
            # Some data sets use the period name, such as 1 or "old", as the date when the date is unknown.
            is_period_name = cells[index].strip() == item.group
            try:
                date, year = parse_date(cells[index], "unix" if is_unix_time else self.layout.date_format)
            except InputError as error:
                if not is_period_name:
                    raise InputError(t"{location}: {error}") from None
                continue
            if year is not None and not (is_period_name and 0 < year < 100):
                item.date, item.year = date, year
                break
        source_parts = filter(None, (self.get_cell(cells, "author"), self.get_cell(cells, "source")))
        item.source = ", ".join(source_parts) or item.source
        values = ((self.names[index], cells[index].strip()) for index in self.metadata_indices)
        item.metadata = item.metadata | {
            name: value for name, value in values if 0 < len(value) <= _MAX_METADATA_LENGTH
        }
        return item

    def get_cell(self, cells: Sequence[str], role: str) -> str:
        """Return the stripped value of ``role`` in ``cells``, or an empty string."""
        return cells[self.roles[role]].strip() if role in self.roles else ""

    def get_named_cell(self, cells: Sequence[str], names: Sequence[str]) -> str:
        """Return the stripped value in ``cells`` of the first of the normalised ``names`` that exists."""
        return next((cells[self.indices[name]].strip() for name in names if name in self.indices), "")


def parse_span(span_text: str, location: str) -> tuple[int, int]:
    """Parse character offsets.

    Args:
        span_text: ``start:end``. For a discontinuous word (``3:7;12:14``), the enclosing span is returned.
        location: The file and row, for error messages.

    Raises:
        InputError: ``span_text`` is malformed.
    """
    numbers = [int(number) for number in re.findall(r"\d{1,12}", span_text)]
    if not numbers or len(numbers) % 2 or re.search(r"[^\d\s:;,()\[\]–-]", span_text):
        raise InputError(
            f"{location}: can't read the offsets {span_text.strip()[:60]!r}.",
            "Write them as start:end.",
            t"If the table has no offsets, pass {Argument('columns', {'start': ''})} "
            t"or {Argument('columns', {'offsets': ''})}.",
        )
    return min(numbers[::2]), max(numbers[1::2])


def apply_attributes(item: Text, attributes: Mapping[str, str], layout: Layout, location: str) -> Text:
    """Apply a document's ``attributes`` at ``location`` to ``item``, as ``layout`` maps them; return it."""
    columns, cells = Columns.from_header(list(attributes), layout), list(attributes.values())
    if name := columns.get_cell(cells, "document") or columns.get_cell(cells, "id"):
        item.document = item.source = name
    return columns.apply_metadata(item, cells, location)


@lru_cache(maxsize=256)
def _assign_roles(
    header: tuple[str, ...], overrides: tuple[tuple[str, str], ...]
) -> tuple[dict[str, int], tuple[int, ...], tuple[int, ...]]:
    indices = {normalise_column_name(name): index for index, name in reversed(list(enumerate(header)))}
    reserved_names = {normalise_column_name(name) for role, name in overrides if role != "period"}
    # Strip a structure prefix (doc.year) and a bracketed unit.
    for index, name in enumerate(header):
        bare_name = normalise_column_name(
            re.sub(r"^\s*(doc|text|meta|metadata)\.|\(.*\)|\[.*\]", "", name.lower())
        )
        if normalise_column_name(name) not in reserved_names:
            indices.setdefault(bare_name, index)
    candidates = {
        role: [indices[name] for name in names if name in indices and name not in reserved_names]
        for role, names in _NAME_LISTS_BY_ROLE.items()
    }
    if indices.keys() >= _SHARED_TASK_NAMES:
        candidates["id"].append(indices["sentenceid"])
    # Only in quanteda's layout is the keyword a concordance hit.
    if not (candidates["left"] and candidates["right"]):
        for role, name in (("left", "pre"), ("hit", "keyword"), ("right", "post")):
            candidates[role] = [index for index in candidates[role] if index != indices.get(name)]
    candidates |= {
        role: [indices[normalise_column_name(name)]]
        if name and normalise_column_name(name) in indices
        else []
        for role, name in overrides
    }
    roles = {role: role_indices[0] for role, role_indices in candidates.items() if role_indices}
    if roles.get("lemma") == roles.get("word"):
        roles.pop("lemma", None)
    if ("start" in roles) != ("end" in roles):
        roles = {role: index for role, index in roles.items() if role not in ("start", "end")}
    if "text" in roles and "left" not in roles:
        roles.pop("hit", None)
    used_indices = {*roles.values(), *candidates["date"]}
    # A column such as "speaker" stays available under its own name.
    used_indices -= {roles.get("author")} - {indices.get("author")}
    metadata_indices = tuple(
        index for index, name in enumerate(header) if index not in used_indices and name.strip()
    )
    return roles, tuple(candidates["date"]), metadata_indices


def strip_decimal_zero(value: str) -> str:
    """Return ``value`` without the ".0" that spreadsheets append to integers."""
    return value[:-2] if value.endswith(".0") and value[:-2].isdecimal() else value
