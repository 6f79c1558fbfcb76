"""Fit the model that tells an inflected English verb (she ground it) from its homograph (the ground).

python -m evals.training.english_verbs SEMCOR.jsonl.gz

Prints the accuracy on homographs in held-out documents, then fits on all documents and writes the model.
"""

import gzip
import json
import math
import sys
import zlib
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from lscd_gen.corpus import morphology
from lscd_gen.corpus.english_lemmas import IRREGULAR_LEMMAS
from lscd_gen.corpus.language import is_known_word, lemmatise_word
from lscd_gen.corpus.matcher import list_lemmas
from lscd_gen.corpus.morphology.english import list_context_features
from lscd_gen.corpus.morphology.rules import Occurrence

SOURCE = "Fitted on SemCor 3.0 (Miller et al.), Copyright Princeton University, under the WordNet licence."
MIN_WEIGHT = 0.4
INFINITIVE_FEATURES = {f"-1 {word}" for word in ("to", "will", "shall", "can", "may", "must", "would")}


class Example(NamedTuple):
    form: str
    lemma: str
    pos: str
    features: list[str]
    is_held_out: bool

    @property
    def is_inflected_verb(self):
        return self.pos == "v" and self.form != self.lemma


def read_examples(path):
    """Yield each single word with a sense."""
    with gzip.open(path, "rt", encoding="utf-8") as file:
        for row in map(json.loads, file):
            is_held_out = zlib.crc32(row["document"].encode()) % 5 == 0
            for start, end, lemma, synset in row["senses"]:
                form = row["text"][start:end].lower()
                if form.isalpha() and lemma.isalpha() and not form.endswith("ing"):
                    features = list_context_features(Occurrence(row["text"], start, end))
                    yield Example(form, lemma, synset.split(".")[-2], features, is_held_out)


def fit_weights(examples):
    """Return the feature weights, and the intercept less the log-odds of the training labels."""
    # A present-tense base form has the contexts of a past form; an infinitive does not.
    examples = [
        example
        for example in examples
        if example.pos != "v" or example.is_inflected_verb or INFINITIVE_FEATURES & {*example.features}
    ]
    vectoriser = CountVectorizer(analyzer=list, min_df=10)
    matrix = vectoriser.fit_transform(example.features for example in examples)
    labels = np.array([example.is_inflected_verb for example in examples])
    classifier = LogisticRegression(max_iter=300).fit(matrix, labels)
    weights = zip(vectoriser.get_feature_names_out(), classifier.coef_[0], strict=True)
    return (
        {feature: round(float(weight), 1) for feature, weight in weights if abs(weight) >= MIN_WEIGHT},
        classifier.intercept_[0] - math.log(labels.mean() / (1 - labels.mean())),
    )


def iter_homographs(examples):
    """Yield each irregular verb form that is also a noun or another verb, its lemmas and its log-odds."""
    attested_verbs = {example.lemma for example in examples if example.pos == "v"}
    examples_by_form = defaultdict(list, {form: [] for form in IRREGULAR_LEMMAS})
    for example in examples:
        examples_by_form[example.form].append(example)
    for form, form_examples in sorted(examples_by_form.items()):
        lemmas = list_lemmas(form, "en")
        # A participle that is used as an adjective (given, hired) is still a form of its verb.
        if (
            len(lemmas) == 1
            or form.endswith(("ed", "en", "rn"))
            or (form.endswith("s") and not form.endswith("ves"))
        ):
            continue
        verbs = [lemma for lemma in lemmas[1:] if is_verb_lemma(lemma) and not lemma.endswith("f")]
        other_lemmas = [lemma for lemma in lemmas[1:] if lemma not in verbs and form.endswith("s")]
        if not form.endswith("s") and (
            lemmatise_word(f"{form}s", "en") == form or any(example.pos == "n" for example in form_examples)
        ):
            other_lemmas.insert(0, form)
        verb_count = sum(example.is_inflected_verb for example in form_examples)
        if verbs and other_lemmas and (verb_count or IRREGULAR_LEMMAS.get(form) in (*verbs, *other_lemmas)):
            log_odds = math.log((verb_count + 2) / (len(form_examples) - verb_count + 2))
            # The counts say nothing about a verb that the corpus lacks.
            yield form, verbs[0], other_lemmas[0], log_odds if verbs[0] in attested_verbs else 0


def is_verb_lemma(lemma):
    stems = (lemma, lemma.removesuffix("e"), lemma + lemma[-1], lemma.replace("ie", "y"))
    return any(is_known_word(f"{stem}ing", "en") for stem in stems)


def fit_model(examples):
    weights, offset = fit_weights(examples)
    homographs = {
        form: [verb, other_lemma, round(float(log_odds + offset), 1)]
        for form, verb, other_lemma, log_odds in iter_homographs(examples)
    }
    return {"source": SOURCE, "homographs": homographs, "weights": weights}


def main(path):
    examples = list(read_examples(path))
    model = fit_model([example for example in examples if not example.is_held_out])
    counts = Counter()
    for example in examples:
        form, _, _, features, is_held_out = example
        if is_held_out and form in model["homographs"]:
            log_odds = model["homographs"][form][2] + sum(model["weights"].get(name, 0) for name in features)
            counts[example.is_inflected_verb, bool(log_odds > 0)] += 1
    print(f"Held-out homographs by (is verb, predicted verb): {dict(counts)}")
    output_path = Path(morphology.__file__).with_name("english_verbs.json")
    output_path.write_text(json.dumps(fit_model(examples), separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
