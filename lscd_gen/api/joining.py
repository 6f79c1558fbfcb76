"""Combining the findings of two runs on the same corpus."""

from lscd_gen.errors import Argument, InputError
from lscd_gen.schemas.findings import Findings, Signature

_IGNORED_SETTINGS = {"version", "engine"}
"""Runs that differ only in these read the same usages with the same model and prompt."""
_SETTINGS_WITH_ARGUMENTS = {"language", "model", "sample", "seed", "within"}


def join_findings(first: Findings, second: Findings) -> Findings:
    """Concatenate the entries of two runs. The caller must merge their logs and run change detection.

    Args:
        first: Supplies the signature and the summary of the input.
        second: Its entries follow those of ``first``.

    Returns:
        Findings whose ``corrections`` are only those that its entries already reflect.

    Raises:
        InputError: The runs share a word, or differ in signature, periods or token counts.
    """
    validate_distinct_words(first, [entry.word for entry in second.entries])
    validate_same_signature(first.signature, second.signature)
    if first.periods != second.periods:
        raise InputError(
            f"The analyses have different periods: {_format_periods(first)} and {_format_periods(second)}."
        )
    if first.tokens != second.tokens:
        raise InputError(
            "The analyses are of different corpora: "
            f"their token counts by period are {first.tokens} and {second.tokens}."
        )
    notes = list(dict.fromkeys([*first.notes, *second.notes]))
    screened, chosen = (first, second) if first.vocabulary else (second, first)
    if screened.vocabulary:
        words = ", ".join(entry.word for entry in chosen.entries)
        notes.append(f"These words were added after the vocabulary screen: {words}.")
    if first.agreement or second.agreement:
        notes.append("Annotator agreement is omitted, because it was computed before two runs were joined.")
    applied_log = [
        revision
        for findings in (first, second)
        for revision in findings.corrections
        if any(entry.word == revision.word for entry in findings.entries)
    ]
    return first.model_copy(
        update={
            "entries": [*first.entries, *second.entries],
            "corrections": applied_log,
            "revised": first.revised or second.revised,
            "vocabulary": screened.vocabulary,
            "agreement": [],
            "notes": notes,
        }
    )


def validate_distinct_words(findings: Findings, words: list[str]) -> None:
    """Raise ``InputError`` if ``findings`` has an entry for one of ``words``."""
    if shared_words := [entry.word for entry in findings.entries if entry.word in words]:
        raise InputError(f"The analysis already contains {', '.join(map(repr, shared_words))}.")


def validate_same_signature(expected: Signature, actual: Signature) -> None:
    """Raise ``InputError`` if ``actual`` differs from ``expected`` in a setting that affects results."""
    for name, value in expected:
        if name not in _IGNORED_SETTINGS and value != getattr(actual, name):
            advice = (
                t"Analyse the new words with {Argument(name, value)}."
                if name in _SETTINGS_WITH_ARGUMENTS and value
                else "Analyse all the words in one run."
            )
            raise InputError(
                f"The words cannot be tested together, because their {name} differs: "
                f"{value!r} and {getattr(actual, name)!r}.",
                advice,
            )


def _format_periods(findings: Findings) -> str:
    return str([(period.label, period.start, period.end) for period in findings.periods])
