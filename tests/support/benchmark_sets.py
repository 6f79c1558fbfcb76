"""Small data sets in the benchmarks' formats, made from the bundled English usages."""

from itertools import combinations

from lscd_gen.calibration.reference_sets import load_bundled_set

USES = "lemma pos date grouping identifier description context indexes_target_token indexes_target_sentence"
JUDGMENTS = "identifier1 identifier2 annotator judgment comment lemma"


def write_table(path, header, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in [header.split(), *rows]), "utf-8")
    return path


def build_use_row(identifier, grouping=1, context="The bank was closed.", span="4:8", word="bank"):
    return word, "nn", 1800 + 100 * grouping, grouping, identifier, "", context, span, f"0:{len(context)}"


def write_word(directory, uses, judgments=()):
    """Write one word's DWUG files. Each judgment has two identifiers, a value and an optional annotator."""
    word = uses[0][0]
    write_table(directory / "data" / word / "uses.csv", USES, uses)
    rows = [
        (first_id, second_id, *(annotator or ["A"]), value, "", word)
        for first_id, second_id, value, *annotator in judgments
    ]
    if rows:
        write_table(directory / "data" / word / "judgments.csv", JUDGMENTS, rows)
    return directory


def load_labelled_words(count):
    """Return the (usage, sense) pairs of the first ``count`` bundled words, by word."""
    reference_set, words = load_bundled_set("en"), {}
    for usage, sense in zip(reference_set.usages, reference_set.senses, strict=True):
        words.setdefault(usage.word, []).append((usage, sense))
    return dict(list(words.items())[:count])


def write_dwug(directory, count=8):
    for word, members in load_labelled_words(count).items():
        uses = [
            build_use_row(usage.id, 1 + index // 4, usage.context, f"{usage.start}:{usage.end}", word)
            for index, (usage, _) in enumerate(members)
        ]
        pairs = combinations(members, 2)
        write_word(
            directory,
            uses,
            [
                (first.id, second.id, 4 if first_sense == second_sense else 1)
                for (first, first_sense), (second, second_sense) in pairs
            ],
        )
    return directory
