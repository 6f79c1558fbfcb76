import random

import pytest

from lscd_gen.change import detect_changes, detection
from tests.support.analyses import build_analysis, build_entry, build_mouse_entry
from tests.support.corrections import apply_random_step


@pytest.mark.slow
def test_detector_retests_only_the_corrected_word_and_equals_a_full_run(monkeypatch):
    borderline_entry = build_entry("web", {"a net": (20, 14), "a network": (0, 6)})
    analysis, rng = build_analysis(build_mouse_entry(), borderline_entry), random.Random(0)
    detector, tested_words, test_word = detection.ChangeDetector(), [], detection._test_word
    findings = detector.detect_changes(analysis.findings)
    monkeypatch.setattr(
        detection,
        "_test_word",
        lambda entry, findings: tested_words.append(entry.word) or test_word(entry, findings),
    )
    versions = [analysis.merge("mouse", 2, 1), *(apply_random_step(analysis, "mouse", rng) for _ in range(5))]
    for version in [*versions, analysis]:
        findings = findings.model_copy(
            update={"entries": [version["mouse"].model_copy(), findings.entries[1]]}
        )
        expected = detect_changes(findings)
        tested_words.clear()
        findings = detector.detect_changes(findings)
        assert (findings, tested_words) == (expected, ["mouse"])
