"""The base class of engines that delegate to another engine."""

from lscd_gen.engines.protocol import Capability, Engine, EngineIdentity


class EngineWrapper:
    """Has the identity and capabilities of ``engine``. A subclass adds ``run``."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    @property
    def identity(self) -> EngineIdentity:
        return self._engine.identity

    @property
    def capabilities(self) -> frozenset[Capability]:
        return self._engine.capabilities
