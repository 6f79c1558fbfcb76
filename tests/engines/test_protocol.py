from types import SimpleNamespace

from lscd_gen.engines.protocol import Engine, EngineIdentity


def test_any_object_with_the_three_members_is_an_engine():
    members = {"identity": EngineIdentity("model", "1", "custom"), "capabilities": frozenset(), "run": iter}
    assert isinstance(SimpleNamespace(**members), Engine)
    for omitted in members:
        remaining = {name: value for name, value in members.items() if name != omitted}
        assert not isinstance(SimpleNamespace(**remaining), Engine)
