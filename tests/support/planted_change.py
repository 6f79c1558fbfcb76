"""Small corpora in which only *crane* changes its contexts, from the topic of birds to that of machines."""

import random

import numpy as np

from lscd_gen import Document
from tests.support.fake_models import draw_vector, embed_senses

PERIODS = "1800-1899,1900-1999"
TOPICS = {
    "birds": "heron sparrow raven swallow nest feather marsh lagoon willow pond beak wing",
    "machines": "winch tractor drill pulley engine steel dock quarry depot cable piston rust",
    "food": "bread cheese soup apple pudding kitchen pantry oven butter flour spoon sugar",
    "law": "lawyer judge court verdict jury witness statute trial prison oath appeal clerk",
    "music": "violin piano choir melody organ drum flute concert rhythm trumpet opera chord",
    "weather": "storm cloud frost thunder breeze snow drizzle fog sleet gale mist rainbow",
}


def build_sentences(rng, is_later):
    """Return one document's sentences as lists of words."""
    sentences = []
    for topic, words in TOPICS.items():
        sentences += [rng.sample(words.split(), 5) for _ in range(6)]
        if topic == ("machines" if is_later else "birds"):
            sentences += [[*rng.sample(words.split(), 4), "crane"] for _ in range(3)]
    return sentences


def build_documents(years=(*range(1880, 1890), *range(1900, 1910)), seed=0):
    """Return a document for each of `years`. *crane* changes in 1900, when *laser* also appears."""
    rng, documents = random.Random(seed), []
    for index, year in enumerate(years):
        sentences = build_sentences(rng, year >= 1900)
        sentences += [[*rng.sample(TOPICS["music"].split(), 4), "laser"] for _ in range(3 * (year >= 1900))]
        text = " ".join(f"{' '.join(words)}." for words in sentences)
        documents.append(Document(id=f"d{index}", text=text, year=year))
    return documents


def get_topic(usage):
    """Return the topic of the sentence that contains `usage`, or None outside these corpora."""
    start = usage.context.rfind(".", 0, usage.start) + 1
    words = set(usage.context[start:].partition(".")[0].split())
    return next((topic for topic, members in TOPICS.items() if len(words & set(members.split())) >= 4), None)


def embed_topics(usages):
    """A model function that separates these topics, and the senses of the bundled set."""
    return np.array(
        [
            draw_vector(topic) + 0.3 * draw_vector(usage.id) if (topic := get_topic(usage)) else vector
            for usage, vector in zip(usages, embed_senses(usages), strict=True)
        ]
    )
