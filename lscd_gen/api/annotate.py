"""``annotate``: DURel judgments for given pairs of usages."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from lscd_gen.annotation.calibrated_model import CalibratedModel
from lscd_gen.annotation.pair_scoring import Judge, Scores, build_judgment, expand_to_input_order
from lscd_gen.api.analyse import build_signature
from lscd_gen.api.annotator import Annotator, ModelArgument, resolve_annotator
from lscd_gen.calibration.pair_scorers import load_pair_scorer
from lscd_gen.config import PathLike
from lscd_gen.corpus.encodings import Encoding, merge_encoding
from lscd_gen.corpus.judgments import PairTable
from lscd_gen.corpus.pairs import Pairs, PairSource, read_pairs
from lscd_gen.errors import ModelError
from lscd_gen.export.judgments import format_judgments_table
from lscd_gen.export.tables import build_usage_table, format_csv
from lscd_gen.schemas.findings import Signature
from lscd_gen.schemas.reading import Judgment
from lscd_gen.schemas.sense import AnnotatedUsage
from lscd_gen.schemas.text import Layout
from lscd_gen.storage.atomic_write import write_files
from lscd_gen.storage.output_files import ANNOTATOR_PREFIX, JUDGMENTS_FILE, USAGES_FILE

ANNOTATION_FILES = (JUDGMENTS_FILE, USAGES_FILE, "signature.json")


@dataclass(frozen=True, repr=False)
class Annotations:
    """The result of ``annotate``: a sequence with one ``Judgment`` per pair, in input order.

    Attributes:
        pairs: The input pairs.
        scores: Each pair's unrounded score, or NaN if it could not be judged.
        usages: The usages, with their definitions and substitutes.
        annotator: The value of the ``annotator`` column in the saved judgments.
        signature: The settings that reproduce the result.
        notes: Limitations of the model.
    """

    pairs: Pairs
    scores: Scores
    usages: list[AnnotatedUsage]
    annotator: str
    signature: Signature
    notes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, index: int) -> Judgment:
        index = range(len(self))[index]
        _, first_id, second_id = self.pairs.names[index]
        return build_judgment(first_id, second_id, self.scores[index], self.pairs.reasons.get(index, ""))

    def __iter__(self) -> Iterator[Judgment]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        return f"<Annotations of {len(self):,} pairs>"

    def save(self, folder: PathLike) -> Path:
        """Write the judgments in DURel's format, the usages and the signature.

        Args:
            folder: The output directory.

        Returns:
            The path of the judgments file.

        Raises:
            StorageError: Writing failed, or would overwrite another annotator's judgments.
        """
        contents = (
            format_judgments_table(self.pairs, self.scores, self.annotator),
            format_csv(build_usage_table(self.usages)),
            self.signature.model_dump_json(indent=1),
        )
        return write_files(Path(folder), dict(zip(ANNOTATION_FILES, contents, strict=True)))


def annotate(
    source: PairSource,
    pairs: PairTable | None = None,
    *,
    judge: Judge = "vectors",
    describe: bool = True,
    language: str | None = None,
    model: ModelArgument = None,
    layout: Layout | None = None,
    encoding: Encoding = "utf-8",
) -> Annotations:
    """Judge pairs of usages on the DURel scale, and generate a definition and substitutes for each usage.

    Args:
        source: A DWUG or DURel directory, a WiC or MCL-WiC file, a table with two contexts per row, a list
            of pairs of ``Usage`` objects, or a list of usages.
        pairs: The pairs to judge, for a list of usages. Defaults to all pairs of each word.
        judge: ``"vectors"`` compares sense vectors. ``"pairs"`` prompts the model with each pair, which
            requires a strong model and is much slower.
        describe: If False, skip the definitions and substitutes.
        language: A language code. By default it is detected.
        model: An ``Annotator``, or any value of its ``model`` argument.
        layout: Columns, encoding and date format, for input that is ambiguous without them.
        encoding: Overrides the encoding of ``layout``.

    Returns:
        A judgment for each pair, and the annotated usages.

    Raises:
        InputError: The input is invalid.
        ModelError: The model is unavailable, or is unsuitable for the language or for ``judge``.
    """
    annotator = resolve_annotator(model)
    input_pairs = read_pairs(source, pairs, language or annotator.language, merge_encoding(layout, encoding))
    calibrated_model = _load_model(annotator, input_pairs)
    scorer = load_pair_scorer(calibrated_model, judge)
    readings = calibrated_model.annotate_usages(input_pairs.usages, describe=describe)
    scores = expand_to_input_order(
        input_pairs, scorer.compute_scores(input_pairs.usages, input_pairs.indices, readings)
    )
    reasons = dict.fromkeys(np.flatnonzero(np.isnan(scores)).tolist(), "the model gave none of the labels")
    usages = [
        AnnotatedUsage(**dict(usage), definition=reading.definition, substitutes=list(reading.substitutes))
        for usage, reading in zip(input_pairs.usages, readings, strict=True)
    ]
    signature = build_signature(calibrated_model, None, 0)
    return Annotations(
        pairs=replace(input_pairs, reasons=reasons | input_pairs.reasons),
        scores=scores,
        usages=usages,
        annotator=f"{ANNOTATOR_PREFIX}:{judge}:{calibrated_model.identity.model}",
        signature=signature.model_copy(update={"judge": "" if judge == "vectors" else judge}),
        notes=calibrated_model.notes,
    )


def _load_model(annotator: Annotator, pairs: Pairs) -> CalibratedModel:
    """Return the model for ``pairs``. For cross-lingual pairs it may support only the words' own language."""
    try:
        return annotator.get_calibrated_model(pairs.language)
    except ModelError as error:
        # A failure to load one language's default model must not select another language's.
        languages = {pairs.language, pairs.word_language}
        if (
            len(languages) == 1
            or len({annotator.create_feature_extractor(code).identity.model for code in languages}) > 1
        ):
            raise
        calibrated_model = annotator.get_calibrated_model(pairs.word_language)
        cause = error.format_message(lambda _: None)
        note = f"Judgments of the usages in '{pairs.language}' are unreliable. {cause}"
        return replace(calibrated_model, notes=(*calibrated_model.notes, note))
