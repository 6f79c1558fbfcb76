"""Recall of the word search on annotated usages, and a sample of its other hits to label for precision.

python -m evals.accuracy.word_forms DATA_DIRECTORY {dev,test} {recall,misses,hits} [SET...]

Words are split by a checksum. The rules were developed on the dev half.
"""

import csv
import json
import random
import sys
import zlib
from collections import Counter
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lscd_gen.corpus.items import Text
from lscd_gen.corpus.matcher import WordMatcher
from lscd_gen.corpus.targets import Target, split_tag

CONTEXT_CHARACTERS = 250
HIT_SAMPLE_SIZE = 40


class GoldUsage(NamedTuple):
    word: str
    context: str
    start: int
    end: int


def read_rows(path, **options):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **options))


def read_dwug(directory):
    for path in sorted(directory.glob("data/*/uses.*")):
        for row in read_rows(path, delimiter="\t", quoting=csv.QUOTE_NONE):
            span = map(int, row["indexes_target_token"].split(":"))
            yield GoldUsage(split_tag(row["lemma"])[0], row["context"], *span)


def read_axolotl(path):
    """Yield the usages in ``path``. Without offsets, a hit anywhere in the example counts."""
    for row in read_rows(path, delimiter="\t"):
        if example := row["example"].strip() and row["example"]:
            span = row["indices_target_token"].split(";")[0] or f"0:{len(example)}"
            yield GoldUsage(row["word"], example, *map(int, span.split(":")))


def read_senses(path):
    for row in read_rows(path):
        yield GoldUsage(row["word"], row["context"], int(row["start"]), int(row["end"]))


def read_wic(path):
    for line in path.read_text(encoding="utf-8").splitlines():
        word, _, indices, *sentences = line.split("\t")
        for index, sentence in zip(map(int, indices.split("-")), sentences, strict=True):
            tokens = sentence.split(" ")
            start = sum(len(token) + 1 for token in tokens[:index])
            yield GoldUsage(word, sentence, start, start + len(tokens[index]))


def read_mcl_wic(path):
    for row in json.loads(path.read_text(encoding="utf-8")):
        for side in "12":
            span = int(row[f"start{side}"]), int(row[f"end{side}"])
            yield GoldUsage(row["lemma"], row[f"sentence{side}"], *span)


DATA_SETS = {
    "dwug_en": ("en", read_dwug, "dwug_en"),
    "semcor_wsi": ("en", read_senses, "senses/semcor_wsi.csv"),
    "wic": ("en", read_wic, "wic/dev.data.txt"),
    "dwug_de": ("de", read_dwug, "dwug_de"),
    "dwug_de_sense": ("de", read_senses, "senses/dwug_de_sense.csv"),
    "nordiachange": ("no", read_dwug, "nordiachange"),
    "axolotl_fi": ("fi", read_axolotl, "axolotl24/axolotl.dev.fi.tsv"),
    "axolotl_ru": ("ru", read_axolotl, "axolotl24/axolotl.dev.ru.tsv"),
    "rudsi": ("ru", read_senses, "senses/rudsi.csv"),
} | {
    f"mcl_wic_{code}": (code, read_mcl_wic, f"mcl_wic/dev.{code}-{code}.data")
    for code in ("en", "fr", "ru", "ar", "zh")
}


def find_hits(matcher, usage):
    """Return the word and offsets of each hit near ``usage``."""
    offset = max(0, usage.context.rfind(" ", 0, max(0, usage.start - CONTEXT_CHARACTERS)))
    end = usage.context.find(" ", usage.end + CONTEXT_CHARACTERS)
    hits, _ = matcher.find_hits(Text(usage.context[offset : end if end > 0 else None]))
    return [GoldUsage(hit.target.name, usage.context, hit.start + offset, hit.end + offset) for hit in hits]


def overlaps_usage(usage, hit):
    return hit.word == usage.word and hit.start < usage.end and usage.start < hit.end


def format_usage(usage, width):
    word, context, start, end = usage
    text = f"{context[max(0, start - width) : start]}[{context[start:end][:60]}]{context[end : end + width]}"
    return f"{word}: {' '.join(text.split())}"


def evaluate_data_set(name, data_directory, split, mode):
    language, read_usages, path = DATA_SETS[name]
    usages = [
        usage
        for usage in read_usages(data_directory / path)
        if zlib.crc32(usage.word.encode()) % 2 == (split == "test")
    ]
    matcher = WordMatcher([Target(word, (word,)) for word in sorted({u.word for u in usages})], language)
    misses, all_hits = [], set()
    for usage in usages:
        hits = find_hits(matcher, usage)
        all_hits.update(hits)
        if not any(map(partial(overlaps_usage, usage), hits)):
            misses.append(usage)
    print(f"{name}: recall {1 - len(misses) / len(usages):.3f} of {len(usages)}; {len(all_hits)} hits")
    if mode == "misses":
        counts = Counter(format_usage(usage, 0) for usage in misses)
        print("; ".join(f"{miss} {count}" for miss, count in counts.most_common(70)))
    if mode == "hits":
        # A hit on an annotated usage is correct, so only the others need labels.
        usages_by_context = {}
        for usage in usages:
            usages_by_context.setdefault(usage.context, []).append(usage)
        unlabelled_hits = sorted(
            hit for hit in all_hits if not any(overlaps_usage(u, hit) for u in usages_by_context[hit.context])
        )
        print(f"  {len(unlabelled_hits)} hits are not annotated")
        for hit in random.Random(0).sample(unlabelled_hits, min(HIT_SAMPLE_SIZE, len(unlabelled_hits))):
            print("  " + format_usage(hit, 18))


def main(data_directory, split, mode, *names):
    csv.field_size_limit(2**30)
    for name in names or DATA_SETS:
        evaluate_data_set(name, Path(data_directory), split, mode)


if __name__ == "__main__":
    main(*sys.argv[1:])
