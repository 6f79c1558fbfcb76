"""A model function and an engine whose vectors encode the senses of the bundled English set."""

import zlib

import numpy as np

from lscd_gen import Usage
from lscd_gen.annotation.context_window import extract_window
from lscd_gen.calibration.reference_sets import load_bundled_set
from lscd_gen.engines.protocol import EngineIdentity, Output

REFERENCE = load_bundled_set("en")
DIMENSIONS = 48
_SENSES_BY_WINDOW = {
    "".join(extract_window(usage)): sense
    for usage, sense in zip(REFERENCE.usages, REFERENCE.senses, strict=True)
}


def draw_vector(seed_text):
    return np.random.default_rng(zlib.crc32(seed_text.encode())).normal(size=DIMENSIONS)


def embed_window(window):
    return draw_vector(_SENSES_BY_WINDOW.get(window, "")) + 0.3 * draw_vector(window)


def embed_senses(usages):
    assert type(usages) is list and all(isinstance(usage, Usage) for usage in usages)
    return np.array([embed_window("".join(extract_window(usage))) for usage in usages])


class OracleEngine:
    capabilities = frozenset({"states"})

    def __init__(self, revision=""):
        self.identity = EngineIdentity("oracle", revision, "fake")
        self.request_count = 0

    def run(self, requests):
        self.request_count += len(requests)
        for index, request in enumerate(requests):
            yield index, tuple(Output(states=embed_window(request.body)[None]) for _ in request.branches)
