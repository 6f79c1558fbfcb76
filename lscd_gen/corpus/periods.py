"""Parsing of period specifications, and assignment of texts to periods."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from lscd_gen.corpus.dates import AD_REGEX, BC_REGEX, format_year
from lscd_gen.corpus.items import Text
from lscd_gen.errors import Argument, InputError
from lscd_gen.schemas.text import Period

Periods = str | int | Sequence[str | int | Period | tuple[int, int]] | None

_UNDATED_REASON = "undated"
_OUT_OF_RANGE_REASON = "outside the periods"
_YEARS_BY_STEP_NAME = {"year": 1, "decade": 10, "century": 100}
_EARLIER_LABEL_PATTERN = re.compile(r"old|earl|before|pre\b", re.I)
_YEAR_REGEX = rf"(?:{AD_REGEX} ?)?(-?\d{{1,4}}) ?(?:({BC_REGEX})|({AD_REGEX}))?"
_SPAN_PATTERN = re.compile(rf"{_YEAR_REGEX}(?:(s)|\s*(?:[-–—:]|\.\.|to)\s*{_YEAR_REGEX})?", re.I)
# Without an era or three digits, a label such as 2 or 18-25 is the name of a group.
_YEAR_LABEL_PATTERN = re.compile(rf"\d{{3}}|{BC_REGEX}|{AD_REGEX}", re.I)


class PeriodAssigner:
    """Assigns texts to periods by year (explicit spans or a fixed step) or by group name.

    Args:
        periods: Spans, a step, group names, or None to use the input's own groups.
        is_grouped: Compare undated groups; spans of years then only filter the texts.
    """

    def __init__(self, periods: Periods, is_grouped: bool = False) -> None:
        if isinstance(periods, str | int):
            periods = [part for part in re.split("[,;]", str(periods)) if part.strip()]
        specification = list(periods or ())
        self._step = _parse_step(str(specification[0])) if len(specification) == 1 else None
        has_years = not self._step and any(_parse_period(part).start is not None for part in specification)
        parsed_periods = [] if self._step else [_parse_period(part, has_years) for part in specification]
        self._spans = sorted(
            (period for period in parsed_periods if period.start is not None),
            key=lambda period: period.start or 0,
        )
        self._group_names = [period.label for period in parsed_periods if period.start is None]
        self._is_grouped = is_grouped
        self._years_by_label: dict[str, set[int]] = {}
        self._unassigned_years: set[int] = set()
        self._unassigned_groups: set[str] = set()
        if self._spans and self._group_names:
            raise _build_syntax_error(self._group_names[0])
        if is_grouped and self._step:
            raise InputError(
                t"{Argument('periods')} can't be a step ({specification[0]}) when {Argument('group')} is set."
            )
        for earlier, later in pairwise(self._spans):
            if _contains_year(earlier, later.start or 0):
                raise InputError(
                    f"The periods {earlier.label} and {later.label} overlap: a period includes both its ends."
                )

    @property
    def is_unspecified(self) -> bool:
        """True if neither periods nor groups were requested."""
        return not (self._step or self._spans or self._group_names or self._is_grouped)

    def split_at_median(self, years: Iterable[int]) -> None:
        """Define two periods that each contain about half of ``years``."""
        counts = sorted(Counter(years).items())
        cumulative_counts = list(accumulate(count for _, count in counts))
        if len(counts) == 1:
            self._spans = [_build_span(counts[0][0], counts[0][0])]
        elif counts:
            split_index = min(
                range(len(counts) - 1),
                key=lambda index: abs(2 * cumulative_counts[index] - cumulative_counts[-1]),
            )
            self._spans = [
                _build_span(counts[0][0], counts[split_index][0]),
                _build_span(counts[split_index + 1][0], counts[-1][0]),
            ]

    def assign_period(self, text: Text) -> str | None:
        """Record ``text`` and return the label of its period, or None if it has none."""
        label = self._find_label(text)
        years = self._unassigned_years if label is None else self._years_by_label.setdefault(label, set())
        if text.year is not None:
            years.add(text.year)
        if label is None and text.group:
            self._unassigned_groups.add(text.group)
        return label

    def get_exclusion_reason(self, text: Text) -> str:
        """Return the reason why ``text`` has no period."""
        if self._is_grouped and not text.group:
            return "in no group"
        return (
            _UNDATED_REASON
            if text.year is None and not (self._group_names and text.group)
            else _OUT_OF_RANGE_REASON
        )

    def get_periods(self) -> list[Period]:
        """Return the periods in order, after all texts are assigned.

        Raises:
            InputError: A requested period has no text.
        """
        requested_labels = self._group_names or [span.label for span in self._spans if not self._is_grouped]
        for label in requested_labels:
            if label not in self._years_by_label:
                raise self._build_empty_period_error(label)
        if not self._years_by_label:
            raise self._build_empty_period_error("")
        if self._spans and not self._is_grouped:
            return self._spans
        periods_by_label = {label: self._build_observed_period(label) for label in self._years_by_label}
        sorted_labels = sorted(
            periods_by_label,
            key=lambda label: (periods_by_label[label].start or 0, _get_natural_sort_key(label)),
        )
        return [periods_by_label[label] for label in self._group_names or sorted_labels]

    def _find_label(self, text: Text) -> str | None:
        if self._spans or self._step:
            if text.year is None:
                return None
            if self._step:
                start = text.year - text.year % self._step
                return _format_span(start, start + self._step - 1)
            label = next((span.label for span in self._spans if _contains_year(span, text.year)), None)
            if label is None or not self._is_grouped:
                return label
        return (
            text.group if text.group and (not self._group_names or text.group in self._group_names) else None
        )

    def _build_observed_period(self, label: str) -> Period:
        years = self._years_by_label[label]
        if self._is_grouped:
            return Period(label=label)
        if self._step:
            start = min(years) - min(years) % self._step
            return _build_span(start, start + self._step - 1)
        if _SPAN_PATTERN.fullmatch(label) and _YEAR_LABEL_PATTERN.search(label):
            return _parse_period(label).model_copy(update={"label": label})
        return Period(label=label, start=min(years, default=None), end=max(years, default=None))

    def _build_empty_period_error(self, label: str) -> InputError:
        years = self._unassigned_years.union(*self._years_by_label.values())
        groups = ", ".join(sorted({*self._unassigned_groups, *self._years_by_label})[:20])
        if self._group_names:
            return (
                InputError(f"No text is in {label!r}. The groups are: {groups}.")
                if groups
                else _build_syntax_error(label)
            )
        if self._is_grouped:
            return InputError(t"No text in the periods has a value in the {Argument('group')} column.")
        if not years:
            return InputError(
                "No text has a date.",
                "Put a year in the file or directory names, or add a metadata table.",
                t"To specify the date column, pass {Argument('columns', {'date': 'NAME'})}.",
                t"To compare undated directories, pass {Argument('group', 'folder')}.",
            )
        return InputError(
            f"The period {label} contains no text. "
            f"The input ranges from {format_year(min(years))} to {format_year(max(years))}."
        )


def _parse_step(step_text: str) -> int | None:
    name = step_text.strip().lower()
    years = re.fullmatch(r"([1-9]\d{0,2})|([1-9]\d{0,3})[ -]?y(?:ears?)?", name)
    return (
        int(years[1] or years[2])
        if years
        else _YEARS_BY_STEP_NAME.get(name.replace("ies", "y").removesuffix("s"))
    )


def _parse_period(specification: str | int | Period | tuple[int, int], has_years: bool = False) -> Period:
    """Parse ``specification``. If ``has_years``, a range such as 1-99 is a span, not a group name."""
    if isinstance(specification, Period):
        return specification
    if isinstance(specification, tuple | list):
        return _build_span(*specification)
    label = str(specification).strip()
    match = _SPAN_PATTERN.fullmatch(label)
    if not match or not (_YEAR_LABEL_PATTERN.search(label) or (match[5] and has_years)):
        return Period(label=label)
    start_text, start_bc, start_ad, decade_suffix, end_text, end_bc, _ = match.groups()
    # In 100-44 BC the era applies to both years.
    start = -abs(int(start_text)) if start_bc or (end_bc and not start_ad) else int(start_text)
    if end_text:
        return _build_span(start, -abs(int(end_text)) if end_bc else int(end_text))
    return _build_span(start, start + 9 if decade_suffix else start)


def _build_span(start: int, end: int) -> Period:
    if end < start:
        raise InputError(f"The period {start}-{end} ends before it starts.")
    return Period(label=_format_span(start, end), start=start, end=end)


def _format_span(start: int, end: int) -> str:
    return format_year(start) if start == end else f"{format_year(start)}-{format_year(end)}"


def _contains_year(period: Period, year: int) -> bool:
    end = period.start if period.end is None else period.end
    return period.start is not None and end is not None and period.start <= year <= end


def _get_natural_sort_key(label: str) -> tuple[bool, str]:
    """Return a key that sorts 2 before 10, and "old" before "new"."""
    return not _EARLIER_LABEL_PATTERN.match(label), re.sub(r"\d+", lambda digits: digits[0].zfill(12), label)


def _build_syntax_error(label: str) -> InputError:
    return InputError(
        f"Can't read the period {label[:60]!r}. "
        "Give spans such as 1790-1900,1950-2026 or AD 1-99, or a step such as decade."
    )
