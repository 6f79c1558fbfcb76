"""CPU seconds and peak memory of every command and its function, at three sizes, without the model's time.

python -m evals.speed.commands DWUG [--model NAME] [--only COMMAND ...] [--sizes SIZE ...]

Lists of usages are the DWUG data's first word, its first three and its first thirty; "one-word" has as many
usages, all copies of one word's. Running text is 0.2, 2 and 20 million words, spliced of halves of sentences
from the State of the Union addresses. A job that has to load a model is run again, so that its readings come
from the cache.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from lscd_gen.config import ENGLISH_MODEL
from lscd_gen.showcase import addresses

SIZES = {"small": (1, 0.1), "usual": (3, 1), "large": (30, 10)}
"""Words, and the length of the text as a multiple of the addresses'."""
PERIODS = "1790-1900,1950-2026"
WORDS = "board,charge,court,field,interest,land,order,state,trade,work"
MEANING = "a vessel that sails the sea"
TIMED = """import sys, lscd_gen as g
{call}
print('transformers' in sys.modules, file=sys.stderr)"""


def build_jobs(model, words):
    """Name → the command's arguments and the same call in Python. Later jobs read what ``analyse`` saved."""
    model_options, text = ["--model", model], ["text", "--periods", PERIODS, "--model", model]
    keywords = f"periods='{PERIODS}', sample=10, model='{model}'"
    return {
        "usages": (
            ["usages", *text[:3], "--words", WORDS],
            f"g.usages('text', '{WORDS}', '{PERIODS}')",
        ),
        "discover": (
            ["discover", *text, "--candidates", "5", "--sample", "10"],
            f"g.discover('text', candidates=5, {keywords})",
        ),
        "words-for": (
            ["words-for", *text, "--meaning", MEANING, "--sample", "3"],
            f"g.words_for('{MEANING}', 'text', {keywords.replace('=10', '=3')})",
        ),
        "analyse": (
            ["analyse", "dwug", *model_options, "--out", "saved"],
            f"g.analyse('dwug', model='{model}')",
        ),
        "one-word": (
            ["analyse", "one/uses.csv", *model_options],
            f"g.analyse('one/uses.csv', model='{model}')",
        ),
        "annotate": (["annotate", "dwug", *model_options], f"g.annotate('dwug', model='{model}')"),
        "cluster": (["cluster", "dwug"], "g.cluster('dwug')"),
        "evaluate": (["evaluate", "dwug", *model_options], f"g.evaluate('dwug', model='{model}')"),
        "calibrate": (["calibrate", "dwug", *model_options], f"g.calibrate('dwug', model='{model}')"),
        "report": (["report", "saved"], "g.Analysis.load('saved').save('saved')"),
        "export": (
            ["export", "saved", "--format", "xlsx"],
            "g.Analysis.load('saved').export('saved', 'xlsx')",
        ),
        "compare": (
            ["compare", "saved", words[0], words[-1]],
            f"g.compare('saved', *{words[:1] + words[-1:]})",
        ),
    }


def write_inputs(directory, dwug, size):
    count, scale = SIZES[size]
    words = []
    for source in sorted((dwug / "data").iterdir())[:count]:
        words.append(source.name)
        shutil.copytree(source, directory / "dwug" / "data" / source.name)
    header, *rows = (line.split("\t") for line in (source / "uses.csv").read_text("utf-8").splitlines())
    rows = [list(row) for row in rows * len(words)]
    for number, row in enumerate(rows):
        row[header.index("identifier")] += f"-{number}"
    (directory / "one").mkdir()
    (directory / "one" / "uses.csv").write_text(
        "".join("\t".join(row) + "\n" for row in [header, *rows]), "utf-8"
    )
    (directory / "text").mkdir()
    rng = random.Random(0)
    for speech in sorted(addresses().glob("speeches/*.txt")):
        sentences = [sentence.split() for sentence in speech.read_text("utf-8").split(". ")]
        pairs = (rng.choices(sentences, k=2) for _ in range(round(len(sentences) * scale)))
        spliced = (" ".join(one[: len(one) // 2] + other[len(other) // 2 :]) for one, other in pairs)
        (directory / "text" / speech.name).write_text(". ".join(spliced), "utf-8")
    return words


def measure_process(arguments, directory):
    """CPU seconds, peak megabytes, and the last line of standard error."""
    process = subprocess.Popen(
        [sys.executable, *arguments],
        cwd=directory,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    last_line = process.stderr.read().strip().rpartition("\n")[2]
    _, status, resources = os.wait4(process.pid, 0)
    return None if status else resources.ru_utime + resources.ru_stime, resources.ru_maxrss // 1024, last_line


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dwug", type=Path)
    parser.add_argument("--model", default=ENGLISH_MODEL)
    parser.add_argument("--only", nargs="+")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    options = parser.parse_args()
    for size in options.sizes:
        with TemporaryDirectory() as directory:
            words = write_inputs(Path(directory), options.dwug, size)
            for name, (arguments, call) in build_jobs(options.model, words).items():
                if options.only and name not in options.only:
                    continue
                function = ["-c", TIMED.format(call=call)]
                seconds, _, last_line = measure_process(function, directory)
                if seconds is None:
                    print(f"{size:6} {name:10} {last_line[:100]}", flush=True)
                    continue
                if last_line.endswith("True"):
                    seconds = measure_process(function, directory)[0]
                command_seconds, peak, _ = measure_process(["-m", "lscd_gen", *arguments], directory)
                print(
                    f"{size:6} {name:10} {command_seconds:5.1f} s {peak:5} MB   function {seconds:5.1f} s",
                    flush=True,
                )


if __name__ == "__main__":
    main()
