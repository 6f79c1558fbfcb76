"""A stub of the calibrated model whose senses follow from one topic word in the context."""

import zlib

import numpy as np

from lscd_gen.api.analyse import analyse_concordance
from lscd_gen.api.analysis import Analysis
from lscd_gen.engines.protocol import EngineIdentity
from lscd_gen.schemas.arrays import normalise_vectors
from lscd_gen.schemas.reading import Reading
from lscd_gen.schemas.text import Concordance, Period, Usage
from tests.senses.vectors import PROFILE

TOPICS = ("cheese", "screen", "timid")


class TopicModel:
    profile, language, prompt_digest, embedder_name = PROFILE, "en", "p", "stub"
    identity = EngineIdentity("stub", "", "stub")
    notes, refine_relatedness, supports_generation = (), None, False

    def __init__(self):
        self.read_ids = []

    def annotate_usages(self, usages, describe=True):
        self.read_ids += [usage.id for usage in usages]
        return [Reading(self.embed_usage(usage)) for usage in usages]

    def embed_usage(self, usage):
        vector = np.eye(32)[[topic in usage.context for topic in TOPICS].index(True)]
        # Unsampled usages are less typical than any sampled one, as a usage from another period tends to be.
        noise_scale = 0.1 if usage.id.startswith("rest") else 0.05
        noise = np.random.default_rng(zlib.crc32(usage.id.encode())).normal(0, noise_scale, 32)
        return normalise_vectors(vector + noise).astype(np.float32)

    def compute_relatedness(self, first, second):
        return PROFILE.compute_relatedness(first @ second.T)

    def embed_texts(self, texts):
        assert not texts
        return []


def build_periods(count):
    return [Period(label=f"{year}s", start=year, end=year + 9) for year in range(1900, 1900 + 10 * count, 10)]


def build_usages(table, prefix):
    """Return ``table[period][topic]`` usages of *mouse*, each in its own document."""
    return [
        Usage(
            id=f"{prefix}-{period.label}-{topic}-{index}",
            word="mouse",
            context=f"mouse: {index}, {topic}",
            start=0,
            end=5,
            period=period.label,
            year=period.start,
        )
        for period, counts in zip(build_periods(len(table)), table, strict=True)
        for topic, count in zip(TOPICS, counts, strict=False)
        for index in range(count)
    ]


def analyse_topics(sampled_table, unsampled_table=(), **fields):
    """Return the analysis of the two count tables, and the ids of the unsampled usages that were read."""
    sampled, unsampled = build_usages(sampled_table, "sample"), build_usages(unsampled_table, "rest")
    periods, model = build_periods(len(sampled_table)), TopicModel()
    occurrences = {
        period.label: sum(usage.period == period.label for usage in sampled + unsampled) for period in periods
    }
    concordance = Concordance(
        words=["mouse"],
        periods=periods,
        usages=sampled,
        language="en",
        occurrences={"mouse": occurrences},
        **fields,
    )

    def get_unsampled_usages(word, period, limit=None):
        return [usage for usage in unsampled if (usage.word, usage.period) == (word, period)][:limit]

    findings = analyse_concordance(concordance, model, 0, get_unsampled_usages=get_unsampled_usages)
    return Analysis(findings), model.read_ids[len(sampled) :]
