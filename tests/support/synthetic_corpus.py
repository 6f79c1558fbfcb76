"""A synthetic corpus in which one word changes its meaning."""

import random

from lscd_gen.schemas.text import Document

PERIODS = "1800-1899,1900-1999"
TOPICS = {
    "birds": ("crane heron sparrow raven swallow", "nested flew sang perched", "marsh reeds willow pond"),
    "machines": (
        "winch tractor drill pulley engine",
        "lifted rusted hauled stalled",
        "dock quarry yard depot",
    ),
    "food": ("bread cheese soup apple pudding", "cooled tasted spoiled baked", "kitchen pantry oven table"),
    "people": ("doctor teacher sailor farmer lawyer", "spoke argued laughed waited", "hall court inn office"),
}
ADVERBS = ["often", "slowly", "twice", "quietly", "again", "once", "seldom", "always", "today", "early"]


def build_sentence(rng, topic, is_later, noun=None):
    nouns, verbs, locations = (words.split() for words in TOPICS[topic])
    noun = noun or rng.choice(nouns)
    if noun == "crane" and is_later:
        _, verbs, locations = (words.split() for words in TOPICS["machines"])
    adverbs = " ".join(rng.sample(ADVERBS, 2))
    return f"The {noun} {rng.choice(verbs)} near the {rng.choice(locations)} {adverbs}."


def build_synthetic_corpus(seed=0):
    """Return 40 documents in which only *crane* changes meaning, with frequency, name and OCR distractors."""
    rng, documents = random.Random(seed), []
    for index in range(40):
        is_later = index >= 20
        sentences = [build_sentence(rng, topic, is_later) for topic in TOPICS for _ in range(25)]
        topic = "machines" if is_later else "birds"
        sentences += [build_sentence(rng, "food", is_later, "cheese") for _ in range(20 * is_later)]
        sentences += [build_sentence(rng, topic, False, name) for name in ("Baker", "Baker", "Baker")]
        sentences += [build_sentence(rng, "machines", is_later, "laser" if is_later else "bellows")]
        sentences += ["Down tlhe road went Zorba." if is_later else "Down tbe road."]
        rng.shuffle(sentences)
        documents.append(Document(id=f"d{index}", text=" ".join(sentences), year=1880 + index))
    return documents
