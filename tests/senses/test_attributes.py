"""Sense attributes, with the real sentence embedders."""

import csv
import subprocess
import sys

import pytest

import lscd_gen
from lscd_gen.api.analysis import Analysis
from lscd_gen.api.compare import compare
from lscd_gen.change import detect_changes
from lscd_gen.schemas.change import EntryAttributes
from lscd_gen.senses.attributes import embed_senses
from lscd_gen.senses.relations import RelationModel, compute_relation_features
from tests.support.count_tables import build_entry, build_findings, build_usage, get_period_label

pytestmark = pytest.mark.model

RODENT = "a small rodent with a long tail", ["rodent", "vole"]
TRAITOR = "a despicable person who betrays others", ["traitor", "scoundrel"]
DEVICE = "a hand-held device that moves a cursor", ["pointer", "trackpad"]


@pytest.fixture(scope="module")
def embed(small_model):
    return lscd_gen.Annotator(small_model).create_feature_extractor("en").embed_texts


def build_described_entry(word, senses, table):
    usages = [
        build_usage(
            word,
            f"{period_index}-{sense}-{index}",
            get_period_label(period_index),
            sense,
            definition=definition,
            substitutes=substitutes,
        )
        for period_index, counts in enumerate(table)
        for sense, (count, (definition, substitutes)) in enumerate(zip(counts, senses, strict=True), 1)
        for index in range(count)
    ]
    return build_entry([], word, extra=usages)


def analyse_entries(entries, embed=None):
    if embed:
        entries = [
            entry.model_copy(update={"traits": EntryAttributes(embedder="English", meanings=meanings)})
            for entry, meanings in zip(entries, embed_senses(entries, embed), strict=True)
        ]
    return Analysis(detect_changes(build_findings(entries, signature={"model": "some model"})))


def test_insult_is_pejoration_but_device_is_not(embed):
    table = [[30, 0], [10, 20]]
    words = analyse_entries(
        [
            build_described_entry("rat", [RODENT, TRAITOR], table),
            build_described_entry("mouse", [RODENT, DEVICE], table),
        ],
        embed,
    )
    assert words["rat"].changes[0].types == ["gained", "pejorated", "broadened"]
    assert words["mouse"].changes[0].types == ["gained", "broadened"]


def test_sense_without_text_has_no_attributes(embed):
    assert embed_senses([build_entry([[9], [9]]), build_entry([])], embed) == [[], []]


def test_relations_are_directed_and_accept_degenerate_definitions(embed):
    narrow, wide = "a small sailing boat with one mast used for racing on lakes", "any boat"
    pairs = [(wide, narrow), (narrow, wide), ("…", "(the)"), ("of", "of")]
    assert RelationModel.load_bundled().predict_relations(compute_relation_features(pairs, embed))[:2] == [
        "generalisation",
        "specialisation",
    ]


@pytest.mark.slow
def test_compare_command_reports_diverging_synonyms(embed, tmp_path):
    words = [
        build_described_entry("rat", [RODENT], [[20], [20]]),
        build_described_entry("<mouse>", [RODENT, DEVICE], [[20, 0], [4, 16]]),
    ]
    analyse_entries(words, embed).save(tmp_path)
    command = [sys.executable, "-m", "lscd_gen", "compare", tmp_path, "rat"]
    process = subprocess.run([*command, "<mouse>"], capture_output=True, text=True, check=True, timeout=300)
    assert "rat and <mouse> drifted apart" in process.stdout
    assert "<mouse>" not in (tmp_path / "comparison.html").read_text("utf-8")
    with (tmp_path / "comparison.csv").open(encoding="utf-8-sig") as file:
        before, after = (float(row["similarity"]) for row in csv.DictReader(file))
    assert after < 0.7 < 0.99 < before
    failed_process = subprocess.run([*command, "vole"], capture_output=True, text=True, timeout=300)
    assert failed_process.returncode == 1 and "has no word 'vole'" in failed_process.stderr


def test_cognates_are_compared_in_one_multilingual_embedder(embed):
    english = analyse_entries([build_described_entry("mouse", [RODENT, DEVICE], [[2, 18], [18, 2]])], embed)
    spanish = analyse_entries(
        [build_described_entry("ratón", [("un roedor pequeño de cola larga", ["roedor"])], [[20], [20]])]
    )
    pair = compare(english, "mouse", "ratón", spanish).trend
    assert pair.verdict == "converged" and pair.overlaps[1].similarity > 0.7
