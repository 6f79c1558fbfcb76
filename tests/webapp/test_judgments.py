import pytest

import lscd_gen
from lscd_gen.webapp.judgments import JudgmentFiles, PairJudgment
from tests.support.analyses import build_analysis, build_entry
from tests.support.planted_change import PERIODS, build_documents, embed_topics, get_topic


def judge_next_pair(files, annotator="Ada"):
    first, second = files.select_pair(annotator).usages
    value = 4 if get_topic(first) == get_topic(second) else 1
    files.save_judgment(PairJudgment(first=first.id, second=second.id, annotator=annotator, judgment=value))


@pytest.mark.slow
def test_cluster_and_calibrate_read_the_judgments(tmp_path, topic_annotator):
    analysis = lscd_gen.analyse(
        build_documents(), "crane,judge,storm", PERIODS, sample=6, model=topic_annotator
    )
    for entry in analysis.values():
        files = JudgmentFiles(tmp_path, analysis.findings, entry)
        for _ in range(50 if entry.word == "crane" else 26):
            judge_next_pair(files)
    members = lscd_gen.cluster(tmp_path / "judgments", language="en")["crane"].members().values()
    assert sorted(list(map(get_topic, usages)) for usages in members) == [["birds"] * 6, ["machines"] * 6]
    profile = lscd_gen.calibrate(tmp_path / "judgments", language="en", model=embed_topics)
    assert profile.judgments[0] < 2.5 < profile.judgments[-1]


def test_each_annotator_judges_each_pair_once_and_a_rerun_keeps_the_usages(tmp_path):
    analysis = build_analysis(build_entry("seal", {"an animal": (2, 1)}))
    files = JudgmentFiles(tmp_path, analysis.findings, analysis["seal"])
    for _ in range(3):
        judge_next_pair(files)
    assert files.select_pair("Ada") == ([], 3)
    rerun = build_analysis(build_entry("seal", {"an animal": (0, 2)}))
    judge_next_pair(JudgmentFiles(tmp_path, rerun.findings, rerun["seal"]), "Ben")
    for name in ("uses.csv", "judgments.csv"):
        assert len((tmp_path / "judgments/data/seal" / name).read_text("utf-8").splitlines()) == 5
