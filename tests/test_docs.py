"""The manual's links resolve, its commands parse, and its examples run on small inputs."""

import functools
import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from typer.main import get_command

import lscd_gen
from lscd_gen import showcase
from lscd_gen.api import annotator
from lscd_gen.calibration.reference_sets import load_bundled_set
from lscd_gen.cli import app, expand_ray_option
from lscd_gen.config import DEFAULT_MODELS
from tests.support.benchmark_sets import write_dwug

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
CODE_BLOCK_PATTERN = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
COMMAND_PATTERN = re.compile(r"(?:^|\.venv/bin/)lscd-gen (.*)", re.MULTILINE)
# These parameters need a server, cluster, model or second corpus, so commands with them are only parsed.
EXTERNAL_RESOURCE_PARAMETERS = ("engine", "ray", "model", "other")


def read_code_blocks(path):
    """Return the `(language, code)` pair of each fenced block in the Markdown file `path`."""
    return CODE_BLOCK_PATTERN.findall(path.read_text("utf-8"))


def parse_command(command_line):
    """Return the CLI context for `command_line`, which excludes the program name."""
    name, *arguments = expand_ray_option(shlex.split(command_line.replace("~/Downloads/", ""), comments=True))
    return get_command(app).commands[name].make_context(name, arguments)


def run_command(command_line):
    if "corrections.json" in command_line:
        corrected = lscd_gen.Analysis.load("out").define("plant", 1, "a corrected definition")
        Path("corrections.json").write_text(corrected.corrections.model_dump_json(), "utf-8")
    with parse_command(command_line) as context:
        if any(map(context.params.get, EXTERNAL_RESOURCE_PARAMETERS)):
            return
        context.command.invoke(context)
        if output_directory := context.params.get("out"):
            assert any(Path(output_directory).iterdir())


# The generated CLI reference has usage lines instead of examples.
EXAMPLE_PAGES = [path for path in PAGES if path.name != "cli.md" and read_code_blocks(path)]


@pytest.fixture(scope="module")
def input_directory(tmp_path_factory):
    """A directory with small versions of the files that the examples name."""
    directory, rows = tmp_path_factory.mktemp("manual"), []
    (directory / "speeches").mkdir()
    for index, speech_path in enumerate(sorted(showcase.addresses().glob("speeches/*.txt"))[::8]):
        sentences = speech_path.read_text("utf-8").split(". ")
        target_sentences = [
            next((sentence for sentence in sentences if f" {word}" in sentence), "")
            for word in ("plant", "address")
        ]
        text = ". ".join(filter(None, [*sentences[5:25], *target_sentences]))
        (directory / "speeches" / speech_path.name).write_text(text, "utf-8")
        rows.append({"year": speech_path.name[:4], "text": text, "party": "AB"[index % 2], "genre": "speech"})
    pd.DataFrame(rows).to_csv(directory / "speeches.csv", index=False)
    spanish_texts = [usage.context for usage in load_bundled_set("es").usages]
    years = [1950, 2000] * (len(spanish_texts) // 2)
    pd.DataFrame({"year": years, "text": spanish_texts}).to_csv(directory / "discursos.csv")
    write_dwug(directory / "my_dwug", 4)
    dictionary_csv = dict(read_code_blocks(ROOT / "docs" / "lexicographers.md"))["csv"]
    (directory / "dictionary.csv").write_text(dictionary_csv, "utf-8")
    # The examples save other analyses in this directory, which active corrections would prevent.
    analysis = lscd_gen.Analysis.load(ROOT / "tests" / "fixtures" / "format-1")
    for word in analysis:
        while analysis[word].uncorrected:
            analysis = analysis.undo(word)
    analysis.save(directory / "out")
    return directory


@pytest.fixture(scope="module")
def _use_small_models(small_model):
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(DEFAULT_MODELS, "en", small_model)
        patch.setattr(showcase, "WORDS", showcase.WORDS[:1])
        # Memoisation loads each model once for all examples.
        for name in ("open_engine", "open_embedder"):
            patch.setattr(annotator, name, functools.cache(getattr(annotator, name)))
        yield


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_relative_links_resolve(path):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")):
        target_path = path.parent / target if target else path
        assert target_path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target_path.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_documented_evaluation_modules_exist(path):
    for module_name in re.findall(r"\bevals(?:\.\w+)+", path.read_text("utf-8")):
        assert ROOT.joinpath(*module_name.split(".")).with_suffix(".py").is_file()


@pytest.mark.parametrize("path", EXAMPLE_PAGES, ids=lambda path: path.name)
def test_example_syntax_and_options_are_valid(path):
    for language, code in read_code_blocks(path):
        if language == "python":
            compile(code, path.name, "exec")
        else:
            for command_line in COMMAND_PATTERN.findall(code):
                parse_command(command_line).close()


@pytest.mark.model
@pytest.mark.usefixtures("_use_small_models")
@pytest.mark.parametrize("path", EXAMPLE_PAGES, ids=lambda path: path.name)
def test_examples_run(path, input_directory, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(input_directory, tmp_path / "work"))
    pairs = {"word": ["crane"], "context1": ["A crane lifted it."], "context2": ["Two cranes nested."]}
    # The reference pages use variables that the guides define.
    namespace = {
        "lscd_gen": lscd_gen,
        "analysis": lscd_gen.Analysis.load("out"),
        "frame": pd.DataFrame(pairs),
    }
    for language, code in read_code_blocks(path):
        if language == "python":
            exec(code, namespace)
        else:
            for command_line in COMMAND_PATTERN.findall(code):
                run_command(command_line)
