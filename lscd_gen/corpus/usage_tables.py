"""Selection and sampling of usages from input that lists one usage per row."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lscd_gen.corpus.evidence import EXCLUSION_REASONS, NAME_SAMPLE_SIZE, HitStatus, open_hit_classifier
from lscd_gen.corpus.hit_table import HitTable
from lscd_gen.corpus.items import Text, Token, UsageRow, compute_fingerprint
from lscd_gen.corpus.language import fold_word, lemmatise_word, modernise_typography
from lscd_gen.corpus.sampling import compute_sampling_order
from lscd_gen.corpus.search_result import SearchResult
from lscd_gen.corpus.spans import find_first_hit, validate_span
from lscd_gen.corpus.stream import DUPLICATE_REASON, Corpus
from lscd_gen.corpus.targets import Target, split_tag
from lscd_gen.errors import Argument, InputError
from lscd_gen.schemas.text import Concordance, Usage

_INVALID_SPAN_REASON = "offsets that miss the word"


def select_usages(corpus: Corpus, targets: Sequence[Target], sample: int | None, seed: int) -> SearchResult:
    """Select and sample the usages of a usage list. Curated rows are kept even if they are names or copies.

    Args:
        corpus: A corpus whose items are usages.
        targets: The words to select. Empty selects all.
        sample: Maximum usages per word and period, or None for all.
        seed: Seed of the sample.

    Returns:
        The sampled usages, with occurrence counts.

    Raises:
        InputError: No row is valid, or an identifier is duplicated.
    """
    valid_usages, names = _read_usages(corpus, targets)
    periods = corpus.get_periods()
    usage_groups, name_groups = _group_usages(valid_usages), _group_usages(names)
    usage_by_word = {usage.word: usage for usage in valid_usages}
    words = list(usage_by_word)
    if targets:
        selected = (
            [
                name
                for name, example in usage_by_word.items()
                if _matches_target(target, name, example.headword, example.pos)
            ]
            or [target.name]
            for target in targets
        )
        words = list(dict.fromkeys(word for group in selected for word in group))
    elif not valid_usages:
        raise InputError(
            f"{corpus.build_summary('usages')}",
            t"If the rows do not name their word, pass {Argument('words')}.",
        )
    ordered_usages = {
        (word, period.label): usages if sample is None else _order_usages(usages, seed)
        for word in words
        for period in periods
        if (usages := usage_groups[word, period.label])
    }

    def get_unsampled_usages(word: str, period: str, limit: int | None = None) -> list[Usage]:
        return [] if sample is None else ordered_usages.get((word, period), [])[sample:][:limit]

    concordance = Concordance(
        words=words,
        periods=periods,
        usages=[usage for usages in ordered_usages.values() for usage in usages[:sample]],
        language=corpus.language,
        sample=sample,
        occurrences={
            word: {period.label: len(usage_groups[word, period.label]) for period in periods}
            for word in words
        },
        account=corpus.build_summary("usages"),
        names=[
            usage for group in name_groups.values() for usage in _order_usages(group, seed)[:NAME_SAMPLE_SIZE]
        ],
        name_counts={
            word: {period.label: len(name_groups.get((word, period.label), ())) for period in periods}
            for word in dict.fromkeys(usage.word for usage in names)
        },
    )
    return SearchResult(concordance, get_unsampled_usages)


def _group_usages(usages: list[Usage]) -> dict[tuple[str, str], list[Usage]]:
    groups = defaultdict(list)
    for usage in usages:
        groups[usage.word, usage.period].append(usage)
    return groups


def _read_usages(corpus: Corpus, targets: Sequence[Target]) -> tuple[list[Usage], list[Usage]]:
    """Return the usable usages and the usages in names, in input order. Record the other rows as excluded."""
    outside_texts: list[Text] = []
    labelled_texts = list(corpus.iter_texts("Reading", None, outside_texts.append))
    labelled_texts += (("", text) for text in outside_texts)
    rows = [(label, row) for label, row in labelled_texts if isinstance(row, UsageRow)]
    _normalise_words([row for _, row in rows if not row.curated], corpus.language)
    valid_rows = []
    for label, row in rows:
        usage = _convert_row(row, label, targets, corpus.language)
        if isinstance(usage, Usage):
            valid_rows.append((row, usage))
        elif label:
            corpus.record_exclusion(usage)
    statuses = _classify_rows(valid_rows, corpus.language)
    usages: dict[int, Usage] = {}
    names = []
    seen_keys: set[tuple[str, object]] = set()
    usages_by_id: dict[tuple[str, str], Usage] = {}
    # Sort by year, so that a repeated row counts at its earliest date.
    for index, (row, usage) in sorted(enumerate(valid_rows), key=lambda entry: entry[1][0].year or 0):
        if not usage.period:
            continue
        if not usage.id:
            usage = usage.model_copy(update={"id": f"{usage.word}#{_compute_usage_key(usage) >> 16:012x}"})
        if statuses[index] == HitStatus.NAME:
            names.append(usage)
        if reason := EXCLUSION_REASONS.get(statuses[index]):
            corpus.record_exclusion(reason)
            continue
        key = (
            usage.word,
            (row.id, usage.context, usage.start) if row.curated else _compute_usage_key(usage),
        )
        if key in seen_keys:
            corpus.record_exclusion(DUPLICATE_REASON)
            continue
        seen_keys.add(key)
        if usages_by_id.setdefault((usage.word, usage.id), usage) is not usage:
            raise InputError(
                f"Two usages of {usage.word} have the id {usage.id!r}.",
                t"If that column identifies documents, pass {Argument('columns', {'document': 'NAME'})}.",
            )
        is_formula = statuses[index] == HitStatus.FORMULA
        usages[index] = usage.model_copy(update={"is_formula": True}) if is_formula else usage
    return [usages[index] for index in sorted(usages)], names


def _classify_rows(rows: list[tuple[UsageRow, Usage]], language: str) -> list[HitStatus]:
    """Return the status of each of ``rows``. A usage outside the periods has an empty period."""
    statuses = [HitStatus.USABLE] * len(rows)
    indices_by_word: dict[str, list[int]] = defaultdict(list)
    with open_hit_classifier(language) as classifier:
        table = HitTable(language)
        for index, (row, usage) in enumerate(rows):
            if row.curated:
                continue
            # Any other tag describes the row's target word, not this occurrence.
            tokens = [Token(usage.start, usage.end, "", "name")] if row.pos == "name" else None
            if usage.period:
                classifier.observe_text(row, classifier.get_period_index(usage.period))
            hit = usage.word, usage.start, usage.end
            table.add_hits(
                replace(row, tokens=tokens), classifier.get_period_index(usage.period or None), [hit]
            )
            indices_by_word[usage.word].append(index)
        classifier.add_table(table)
        targets = [Target(word, (word,), split_tag(word)[1]) for word in indices_by_word]
        for word, word_statuses in classifier.classify_hits(targets).items():
            for index, status in zip(indices_by_word[word], word_statuses.tolist(), strict=True):
                row = rows[index][0]
                # The input's own word and offsets outrank a capital letter.
                if not (status == HitStatus.NAME and row.span and row.word and row.pos != "name"):
                    statuses[index] = HitStatus(status)
    return statuses


def _normalise_words(rows: list[UsageRow], language: str) -> None:
    """Merge variants such as "Plant" and "plant ". Case is preserved in German, where it is distinctive."""
    words = {row.word: " ".join(modernise_typography(row.word).split()).rstrip(".,;") for row in rows}
    normalised_words = set(words.values())
    for row in rows:
        word = words[row.word]
        row.word = word.lower() if word.lower() in normalised_words and language != "de" else word


def _convert_row(row: UsageRow, period: str, targets: Sequence[Target], language: str) -> Usage | str:
    """Return the usage in ``row``, or the reason for excluding it."""
    word = row.word or _infer_word(row, targets, language)
    if not word:
        return "without the word"
    lemma, pos = _get_lemma_and_pos(row, word)
    if targets and not any(_matches_target(target, word, lemma, pos) for target in targets):
        return "of other words"
    spellings = next((target.spellings for target in targets if target.name == word), (lemma,))
    span = validate_span(row, lemma, language) if row.span else find_first_hit(row.text, spellings, language)
    if not span:
        return _INVALID_SPAN_REASON if row.span else "without the word"
    return build_usage(row, word, span, period)


def build_usage(row: UsageRow, word: str, span: tuple[int, int], period: str) -> Usage:
    """Return ``row`` as a usage of ``word`` at ``span`` in ``period``."""
    lemma, pos = _get_lemma_and_pos(row, word)
    return Usage(
        id=row.id,
        word=word,
        context=row.text,
        start=span[0],
        end=span[1],
        lemma=lemma if lemma != word else "",
        pos=pos.replace("name", "noun"),
        period=period,
        date=row.date,
        year=row.year,
        document=row.document,
        source=row.source,
        metadata=row.metadata,
        author=row.author,
    )


def _get_lemma_and_pos(row: UsageRow, word: str) -> tuple[str, str]:
    lemma, pos = split_tag(word)
    return row.lemma or lemma, row.pos or pos


def _infer_word(row: UsageRow, targets: Sequence[Target], language: str) -> str:
    """Infer the target word of a row that does not name it."""
    marked_text = row.text[slice(*row.span)] if row.span else row.text
    for target in targets:
        if find_first_hit(marked_text, target.spellings, language):
            return target.name
    parts = marked_text.strip(".,;:!? ").split() if row.span else []
    return " ".join(lemmatise_word(part, language) for part in parts)


def _matches_target(target: Target, word: str, lemma: str, pos: str) -> bool:
    same_pos = not target.pos or target.pos == pos
    return target.name == word or (same_pos and fold_word(lemma) in map(fold_word, target.spellings))


def _compute_usage_key(usage: Usage) -> int:
    return compute_fingerprint(f"{usage.context[: usage.start]}0{usage.context[usage.start :]}")


def _order_usages(usages: list[Usage], seed: int) -> list[Usage]:
    keys = np.array([compute_fingerprint(f"{usage.id}0{usage.context}") for usage in usages], np.uint64)
    documents = np.array([compute_fingerprint(usage.document or usage.id) for usage in usages], np.uint64)
    return [usages[index] for index in compute_sampling_order(keys, documents, seed)]
