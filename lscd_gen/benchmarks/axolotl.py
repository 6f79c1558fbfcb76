"""AXOLOTL-24: assignment of new usages to an old dictionary's senses or to novel senses."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score, f1_score

from lscd_gen.benchmarks.matching_items import (
    MatchedItem,
    MatchingItem,
    build_matching_result,
    build_target_usage,
    predict_log_odds,
)
from lscd_gen.benchmarks.protocol import EvaluationContext
from lscd_gen.benchmarks.scores import BenchmarkResult, Score, compute_mean_score
from lscd_gen.corpus.encodings import Encoding
from lscd_gen.corpus.files import read_lines
from lscd_gen.corpus.language import detect_language
from lscd_gen.dictionary.matching import MATCH_FEATURES
from lscd_gen.dictionary.reading import read_dictionary
from lscd_gen.errors import InputError
from lscd_gen.schemas.arrays import Floats
from lscd_gen.schemas.dictionary import ListedSense
from lscd_gen.schemas.text import Usage

_FILE_PATTERN = "axolotl*.tsv"
_REQUIRED_COLUMNS = ("word", "sense_id", "gloss", "example", "indices_target_token", "period")


class AxolotlBenchmark:
    """One language's file, or a directory of such files."""

    def matches_path(self, path: Path) -> bool:
        """Return True if ``path`` is or contains a file named ``axolotl*.tsv``."""
        return path.match(_FILE_PATTERN) or any(path.glob(_FILE_PATTERN))

    def score_model(self, path: Path, context: EvaluationContext) -> BenchmarkResult:
        """Return ARI and F1 of the model in ``context``, with baselines, for each file in ``path``."""
        scores, all_matches = [], []
        for file in sorted(path.glob(_FILE_PATTERN)) if path.is_dir() else [path]:
            language, items = read_axolotl(file, context.layout.encoding)
            matches, log_odds = predict_log_odds(items, context.get_model(language))
            # Adding 1 makes the similarities positive, so that this baseline predicts no novel sense.
            similarities = [match.features[..., MATCH_FEATURES.index("context")] + 1 for match in matches]
            for prefix, predictions in (
                ("", log_odds),
                ("baseline: nearest gloss by embedding, ", similarities),
                ("baseline: the first listed sense, ", predict_first_sense(matches)),
            ):
                scores += [
                    score.model_copy(update={"name": f"{prefix}{score.name} ({language})"})
                    for score in compute_axolotl_scores(matches, predictions)
                ]
            all_matches += matches
        return build_matching_result(scores, all_matches)


def read_axolotl(path: Path, encoding: Encoding = "utf-8") -> tuple[str, list[MatchingItem]]:
    """Read one language's file.

    Args:
        path: The file.
        encoding: Its text encoding.

    Returns:
        The detected language code, and one item per word: the new period's usages, with the old period's
        senses and examples as the dictionary.

    Raises:
        InputError: If a column is missing.
    """
    table = csv.DictReader(read_lines(path, encoding), delimiter="\t", restval="")
    if missing_columns := [name for name in _REQUIRED_COLUMNS if name not in (table.fieldnames or ())]:
        raise InputError(f"{path} has no column {missing_columns[0]!r}.")
    rows_by_word: dict[str, list[dict[str, str]]] = defaultdict(list)
    for row in table:
        rows_by_word[row["word"]].append(row)
    language = detect_language(
        row["example"] for rows in list(rows_by_word.values())[:50] for row in rows[:3]
    )
    items = []
    for word, rows in rows_by_word.items():
        new_rows = [row for row in rows if row["period"] == "new"]
        senses = read_dictionary(
            ListedSense(
                id=row["sense_id"], headword=word, definition=row["gloss"] or word, examples=[row["example"]]
            )
            for row in rows
            if row["period"] == "old"
        )
        if new_rows and senses:
            labels = [row["sense_id"] for row in new_rows]
            gold = np.equal.outer(labels, [sense.id for sense in senses]).astype(float)
            items.append(
                MatchingItem([_parse_usage(row, language) for row in new_rows], senses, gold, labels)
            )
    return language, items


def compute_axolotl_scores(matches: Sequence[MatchedItem], log_odds: Sequence[Floats]) -> list[Score]:
    """Compute the task's two metrics.

    Args:
        matches: One item per word.
        log_odds: For each item, a usages × senses matrix. A usage with no positive value is assigned
            its cluster as a novel sense.

    Returns:
        The mean ARI and the mean macro F1 over words.
    """
    ari_values, f1_values = [], []
    for match, matrix in zip(matches, log_odds, strict=True):
        sense_indices = np.where(matrix.max(1) > 0, matrix.argmax(1), -1)
        labels = np.where(sense_indices < 0, -1 - np.array(match.clusters), sense_indices)
        ari_values.append(adjusted_rand_score(match.item.labels, labels))
        has_old_sense = match.item.gold.any(1)
        if has_old_sense.any():
            gold_indices = match.item.gold.argmax(1)[has_old_sense]
            f1_values.append(
                f1_score(gold_indices, sense_indices[has_old_sense], average="macro", zero_division=0)
            )
        else:
            f1_values.append(float((sense_indices < 0).all()))
    words = [match.word for match in matches]
    return [compute_mean_score("ARI", ari_values, words), compute_mean_score("F1", f1_values, words)]


def predict_first_sense(matches: Sequence[MatchedItem]) -> list[Floats]:
    """Return log odds that assign every usage in ``matches`` the first sense.

    This baseline is strong where words have few senses.
    """
    return [np.ones_like(match.item.gold) for match in matches]


def _parse_usage(row: dict[str, str], language: str) -> Usage:
    start, _, end = row["indices_target_token"].split(";")[0].partition(":")
    if start.isdecimal() and end.isdecimal() and int(start) < int(end) <= len(row["example"]):
        return Usage(id="", word=row["word"], context=row["example"], start=int(start), end=int(end))
    return build_target_usage(row["word"], row["example"], language)
