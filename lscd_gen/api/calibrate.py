"""``calibrate``: fits a profile on the bundled reference set or on human judgments."""

from pathlib import Path

from lscd_gen.api.annotator import ModelArgument, resolve_annotator
from lscd_gen.benchmarks.gold import GoldSource, load_gold
from lscd_gen.calibration.gold_fitting import fit_to_gold
from lscd_gen.calibration.validation import fit_reference_profile, load_reference_set, require_min_roc_auc
from lscd_gen.config import PathLike
from lscd_gen.corpus.language import parse_language_code
from lscd_gen.schemas.profile import Profile
from lscd_gen.schemas.text import Layout
from lscd_gen.storage.atomic_write import write_files


def calibrate(
    benchmark: GoldSource | None = None,
    *,
    language: str | None = None,
    model: ModelArgument = None,
    out: PathLike | None = None,
    layout: Layout | None = None,
) -> Profile:
    """Fit a profile for a model.

    Args:
        benchmark: Human judgments: a DWUG or DURel directory, WiC or MCL-WiC data, or a table (a file, a
            data frame or records) with two contexts and a ``judgment`` or ``label`` column. Defaults to the
            bundled reference set of the language.
        language: A language code. By default it is detected from ``benchmark``, or else is English.
        model: An ``Annotator``, or any value of its ``model`` argument.
        out: A JSON file to write the profile to.
        layout: Columns, encoding and date format, for input that is ambiguous without them.

    Returns:
        The profile, for the ``profile`` argument of ``Annotator``.

    Raises:
        InputError: ``benchmark`` is invalid or too small.
        ModelError: The model fails the ROC AUC check.
    """
    annotator = resolve_annotator(model)
    language = parse_language_code(language) if language else annotator.language
    if benchmark is None:
        profile = fit_reference_profile(annotator.create_feature_extractor(language or "en"))
    else:
        gold = load_gold(benchmark, language, layout)
        extractor = annotator.create_feature_extractor(gold.language)
        profile = fit_to_gold(extractor, gold, load_reference_set(gold.language))
        require_min_roc_auc(extractor, profile)
    if out is not None:
        path = Path(out)
        write_files(path.parent, {path.name: profile.model_dump_json(indent=1)})
    return profile
