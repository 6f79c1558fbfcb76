"""Finding senses and change from existing judgments, by people or by a model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Self

from lscd_gen.annotation.agreement import compute_agreement
from lscd_gen.api.analysis import Analysis
from lscd_gen.change import detect_changes
from lscd_gen.corpus import Periods, Source
from lscd_gen.corpus.encodings import Encoding, merge_encoding
from lscd_gen.corpus.judgments import PairTable, Rating, describe_skipped_judgments, read_ratings
from lscd_gen.corpus.usage_index import build_usage_index, read_usage_rows
from lscd_gen.errors import Argument, InputError
from lscd_gen.progress import track_progress
from lscd_gen.report.graph_layout import lay_out_graph
from lscd_gen.schemas.findings import Entry, Findings, Signature
from lscd_gen.schemas.sense import AnnotatedUsage
from lscd_gen.schemas.text import Layout, Period, Usage
from lscd_gen.senses.clustering import NOISE_LABEL
from lscd_gen.senses.description import describe_senses
from lscd_gen.senses.numbering import renumber_senses
from lscd_gen.senses.usage_graph import UsageGraph, build_usage_graphs, check_graph_sizes
from lscd_gen.storage.output_files import ANNOTATOR_PREFIX, USAGES_FILE
from lscd_gen.version import __version__

MAX_SENSE_COUNT_CELLS = 50_000_000
"""Usages × senses, per word. The change statistics hold several dense float64 matrices of this size."""


def cluster(
    source: Source,
    judgments: PairTable | None = None,
    periods: Periods = None,
    *,
    language: str | None = None,
    seed: int = 0,
    layout: Layout | None = None,
    encoding: Encoding = "utf-8",
) -> Analysis:
    """Find senses and change by the rules of DWUG. No model, offsets or dates are needed.

    Args:
        source: A DWUG directory, the output directory of ``annotate``, or a list of usages with identifiers.
        judgments: A file, a directory, a data frame or a list of ``Judgment``s. Defaults to those in the
            directory of ``source``.
        periods: As in ``analyse``. Defaults to the input's own periods.
        language: The language code. Detected by default.
        seed: The random seed of the clustering and the significance tests.
        layout: Columns, encoding and date format, for input that is ambiguous without them.
        encoding: Overrides the encoding of ``layout``.

    Returns:
        Each word's senses, usage graph and changes, and the annotators' agreement.

    Raises:
        InputError: If the input is invalid, or ``judgments`` is None and ``source`` is not a path. Also
            if a word exceeds ``MAX_GRAPH_USAGES`` or ``MAX_SENSE_COUNT_CELLS``.
    """
    source_path = Path(source).expanduser() if isinstance(source, str | PathLike) else None
    if judgments is None:
        if source_path is None:
            raise InputError(t"{Argument('judgments')} is required when the usages are not given as a path.")
        judgments = source_path.parent if source_path.is_file() else source_path
    if source_path and (source_path / USAGES_FILE).is_file():
        source = source_path / USAGES_FILE
    layout = merge_encoding(layout, encoding)
    left_out: Counter[str] = Counter()
    row_errors: list[str] = []
    usage_index = build_usage_index(read_usage_rows(source, layout, left_out), language, needs_offsets=False)
    usage_index.left_out += left_out
    concordance = usage_index.assign_periods(periods, layout.group)
    # Checked before the judgments are read, which takes longer than reading the usages.
    check_graph_sizes(concordance.usages)
    ratings = read_ratings(judgments, usage_index, layout, row_errors)
    model_output = _AnnotateOutput.parse_fields(concordance.usages, ratings)
    graphs = build_usage_graphs(usage_index.usages, ratings, concordance.usages)
    entries = [
        _build_entry(word, graph, model_output, concordance.periods, usage_index.language, seed)
        for word, graph in track_progress(graphs.items(), "Clustering", len(graphs), "word")
    ]
    findings = Findings(
        signature=Signature(version=__version__, language=usage_index.language, seed=seed),
        periods=concordance.periods,
        entries=entries,
        account=concordance.account,
        agreement=compute_agreement([edge for graph in graphs.values() for edge in graph.judgments]),
        notes=[
            f"The judgments and substitutes include those of the model {name}."
            for name in model_output.model_names
        ]
        + ([describe_skipped_judgments(row_errors)] if row_errors else []),
    )
    return Analysis(detect_changes(findings))


@dataclass(frozen=True)
class _AnnotateOutput:
    """The model output in the tables that ``annotate`` saves. This is the only parser of its two formats.

    The tables may be edited or merged with human judgments, so their cells are the only record:

    - ``judgments.csv``, column ``annotator``: ``lscd-gen:JUDGE:MODEL``. ``MODEL`` may contain colons.
    - ``usages.csv``, column ``substitutes``: words joined by ``"; "``, beside a ``definition`` column.

    Attributes:
        model_names: The models among the annotators, sorted.
        definitions: (Word, usage id) → its definition; empty for other inputs.
        substitutes: (Word, usage id) → its substitutes; empty for other inputs.
    """

    model_names: list[str]
    definitions: dict[tuple[str, str], str]
    substitutes: dict[tuple[str, str], list[str]]

    @classmethod
    def parse_fields(cls, usages: Sequence[Usage], ratings: Sequence[Rating]) -> Self:
        """Parse the metadata of ``usages`` and the annotator names of ``ratings``."""
        annotators = {rating.annotator for rating in ratings}
        model_names = {
            name.split(":", 2)[-1] for name in annotators if name.startswith(f"{ANNOTATOR_PREFIX}:")
        }
        rows = {(usage.word, usage.id): usage.metadata for usage in usages}
        return cls(
            model_names=sorted(model_names),
            definitions={key: row.get("definition", "") for key, row in rows.items()},
            substitutes={
                key: [*filter(None, row.get("substitutes", "").split("; "))] for key, row in rows.items()
            },
        )


def _build_entry(
    word: str,
    graph: UsageGraph,
    model_output: _AnnotateOutput,
    periods: list[Period],
    language: str,
    seed: int,
) -> Entry:
    labels = graph.find_senses(seed)
    usage_count, sense_count = int((labels != NOISE_LABEL).sum()), int(labels.max()) + 1
    if usage_count * sense_count > MAX_SENSE_COUNT_CELLS:
        raise InputError(
            f"The judgments divide {usage_count:,} usages of {word} into {sense_count:,} senses; the limit "
            f"for that many usages is {MAX_SENSE_COUNT_CELLS // usage_count:,} senses.",
            "Add judgments that connect related usages, or use fewer usages.",
        )
    usages = [
        AnnotatedUsage(
            **dict(usage),
            sense=None if label == NOISE_LABEL else label + 1,
            typicality=typicality,
            substitutes=model_output.substitutes[word, usage.id],
        )
        for usage, label, typicality in zip(
            graph.usages, labels.tolist(), graph.compute_typicality(labels), strict=True
        )
    ]
    # Selecting a sense's definition needs an embedder, so usages get their definitions afterwards.
    senses = describe_senses(usages, {}, language)
    usages = [
        usage.model_copy(update={"definition": model_output.definitions[word, usage.id]}) for usage in usages
    ]
    names = [period.label for period in periods]
    period_pairs = dict.fromkeys([(names[0], names[-1]), *pairwise(names)] if len(names) > 1 else [])
    relatedness = [graph.compute_relatedness(before, after) for before, after in period_pairs]
    entry = Entry(word=word, usages=usages, senses=senses, graph=lay_out_graph(graph, labels, relatedness))
    return renumber_senses(entry, periods)
