"""Compare substitutes with masked BERT's on lexsub, and definitions with flan-t5-base's on WSsim.

Run as: python -m evals.accuracy.substitutes_and_definitions DATA [--model NAME]
"""

import argparse
from pathlib import Path

import numpy as np

from lscd_gen import Annotator
from lscd_gen.annotation.context_window import extract_window
from lscd_gen.annotation.features import embed_texts
from lscd_gen.annotation.parsing import contains_headword
from lscd_gen.benchmarks.lexsub import read_lexsub, score_substitutes
from lscd_gen.benchmarks.scores import compute_mean_score
from lscd_gen.benchmarks.wssim import read_wssim
from lscd_gen.config import get_cache_directory
from lscd_gen.engines.factory import open_embedder

BERT_MODEL = "google-bert/bert-base-uncased"
FLAN_MODEL = "google/flan-t5-base"
FLAN_BATCH_SIZE = 20
# This differs from lscd-gen's own embedder, so that the metric is independent of the system.
SCORING_EMBEDDER = "sentence-transformers/all-mpnet-base-v2"
ACCURACY_NAME = "Nearest gloss is the best rated"


def print_scores(title, scores):
    print(title, *(f"  {score.name}: {score}" for score in scores), sep="\n", flush=True)


def compare_substitutes(directory, annotator):
    usages, gold = read_lexsub(directory)
    for name, system in (("lscd-gen", annotator), ("Masked BERT", Annotator(BERT_MODEL, language="en"))):
        print_scores(name, score_substitutes(usages, gold, system.substitute(usages)).scores)


def generate_flan_definitions(usages):
    """Return a definition for each of ``usages``, from the same context window that lscd-gen uses."""
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(FLAN_MODEL)
    model = AutoModelForSeq2SeqLM.from_pretrained(FLAN_MODEL)
    prompts = [
        f"{''.join(extract_window(usage))} What is the definition of {usage.word}?" for usage in usages
    ]
    definitions = []
    for start in range(0, len(prompts), FLAN_BATCH_SIZE):
        batch = tokenizer(prompts[start : start + FLAN_BATCH_SIZE], padding=True, return_tensors="pt")
        definitions += tokenizer.batch_decode(
            model.generate(**batch, max_new_tokens=24), skip_special_tokens=True
        )
    return definitions


def compare_definitions(directory, annotator):
    items, embedder = read_wssim(directory), open_embedder(SCORING_EMBEDDER, get_cache_directory())
    usages = [usage for item in items for usage in item.usages]
    words = [usage.word for usage in usages]
    best_masks = [ratings == ratings.max() for item in items for ratings in item.gold]
    glosses_by_item = [embed_texts(embedder, [sense.definition for sense in item.senses]) for item in items]
    glosses_by_usage = [
        glosses for item, glosses in zip(items, glosses_by_item, strict=True) for _ in item.usages
    ]
    print_scores("Chance", [compute_mean_score(ACCURACY_NAME, [mask.mean() for mask in best_masks], words)])
    hits = {}
    for name, define_usages in (("lscd-gen", annotator.define), ("flan-t5-base", generate_flan_definitions)):
        definitions = define_usages(usages)
        rows = zip(definitions, embed_texts(embedder, definitions), glosses_by_usage, best_masks, strict=True)
        hits[name] = np.array(
            [bool(text) and mask[(glosses @ vector).argmax()] for text, vector, glosses, mask in rows]
        )
        metrics = {
            ACCURACY_NAME: hits[name],
            "Circular": [
                contains_headword(text, usage, "en") for text, usage in zip(definitions, usages, strict=True)
            ],
            "Empty": [not text for text in definitions],
        }
        print_scores(name, [compute_mean_score(metric, values, words) for metric, values in metrics.items()])
    differences = 1.0 * hits["lscd-gen"] - hits["flan-t5-base"]
    print_scores("lscd-gen minus flan-t5-base", [compute_mean_score("Difference", differences, words)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory that contains lexsub/ and wssim/")
    parser.add_argument("--model", help="the model to evaluate; by default, the English default")
    arguments = parser.parse_args()
    annotator = Annotator(arguments.model, language="en")
    compare_substitutes(arguments.data / "lexsub", annotator)
    compare_definitions(arguments.data / "wssim", annotator)
