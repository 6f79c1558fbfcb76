import base64

import numpy as np
import pytest

from lscd_gen import InputError
from lscd_gen.corrections.granularity import propose_merge, propose_split
from lscd_gen.corrections.teaching import suggest_assignments
from lscd_gen.schemas.arrays import normalise_vectors
from lscd_gen.schemas.change import EntryAttributes, UsageVectors
from tests.support.analyses import build_analysis, build_entry

HIDDEN_SENSE = slice(14, 20)


def build_seal_analysis(seed):
    """Sense 1 contains six usages of another meaning, and senses 2 and 3 have the same meaning."""
    entry = build_entry("seal", {"an animal": (10, 10), "a stamp": (5, 5), "a signet": (3, 3)})
    noise = np.random.default_rng(seed).normal(0, 0.05, (36, 8))
    vectors = normalise_vectors(np.eye(8)[[0] * 14 + [1] * 6 + [2] * 16] + noise)
    data = base64.b64encode(np.round(127 * vectors).astype(np.int8).tobytes()).decode()
    stored = UsageVectors(data=data, dimension=8, similarities=[0, 1], judgments=[1, 4])
    return build_analysis(entry.model_copy(update={"traits": EntryAttributes(vectors=stored)}))


@pytest.mark.parametrize("seed", range(3))
def test_proposals_recover_the_planted_senses(seed):
    analysis = build_seal_analysis(seed)
    hidden_ids = [usage.id for usage in analysis["seal"].usages[HIDDEN_SENSE]]
    assert propose_merge(analysis["seal"]) == (3, 2)
    assert propose_split(analysis["seal"]) == hidden_ids
    assert suggest_assignments(analysis["seal"]).moves == {}

    suggestions = suggest_assignments(analysis.split("seal", hidden_ids[:2])["seal"])
    assert suggestions.moves == dict.fromkeys(hidden_ids[2:], 4)
    assert len(suggestions.questions) == 34
    assert not set(hidden_ids[:2]) & set(suggestions.questions)


def test_entry_without_senses_has_no_proposals():
    analysis = build_seal_analysis(0)
    entry = analysis.discard("seal", [usage.id for usage in analysis["seal"].usages])["seal"]
    assert suggest_assignments(entry).questions == []
    for propose in (propose_merge, propose_split):
        with pytest.raises(InputError, match="'seal'"):
            propose(entry)
