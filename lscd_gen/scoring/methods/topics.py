"""``topics``: a topic model of a word's contexts, whose topics represent its senses (Lau et al. 2012)."""

import warnings

import numpy as np
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer

from lscd_gen.change.measures import compute_shares
from lscd_gen.corpus.language_filter import get_stop_words
from lscd_gen.schemas.arrays import Floats
from lscd_gen.scoring.contexts import lemmatise_context
from lscd_gen.scoring.distributions import compare_distributions
from lscd_gen.scoring.protocol import ChangeScore, WordComparison

MAX_TOPICS = 8
_USAGES_PER_TOPIC = 10
_WINDOW_SIZE = 15
_WORDS_PER_LABEL = 4


def score_topics(comparison: WordComparison) -> ChangeScore:
    """Return the Jensen-Shannon distance between the topic shares of the periods in ``comparison``."""
    weights, labels = comparison.get_cached(_fit_topics)
    before, after = weights[comparison.before].sum(0), weights[comparison.after].sum(0)
    return compare_distributions(before, after, labels.__getitem__)


def _fit_topics(comparison: WordComparison) -> tuple[Floats, list[str]]:
    """Return the topic shares of each usage, and a label for each topic, from NMF of tf-idf vectors."""
    contexts = (lemmatise_context(usage, comparison.language) for usage in comparison.usages)
    stop_words = get_stop_words(comparison.language)
    windows = [
        [word for word in left[-_WINDOW_SIZE:] + right[:_WINDOW_SIZE] if word not in stop_words]
        for left, right in contexts
    ]
    vectoriser = TfidfVectorizer(analyzer=list, binary=True, min_df=2, max_features=5000)
    try:
        matrix = vectoriser.fit_transform(windows)
    except ValueError:  # No context word occurs in two usages.
        return np.zeros((len(windows), 0)), []
    topic_count = min(MAX_TOPICS, max(2, len(windows) // _USAGES_PER_TOPIC), *matrix.shape)
    model = NMF(topic_count, init="nndsvda", random_state=comparison.seed % 2**32)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        weights = model.fit_transform(matrix) * model.components_.sum(1)
    words = vectoriser.get_feature_names_out()
    top_words = np.argsort(-model.components_ * vectoriser.idf_, kind="stable")[:, :_WORDS_PER_LABEL]
    return compute_shares(weights), [" ".join(words[indices]) for indices in top_words]
