"""Lexical substitution (Erk, McCarthy and Gaylord): the precision of a model's substitutes."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from lscd_gen.annotation.parsing import contains_headword
from lscd_gen.benchmarks.protocol import EvaluationContext
from lscd_gen.benchmarks.scores import BenchmarkResult, compute_mean_score
from lscd_gen.corpus.encodings import Encoding
from lscd_gen.corpus.language import fold_word, lemmatise_word
from lscd_gen.corpus.readers.columns import parse_span
from lscd_gen.corpus.readers.dwug import read_dwug_table
from lscd_gen.dictionary.matching import locate_word
from lscd_gen.errors import InputError
from lscd_gen.schemas.text import Usage


class LexsubBenchmark:
    """A directory with ``uses.tsv``, ``judgments.tsv`` and ``vocab.tsv``."""

    def matches_path(self, path: Path) -> bool:
        """Return True if the directory ``path`` contains ``vocab.tsv``."""
        return (path / "vocab.tsv").is_file()

    def score_model(self, path: Path, context: EvaluationContext) -> BenchmarkResult:
        """Return the precision of the substitutes that the model in ``context`` gives for ``path``."""
        usages, gold = read_lexsub(path, context.layout.encoding)
        readings = context.get_model("en").annotate_usages(usages)
        return score_substitutes(usages, gold, [reading.substitutes for reading in readings])


def read_lexsub(directory: Path, encoding: Encoding = "utf-8") -> tuple[list[Usage], list[Counter[str]]]:
    """Return the usages in ``directory``, and for each usage the annotator count of each substitute.

    The files are decoded with ``encoding``.
    """
    usages = {}
    for location, row in read_dwug_table(
        directory / "uses.tsv", ("dataid", "context", "indices_target_token", "lemma"), encoding
    ):
        word = row["lemma"].rsplit(".", 1)[0]
        # Many offsets in the data set are wrong, so they only select the nearest occurrence.
        approximate_start = parse_span(row["indices_target_token"], location)[0]
        usage = locate_word(word, row["context"], "en", approximate_start)
        if usage is None:
            raise InputError(f"{location}: the lemma {word!r} is not in the context.")
        usages[row["dataid"]] = usage.model_copy(update={"id": row["dataid"]})
    counts: dict[str, Counter[str]] = {usage_id: Counter() for usage_id in usages}
    for location, row in read_dwug_table(directory / "judgments.tsv", ("instanceid", "label"), encoding):
        if row["instanceid"] not in counts:
            raise InputError(f"{location}: there is no usage {row['instanceid']!r}.")
        if row["label"].strip("-"):
            counts[row["instanceid"]][fold_word(row["label"])] += 1
    return list(usages.values()), list(counts.values())


def score_substitutes(
    usages: Sequence[Usage], gold: Sequence[Counter[str]], predictions: Sequence[Sequence[str]]
) -> BenchmarkResult:
    """Compare predicted substitutes with the annotators', ignoring inflection.

    Args:
        usages: English usages.
        gold: For each usage, the annotator count of each substitute.
        predictions: For each usage, its substitutes, best first. A missing substitute counts as wrong.

    Returns:
        Precision at 1 and 3, the share of invalid lists, and a baseline that ignores the context.
    """
    words = [usage.word for usage in usages]
    gold_lemmas = [set(map(_lemmatise_phrase, counts)) for counts in gold]
    hits = [
        [_lemmatise_phrase(substitute) in lemmas for substitute in substitutes]
        for substitutes, lemmas in zip(predictions, gold_lemmas, strict=True)
    ]
    is_invalid = [
        len(set(map(_lemmatise_phrase, substitutes))) < len(substitutes)
        or any(contains_headword(substitute, usage, "en") for substitute in substitutes)
        for usage, substitutes in zip(usages, predictions, strict=True)
    ]
    counts_by_word: dict[str, Counter[str]] = defaultdict(Counter)
    for word, counts in zip(words, gold, strict=True):
        counts_by_word[word] += counts
    baseline_hits = [
        any(_lemmatise_phrase(mode) in lemmas for mode, _ in (counts_by_word[word] - counts).most_common(1))
        for word, counts, lemmas in zip(words, gold, gold_lemmas, strict=True)
    ]
    return BenchmarkResult(
        [
            compute_mean_score("Precision at 1", [sum(row[:1]) for row in hits], words),
            compute_mean_score("Precision at 3", [sum(row[:3]) / 3 for row in hits], words),
            compute_mean_score("Lists with a repeat or the word itself", is_invalid, words),
            compute_mean_score(
                "baseline: precision at 1 of people's favourite for the word's other usages",
                baseline_hits,
                words,
            ),
        ],
        words,
        rows=[
            {
                "word": usage.word,
                "id": usage.id,
                "substitutes": "; ".join(substitutes),
                "gold": "; ".join(counts),
            }
            for usage, substitutes, counts in zip(usages, predictions, gold, strict=True)
        ],
    )


def _lemmatise_phrase(phrase: str) -> str:
    return " ".join(fold_word(lemmatise_word(word, "en")) for word in phrase.replace("-", " ").split())
