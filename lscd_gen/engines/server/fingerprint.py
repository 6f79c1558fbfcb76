"""Identifies a served model by its outputs, since new weights are often served under an old name."""

import contextlib
import hashlib
import json
import math
from pathlib import Path

from lscd_gen.engines.protocol import Branch
from lscd_gen.engines.server.adapters import OpenAIAdapter
from lscd_gen.engines.server.client import RequestRejectedError

type Probe = dict[str, float]
"""Continuations of fixed prompts, with their probabilities; 1 if the server reports none."""

# Open-ended, so that no two models agree on them.
_PROBE_PROMPTS = ("Her favourite word was", "On Tuesday the committee")
# A model's probabilities vary by about this much with the server's batch composition.
_TOLERANCE = 0.01


def probe_model(adapter: OpenAIAdapter) -> Probe:
    """Return the continuations of fixed prompts by the model behind ``adapter``."""
    with contextlib.suppress(RequestRejectedError):
        probe = {
            prompt + token: math.exp(log_prob)
            for prompt in _PROBE_PROMPTS
            for token, log_prob in adapter.get_top_tokens(prompt, 20)
            if log_prob is not None
        }
        if has_probabilities(probe):
            return probe
    return {prompt + adapter.generate_line(prompt, Branch(max_tokens=8))[0]: 1.0 for prompt in _PROBE_PROMPTS}


def has_probabilities(probe: Probe) -> bool:
    """Return True if ``probe`` has several tokens per prompt. Some servers return one or none."""
    return len(probe) > len(_PROBE_PROMPTS)


def are_probes_equal(first: Probe, second: Probe, tolerance: float = _TOLERANCE) -> bool:
    """Return True if no probability differs by more than ``tolerance`` between ``first`` and ``second``."""
    return all(abs(first.get(text, 0) - second.get(text, 0)) <= tolerance for text in first | second)


def resolve_fingerprint(probe: Probe, cache_directory: Path) -> str:
    """Return the fingerprint of a matching probe in ``cache_directory``, or store ``probe`` as new."""
    directory = cache_directory / "served"
    for path in sorted(directory.glob("*.json"), key=lambda path: path.stat().st_mtime_ns):
        with contextlib.suppress(OSError, ValueError):
            if are_probes_equal(probe, json.loads(path.read_bytes())):
                return path.stem
    text = json.dumps(probe, sort_keys=True)
    fingerprint = hashlib.sha256(text.encode()).hexdigest()[:16]
    # An unwritable cache is reported when outputs are saved.
    with contextlib.suppress(OSError):
        cache_directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        directory.mkdir(exist_ok=True)
        (directory / f"{fingerprint}.json").write_text(text)
    return fingerprint
