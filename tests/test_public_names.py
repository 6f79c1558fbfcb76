import subprocess
import sys

import pytest


@pytest.mark.slow
def test_public_names_and_subpackages_resolve_after_plain_import():
    program = """
import lscd_gen
assert lscd_gen.change.jsd([1, 0], [0, 1]) == 1
import lscd_gen.annotation.calibrated_model as module
assert module.CalibratedModel
assert all(getattr(lscd_gen, name) for name in lscd_gen.__all__)
assert all(map(callable, [lscd_gen.annotate, lscd_gen.calibrate, lscd_gen.usages]))
assert lscd_gen.analyze is lscd_gen.analyse
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=120)
