import json
import shutil
from pathlib import Path

import pytest

from lscd_gen import Analysis
from lscd_gen.corrections.log import merge_logs
from lscd_gen.schemas.correction import Revision
from lscd_gen.storage.loading import read_analysis_log, read_corrections
from lscd_gen.storage.migration import migrate_revision

FIXTURES = Path(__file__).parents[1] / "fixtures"
FORMAT_1_DIRECTORY = FIXTURES / "format-1"


def read_format_1_document():
    return json.loads((FORMAT_1_DIRECTORY / "corrections.json").read_bytes())


@pytest.mark.slow
@pytest.mark.parametrize("name", ["format-1", "demo-format-1"])
def test_migrated_log_reproduces_saved_senses(name):
    path, analysis = FIXTURES / name / "corrections.json", Analysis.load(FIXTURES / name)
    assert merge_logs(read_analysis_log(path.parent)) == merge_logs(read_corrections(path).words)
    entries = [entry.uncorrected or entry for entry in analysis.values()]
    uncorrected = Analysis(analysis.findings.model_copy(update={"entries": entries, "corrections": []}))
    for word, entry in uncorrected.with_corrections(path).items():
        assert entry.revision == analysis[word].revision
        assert [usage.sense for usage in entry.usages] == [usage.sense for usage in analysis[word].usages]
        assert [sense.definition for sense in entry.senses] == [
            sense.definition for sense in analysis[word].senses
        ]


def test_migrated_ids_are_the_same_in_every_release():
    steps = read_corrections(FORMAT_1_DIRECTORY / "corrections.json").steps["address"]
    assert [step.id for step in steps[::4]] == ["v1-f0b84ca10b547910", "v1-107512c5d021d24a"]
    assert steps[1].sense == steps[2].sense == steps[0].id


def test_format_1_download_applies_once_to_migrated_directory(tmp_path):
    directory = shutil.copytree(FORMAT_1_DIRECTORY, tmp_path / "out")
    Analysis.load(directory).undo("address").save(directory)
    document = read_format_1_document()
    document["words"][0]["steps"].append({"action": "define", "sense": 2, "definition": "to deal with"})
    (tmp_path / "download.json").write_text(json.dumps(document))
    for _ in range(2):
        Analysis.load(directory, tmp_path / "download.json").save(directory)
    actions = [step.action for step in Analysis.load(directory)["address"].revision.steps]
    assert actions == ["split", "move", "merge", "define", "define"]
    assert json.loads((directory / "corrections.json").read_bytes())["format_version"] == 2


def test_snapshot_extended_by_format_1_rerun_does_not_duplicate_steps():
    [record] = read_format_1_document()["words"]
    extended = record | {"seen": record["seen"] | {"new-1": [1, 0], "new-2": [3, 0]}}
    revision, extended_revision = (migrate_revision(Revision(**fields)) for fields in (record, extended))
    assert merge_logs([extended_revision], [revision]) == [revision]
    assert extended_revision.seen.keys() - revision.seen.keys() == {"new-1"}
