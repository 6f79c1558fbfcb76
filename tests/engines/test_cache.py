import numpy as np
import pytest

from lscd_gen.engines.cache import CachedEngine
from lscd_gen.engines.protocol import Branch, EngineIdentity, Output, Request, run_requests
from lscd_gen.errors import StorageError


class EchoEngine:
    capabilities = frozenset({"states"})

    def __init__(self, identity=("model", "1", "float32"), fail_after=None):
        self.identity = EngineIdentity(*identity)
        self.fail_after = fail_after
        self.received_requests = []

    def run(self, requests):
        for index, request in reversed(list(enumerate(requests))):
            if len(self.received_requests) == self.fail_after:
                raise KeyboardInterrupt
            self.received_requests.append(request)
            states = np.full((1, 3), len(request.body), np.float32)
            yield (
                index,
                tuple(
                    Output(states, request.body + branch.cue, True, (("x", -1.5),))
                    for branch in request.branches
                ),
            )


def build_request(body, *cues, prefix="p"):
    return Request(prefix, body, tuple(Branch(cue) for cue in cues))


def test_second_run_returns_cached_outputs(tmp_path):
    requests = [build_request("a", "1", "2"), build_request("bb\ud800", "1"), build_request("a", "1", "2")]
    first, second = EchoEngine(), EchoEngine()
    computed, loaded = (run_requests(CachedEngine(engine, tmp_path), requests) for engine in (first, second))
    assert (len(first.received_requests), second.received_requests) == (2, [])
    assert repr(computed) == repr(loaded)
    assert [output.text for output in loaded[2]] == ["a1", "a2"]


def test_only_new_branch_is_computed(tmp_path):
    run_requests(CachedEngine(EchoEngine(), tmp_path), [build_request("a", "2")])
    engine = EchoEngine()
    (outputs,) = run_requests(CachedEngine(engine, tmp_path), [build_request("a", "1", "2", "3")])
    assert engine.received_requests == [build_request("a", "1", "3")]
    assert [output.text for output in outputs] == ["a1", "a2", "a3"]


@pytest.mark.parametrize(
    ("identity", "changed_request"),
    [
        (("other", "1", "float32"), build_request("a", "1")),
        (("model", "2", "float32"), build_request("a", "1")),
        (("model", "1", "int8"), build_request("a", "1")),
        (("model", "1", "float32"), build_request("a", "1", prefix="q")),
        (("model", "1", "float32"), Request("p", "a", (Branch("1", max_tokens=2),))),
        (("model", "1", "float32"), Request("p", "a", (Branch("1"),), span=(0, 1))),
    ],
)
def test_cache_key_covers_identity_and_request(identity, changed_request, tmp_path):
    run_requests(CachedEngine(EchoEngine(), tmp_path), [build_request("a", "1")])
    engine = EchoEngine(identity)
    run_requests(CachedEngine(engine, tmp_path), [changed_request])
    assert engine.received_requests == [changed_request]


def test_interrupted_run_keeps_completed_outputs(tmp_path):
    requests = [build_request(body, "1") for body in "abcde"]
    with pytest.raises(KeyboardInterrupt):
        run_requests(CachedEngine(EchoEngine(fail_after=3), tmp_path), requests)
    engine = EchoEngine()
    run_requests(CachedEngine(engine, tmp_path), requests)
    assert len(engine.received_requests) == 2


def test_corrupt_database_raises_storage_error(tmp_path):
    (tmp_path / "outputs.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(StorageError, match=r"outputs\.sqlite.*delete it"):
        run_requests(CachedEngine(EchoEngine(), tmp_path), [build_request("a", "1")])


@pytest.mark.parametrize("original_bytes", [b'"a1"', np.float32(1).tobytes() * 3])
def test_corrupt_output_is_recomputed(tmp_path, original_bytes):
    expected = run_requests(CachedEngine(EchoEngine(), tmp_path), [build_request("a", "1")])
    database_path = tmp_path / "outputs.sqlite"
    database_path.write_bytes(
        database_path.read_bytes().replace(original_bytes, b"\xff" + original_bytes[1:])
    )
    engine = EchoEngine()
    assert repr(run_requests(CachedEngine(engine, tmp_path), [build_request("a", "1")])) == repr(expected)
    assert len(engine.received_requests) == 1


def test_hits_and_misses_are_logged(tmp_path, caplog):
    engine = CachedEngine(EchoEngine(), tmp_path)
    run_requests(engine, [build_request("a", "1")])
    with caplog.at_level("INFO", "lscd_gen.engines"):
        run_requests(engine, [build_request(body, "1") for body in "abc"])
    assert caplog.messages == ["Cache for model: 1 hits, 2 misses"]
