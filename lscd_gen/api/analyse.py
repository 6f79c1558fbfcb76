"""The analysis pipeline: usages → readings → senses → changes."""

import logging
import sys
from collections.abc import Iterator, Sequence

from lscd_gen.annotation.calibrated_model import CalibratedModel
from lscd_gen.annotation.pair_scoring import Judge
from lscd_gen.api.analysis import Analysis
from lscd_gen.api.annotator import ModelArgument, resolve_annotator
from lscd_gen.calibration.pair_scorers import attach_pair_scorer
from lscd_gen.change import detect_changes, resolve_stratum_column
from lscd_gen.corpus import Layout, Periods, Source, Words, collect_usages, search_usages
from lscd_gen.corpus.search_result import UnsampledUsageLoader
from lscd_gen.dictionary.matching import match_dictionary
from lscd_gen.dictionary.reading import Dictionary, read_dictionary
from lscd_gen.errors import Argument, InputError
from lscd_gen.schemas.findings import Entry, Findings, Signature
from lscd_gen.schemas.text import Concordance
from lscd_gen.senses.absence_search import search_absent_senses
from lscd_gen.senses.antedating import antedate_senses
from lscd_gen.senses.attributes import add_sense_attributes
from lscd_gen.senses.clusterer import Clusterer, describe_clusterer, get_min_usage_count, validate_clusterer
from lscd_gen.senses.entries import build_entries, group_vectors
from lscd_gen.senses.phrases import define_phrases
from lscd_gen.version import __version__


def analyse(
    source: Source,
    words: Words = None,
    periods: Periods = None,
    *,
    language: str | None = None,
    sample: int | None = None,
    seed: int = 0,
    model: ModelArgument = None,
    layout: Layout | None = None,
    judge: Judge = "vectors",
    clusterer: Clusterer | None = None,
    dictionary: Dictionary | None = None,
    antedate: bool = False,
    within: str = "",
) -> Analysis:
    """Find the senses of words, and how they changed between periods.

    Args:
        source: A path, a data frame, or a list of paths, ``Document``s, ``Usage``s or dicts.
        words: A list, ``"a,b"`` or ``"@FILE"``. Optional if ``source`` lists usages.
        periods: Inclusive spans (``"1790-1900,1950-2026"``) or a step (``"decade"``). Defaults to the
            input's own periods, or else its earlier and later half.
        language: The language code. Defaults to the annotator's, or else is detected.
        sample: Usages per word and period. Defaults to 50 from running text, and all of a usage list.
        seed: The random seed of sampling, clustering and significance tests.
        model: A model name or directory, a sentence-transformers model, a function from usages to vectors,
            or an ``Annotator``, which also selects the engine, profile and cache.
        layout: The input's columns, encoding and date format.
        judge: ``"pairs"`` also prompts the model with the usage pairs that decide the clustering.
        clusterer: A scikit-learn style estimator to replace correlation clustering, cloned for each word.
            It receives sense vectors; with ``metric="precomputed"`` distances, and with
            ``affinity="precomputed"`` similarities, both from 0 to 3 with the sense boundary at 1.5.
            Label -1 means no sense. A ``random_state`` of None is set to ``seed``. It is fitted on at most
            1,000 usages per word; the rest join the most related cluster.
        dictionary: The user's senses, to which usages are matched: a file, a data frame or records.
        antedate: Whether to search outside the sample for each sense's first and last usages.
        within: A metadata column, such as genre or author. Change is then tested within each of its values.

    Returns:
        Each word's senses and changes.

    Raises:
        InputError: If the input or an argument is invalid, or there are fewer than two periods.
        ModelError: If the model is unavailable or unsuitable.
    """
    validate_clusterer(clusterer, judge)
    annotator = resolve_annotator(model)
    layout = layout or Layout()
    dictionary_senses = None if dictionary is None else read_dictionary(dictionary, layout.encoding)
    if antedate and isinstance(source, Iterator):
        source = list(source)  # Antedating reads the source a second time.
    language = language or annotator.language
    concordance, get_unsampled_usages = search_usages(
        source,
        words,
        periods,
        language=language,
        sample=sample,
        seed=seed,
        layout=layout,
        cache=annotator.cache_directory,
    )
    _validate_period_count(concordance)
    within = resolve_stratum_column(within, concordance.usages)

    calibrated_model = attach_pair_scorer(annotator.get_calibrated_model(concordance.language), judge)
    findings = analyse_concordance(
        concordance, calibrated_model, seed, within, clusterer, get_unsampled_usages=get_unsampled_usages
    )
    if dictionary_senses is not None:
        findings = match_dictionary(findings, dictionary_senses, calibrated_model)
    if antedate:
        full_concordance = collect_usages(
            source,
            words,
            language=calibrated_model.language,
            sample=sys.maxsize,
            layout=layout,
            cache=annotator.cache_directory,
        )
        # An earlier usage can disprove a gain, and a later one a loss.
        findings = detect_changes(antedate_senses(findings, full_concordance.usages, calibrated_model))
    return Analysis(findings)


