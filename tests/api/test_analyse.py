"""End-to-end tests of ``analyse``."""

import itertools
import subprocess
import sys

import pytest
from sklearn.cluster import DBSCAN, KMeans
from typer.main import get_command

import lscd_gen
from lscd_gen.cli import app
from lscd_gen.engines.local.causal import CausalEngine
from lscd_gen.engines.local.embedder import EmbeddingEngine

PERIODS = "1800-1899,1950-1999"
SUBJECTS = ["The farmer", "Her brother", "An old man", "My neighbour", "The widow"]
ANIMAL_PREDICATES = [
    "saw a grey mouse eat the cheese",
    "set traps for the mice in the barn",
    "heard a mouse squeak in its nest",
]
DEVICE_PREDICATES = [
    "plugged the mouse into the computer",
    "clicked the icon with the mouse",
    "bought a keyboard and a wireless mouse",
]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    directory = tmp_path_factory.mktemp("corpus")
    for first_year, predicates in ((1800, ANIMAL_PREDICATES), (1950, DEVICE_PREDICATES)):
        for year, (subject, predicate) in enumerate(itertools.product(SUBJECTS, predicates), first_year):
            (directory / f"{year}.txt").write_text(f"{subject} {predicate} that evening.")
    return directory


@pytest.fixture(scope="module")
def analysis(corpus, small_model):
    return lscd_gen.analyse(corpus, ["mouse", "zeppelin"], PERIODS, model=small_model)


def run_cli(*arguments):
    command = [sys.executable, "-m", "lscd_gen", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, timeout=300)


@pytest.mark.model
def test_new_sense_is_detected(analysis):
    entry = analysis["mouse"]
    assert entry.changes[0].verdict == "changed"
    assert {"gained", "lost"} <= {event.kind for event in entry.changes[0].events}
    assert len(entry.usages) == 30
    assert all(sense.definition and sense.quotations for sense in entry.senses)


@pytest.mark.model
def test_absent_word_gets_too_few_verdict(analysis):
    assert analysis["zeppelin"].changes[0].verdict == "too_few"


@pytest.mark.model
def test_second_run_uses_cache_and_is_independent_of_other_words(analysis, corpus, small_model, monkeypatch):
    for engine in (CausalEngine, EmbeddingEngine):
        monkeypatch.delattr(engine, "run")
    repeated = lscd_gen.analyse(corpus, "mouse", PERIODS, model=small_model)["mouse"]
    assert (repeated.usages, repeated.senses) == (analysis["mouse"].usages, analysis["mouse"].senses)
    assert repeated.changes[0].p_value == analysis["mouse"].changes[0].p_value


@pytest.mark.model
def test_annotator_judges_defines_and_substitutes(analysis, small_model):
    usages = sorted(analysis["mouse"].usages, key=lambda usage: usage.year)
    annotator = lscd_gen.Annotator(small_model)
    same, different = annotator.judge([(usages[0], usages[3]), (usages[0], usages[-1])])
    assert 4 >= same.score > different.score >= 1
    assert annotator.define(usages) == [usage.definition for usage in usages]
    assert annotator.substitute(usages) == [usage.substitutes for usage in usages]
    assert len(annotator.embed(usages)) == 30


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (None, [], "texts.csv"),
        ("date,colour\n1850,1\n", [], "text"),
        ("date,text\nsoon,A mouse ran.\n", [], "soon"),
        ("date,text\n1850,A mouse ran.\n", [], "1950-1999"),
        ("date,text\n1850,A mouse ran.\n", ["--periods", "1800-1900,1900-2000"], "overlap"),
        ("date,text\n1850,A mouse ran.\n", ["--periods", "1800-1900"], "two periods"),
        ("date,text\n1850,A mouse ran.\n", ["--model", "./no/such/model"], "no/such/model"),
        (
            "date,text\n1850,El ratón come queso en la casa.\n1960,Compré un ratón para el ordenador.\n",
            [],
            "only English",
        ),
    ],
)
@pytest.mark.slow
def test_invalid_input_prints_one_error_and_keeps_previous_results(
    content, options, message, small_model, tmp_path
):
    if content:
        (tmp_path / "texts.csv").write_text(content)
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "report.html").write_text("earlier")
    default_options = [
        "--words",
        "mouse,ratón",
        "--periods",
        PERIODS,
        "--model",
        small_model,
        "--out",
        tmp_path / "out",
    ]
    result = run_cli("analyse", tmp_path / "texts.csv", *default_options, *options)
    assert result.returncode == 1
    assert result.stderr.startswith("Error: ")
    assert message in result.stderr
    assert (tmp_path / "out" / "report.html").read_text() == "earlier"


@pytest.mark.slow
def test_cli_import_loads_no_heavy_library():
    script = "import sys, lscd_gen.cli; print({'numpy', 'pydantic', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True, timeout=300).strip() == "set()"


@pytest.mark.slow
def test_analyse_does_not_import_lxml_builder_which_breaks_vllm():
    script = "import sys, lscd_gen; lscd_gen.analyse; print('lxml.builder' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True, timeout=300).strip() == "False"


def test_every_model_command_has_all_model_options():
    for name, command in get_command(app).commands.items():
        options = {parameter.name for parameter in command.params}
        if "model" in options:
            assert {"engine", "ray", "prompts", "cache"} <= options
            assert ("profile" in options) == (name != "calibrate")


@pytest.mark.slow
def test_every_public_name_resolves():
    assert all(getattr(lscd_gen, name) for name in lscd_gen.__all__)


def test_invalid_clusterer_is_rejected_before_input_is_read():
    with pytest.raises(lscd_gen.InputError, match="`clusterer` must be an instance"):
        lscd_gen.analyse("missing.csv", "mouse", PERIODS, clusterer="kmeans")


@pytest.mark.model
def test_custom_clusterer_is_used_and_recorded(corpus, small_model, tmp_path):
    result = lscd_gen.analyse(corpus, ["mouse", "barn"], PERIODS, model=small_model, clusterer=KMeans(6))
    assert len(result["mouse"].senses) == 6
    result.save(tmp_path)
    findings = lscd_gen.Analysis.load(tmp_path).findings
    assert findings.signature.clusterer == "KMeans(n_clusters=6)"
    assert "KMeans(n_clusters=6)" in findings.notes[-2]
    assert findings.notes[-1].endswith("fewer than 6 usages: barn.")


@pytest.mark.model
def test_default_signature_omits_clusterer(analysis):
    assert "clusterer" not in analysis.findings.signature.model_dump_json()


@pytest.mark.model
def test_word_with_only_noise_has_no_senses_and_is_saved(corpus, small_model, tmp_path):
    clusterer = DBSCAN(eps=1e-9, min_samples=10)
    result = lscd_gen.analyse(corpus, "mouse", PERIODS, model=small_model, clusterer=clusterer)
    assert [usage.sense for usage in result["mouse"].usages] == [None] * 30
    assert (result["mouse"].senses, result["mouse"].changes[0].verdict) == ([], "too_few")
    assert result.save(tmp_path).is_file()
