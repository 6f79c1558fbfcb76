"""Analysing more words with the settings of an existing analysis."""

from lscd_gen.api.analyse import analyse, build_signature
from lscd_gen.api.annotator import ModelArgument, resolve_annotator
from lscd_gen.api.joining import validate_distinct_words, validate_same_signature
from lscd_gen.calibration.pair_scorers import attach_pair_scorer
from lscd_gen.corpus import Layout, Source, Words
from lscd_gen.corpus.dates import format_year
from lscd_gen.corpus.targets import parse_targets
from lscd_gen.dictionary.reading import Dictionary
from lscd_gen.errors import InputError
from lscd_gen.schemas.findings import Findings
from lscd_gen.schemas.text import Period
from lscd_gen.senses.clusterer import Clusterer


def analyse_added_words(
    findings: Findings,
    source: Source,
    words: Words,
    *,
    model: ModelArgument,
    layout: Layout | None,
    clusterer: Clusterer | None,
    dictionary: Dictionary | None,
    antedate: bool,
) -> Findings:
    """Return the findings of ``words`` alone. The other parameters are those of ``Analysis.add_words``."""
    signature = findings.signature
    if not signature.model:
        raise InputError("Words cannot be added to an analysis whose senses come from existing judgments.")
    if words is not None and not isinstance(words, str):
        words = list(words)
    validate_distinct_words(findings, [target.name for target in parse_targets(words)])
    annotator = resolve_annotator(signature.model if model is None else model)
    # An incompatible model fails here, before the corpus is read.
    calibrated_model = attach_pair_scorer(
        annotator.get_calibrated_model(signature.language), signature.judge or "vectors"
    )
    validate_same_signature(
        signature,
        build_signature(calibrated_model, signature.sample, signature.seed, signature.within, clusterer),
    )
    return analyse(
        source,
        words,
        [_build_period_request(period) for period in findings.periods],
        language=signature.language,
        sample=signature.sample,
        seed=signature.seed,
        model=annotator,
        layout=layout,
        judge="pairs" if signature.judge else "vectors",
        clusterer=clusterer,
        dictionary=dictionary,
        antedate=antedate,
        within=signature.within,
    ).findings


def _build_period_request(period: Period) -> Period:
    """Return a span unchanged, and a named group without its observed years, which would select by date."""
    if period.start is None or period.end is None:
        return period
    start, end = format_year(period.start), format_year(period.end)
    return period if period.label in (start, f"{start}-{end}") else Period(label=period.label)
