"""Discovery of changed words: screen the whole vocabulary, then test the top candidates with the model."""

from lscd_gen.annotation.calibrated_model import CalibratedModel
from lscd_gen.api.analyse import analyse_concordance
from lscd_gen.api.analysis import Analysis
from lscd_gen.api.annotator import ModelArgument, resolve_annotator
from lscd_gen.corpus import Layout, Periods, Source
from lscd_gen.corpus.search import search_corpus
from lscd_gen.corpus.stream import Corpus
from lscd_gen.corpus.targets import Target
from lscd_gen.discovery.screening import Screening, screen_vocabulary
from lscd_gen.errors import Argument, InputError
from lscd_gen.schemas.findings import Entry, Findings
from lscd_gen.schemas.text import Concordance, WordCount


def discover(
    source: Source,
    periods: Periods = None,
    *,
    candidates: int = 50,
    language: str | None = None,
    sample: int = 25,
    seed: int = 0,
    model: ModelArgument | None = None,
    layout: Layout | None = None,
) -> Analysis:
    """Find the words whose senses changed, without a word list.

    Half of the documents rank the vocabulary. The top candidates are tested on the other half, so their
    selection does not bias their p-values.

    Args:
        source: Running text, in any form that ``analyse`` accepts.
        periods: The periods to compare, as in ``analyse``.
        candidates: The number of top-ranked words to test.
        language: The language code. Defaults to the annotator's, or else is detected.
        sample: The maximum number of usages per word and period.
        seed: The seed of the document split, the samples and the tests.
        model: The model, as in ``analyse``.
        layout: Options for reading the input files.

    Returns:
        An analysis with the changed words first. Its ``findings.vocabulary`` lists new, vanished, rising
        and falling words.

    Raises:
        InputError: ``candidates`` or ``sample`` is below 1, or ``source`` cannot be screened.
    """
    for name, value in (("candidates", candidates), ("sample", sample)):
        if value < 1:
            raise InputError(t"{Argument(name)} must be at least 1, not {value}.")
    annotator = resolve_annotator(model)
    corpus = Corpus(source, periods, language or annotator.language, layout, annotator.cache_directory)
    screening = screen_vocabulary(corpus, seed)
    calibrated_model = annotator.get_calibrated_model(corpus.language)
    return Analysis(confirm_candidates(corpus, screening, calibrated_model, candidates, sample, seed))


def confirm_candidates(
    corpus: Corpus, screening: Screening, model: CalibratedModel, candidate_count: int, sample: int, seed: int
) -> Findings:
    """Analyse the top-ranked words in the held-out documents.

    Args:
        corpus: The screened corpus.
        screening: The result of ``screen_vocabulary``.
        model: The model that annotates the usages.
        candidate_count: The number of words to analyse.
        sample: The maximum number of usages per word and period.
        seed: The seed of the samples and the tests.

    Returns:
        The findings, with the changed words first.
    """
    candidates, vocabulary = screening.ranking[:candidate_count], screening.vocabulary
    turnover_words = [word_count.word for word_count in (*vocabulary.new, *vocabulary.vanished)]
    targets = [Target(word, (word,)) for word in dict.fromkeys([*candidates, *turnover_words])]
    concordance, get_unsampled_usages = search_corpus(
        corpus,
        targets,
        sample,
        seed,
        lambda text: text.document in screening.held_out_documents,
        may_be_names=False,
    )
    usages = [usage for usage in concordance.usages if usage.word in candidates]
    findings = analyse_concordance(
        concordance.model_copy(update={"words": candidates, "usages": usages}),
        model,
        seed,
        get_unsampled_usages=get_unsampled_usages,
    )
    vocabulary = vocabulary.model_copy(
        update={
            "new": _confirm_absence(vocabulary.new, concordance, concordance.periods[0].label),
            "vanished": _confirm_absence(vocabulary.vanished, concordance, concordance.periods[-1].label),
        }
    )
    notes = (
        [] if candidates else ["No word is frequent enough in both halves of the documents to be compared."]
    )
    return findings.model_copy(
        update={
            "entries": sorted(findings.entries, key=_get_sort_key),
            "vocabulary": vocabulary,
            # Words selected for having changed are a biased sample for testing laws.
            "laws": [],
            "notes": findings.notes + notes,
        }
    )


def _get_sort_key(entry: Entry) -> tuple[bool, float]:
    overall_change = entry.changes[0]
    return overall_change.verdict != "changed", -(overall_change.score or 0)


def _confirm_absence(word_counts: list[WordCount], concordance: Concordance, period: str) -> list[WordCount]:
    """Keep the words that ``concordance`` also lacks in ``period``, with its counts and a quotation.

    The corpus search matches more inflected forms than the screen does, and counts a reprint once.
    """
    first_usages = {usage.word: usage for usage in reversed(concordance.usages)}
    return [
        word_count.model_copy(
            update={
                "counts": concordance.occurrences[word_count.word],
                "quotation": first_usages.get(word_count.word),
            }
        )
        for word_count in word_counts
        if not concordance.occurrences[word_count.word][period]
    ]