def analyse_concordance(
    concordance: Concordance,
    model: CalibratedModel,
    seed: int,
    within: str = "",
    clusterer: Clusterer | None = None,
    *,
    get_unsampled_usages: UnsampledUsageLoader | None = None,
) -> Findings:
    """Return the senses and changes that ``model`` finds in the sampled usages of ``concordance``.

    ``seed``, ``within`` and ``clusterer`` are as in ``analyse``. With ``get_unsampled_usages``, a sense is
    searched for outside the sample before it is called gained or lost.
    """
    readings = model.annotate_usages(concordance.usages)
    entries = build_entries(concordance, readings, model, seed, clusterer)
    entries = define_phrases(entries, model)
    vectors = group_vectors(concordance.usages, readings)
    entries = add_sense_attributes(entries, vectors, model)
    findings = Findings(
        signature=build_signature(model, concordance.sample, seed, within, clusterer),
        periods=concordance.periods,
        entries=entries,
        tokens=concordance.tokens,
        account=concordance.account,
        misassignment=model.profile.misassignment,
        notes=[*model.notes, *_build_clusterer_notes(clusterer, entries)],
    )
    findings = detect_changes(findings)
    if get_unsampled_usages is None:
        return findings
    findings = search_absent_senses(findings, vectors, get_unsampled_usages, model)
    return detect_changes(findings) if any(entry.searches for entry in findings.entries) else findings


def build_signature(
    model: CalibratedModel,
    sample: int | None,
    seed: int,
    within: str = "",
    clusterer: Clusterer | None = None,
) -> Signature:
    """Return the settings that reproduce a run of ``model``. The other arguments are as in ``analyse``."""
    return Signature(
        version=__version__,
        language=model.language,
        **vars(model.identity),
        prompt=model.prompt_digest,
        profile=model.profile.digest,
        sample=sample,
        seed=seed,
        within=within,
        judge="pairs" if model.refine_relatedness else "",
        clusterer="" if clusterer is None else describe_clusterer(clusterer),
    )


def _validate_period_count(concordance: Concordance) -> None:
    if len(concordance.periods) < 2:
        labels = [period.label for period in concordance.periods]
        raise InputError(
            t"Change detection needs at least two periods, but {Argument('periods')} resolves to {labels}.",
            t"Pass two or more, as in {Argument('periods', '1790-1900,1950-2026')}.",
        )


def _build_clusterer_notes(clusterer: Clusterer | None, entries: Sequence[Entry]) -> list[str]:
    if clusterer is None:
        return []
    name, min_count = describe_clusterer(clusterer), get_min_usage_count(clusterer)
    logging.getLogger(__name__).info("Clusterer: %s", name)
    notes = [
        f"Senses were clustered by {name}. The tests for gained and lost senses use the misassignment rate "
        "measured for the built-in clustering."
    ]
    if words := [entry.word for entry in entries if 0 < len(entry.usages) < min_count]:
        word_list = ", ".join(words)
        notes.append(
            f"The built-in clustering was used for words with fewer than {min_count} usages: {word_list}."
        )
    return notes


analyze = analyse
