"""Find the senses of words in dated text, and how they changed."""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from lscd_gen.errors import InputError, LscdError, ModelError, StorageError
from lscd_gen.version import __version__

if TYPE_CHECKING:
    from lscd_gen.analysis import Analysis
    from lscd_gen.annotation import annotate
    from lscd_gen.annotator import Annotator
    from lscd_gen.calibration import calibrate
    from lscd_gen.corpus import collect as usages
    from lscd_gen.discovery import discover
    from lscd_gen.evaluation import evaluate
    from lscd_gen.judged import cluster
    from lscd_gen.onomasiology import words_for
    from lscd_gen.pipeline import analyse
    from lscd_gen.pipeline import analyse as analyze
    from lscd_gen.records.change import Change
    from lscd_gen.records.dictionary import ListedSense
    from lscd_gen.records.profile import Profile
    from lscd_gen.records.reading import Judgment, Reading
    from lscd_gen.records.sense import Sense
    from lscd_gen.records.text import Document, Layout, Usage
    from lscd_gen.showcase import demo
    from lscd_gen.word_pairs import compare

__all__ = [
    "Analysis",
    "Annotator",
    "Change",
    "Document",
    "InputError",
    "Judgment",
    "Layout",
    "ListedSense",
    "LscdError",
    "ModelError",
    "Profile",
    "Reading",
    "Sense",
    "StorageError",
    "Usage",
    "__version__",
    "analyse",
    "analyze",
    "annotate",
    "calibrate",
    "cluster",
    "compare",
    "demo",
    "discover",
    "evaluate",
    "usages",
    "words_for",
]

_HOMES = {
    "Analysis": "analysis:Analysis",
    "Annotator": "annotator:Annotator",
    "Change": "records.change:Change",
    "Document": "records.text:Document",
    "Judgment": "records.reading:Judgment",
    "Layout": "records.text:Layout",
    "ListedSense": "records.dictionary:ListedSense",
    "Profile": "records.profile:Profile",
    "Reading": "records.reading:Reading",
    "Sense": "records.sense:Sense",
    "Usage": "records.text:Usage",
    "analyse": "pipeline:analyse",
    "analyze": "pipeline:analyse",
    "annotate": "annotation:annotate",
    "calibrate": "calibration:calibrate",
    "cluster": "judged:cluster",
    "compare": "word_pairs:compare",
    "demo": "showcase:demo",
    "discover": "discovery:discover",
    "evaluate": "evaluation:evaluate",
    "usages": "corpus:collect",
    "words_for": "onomasiology:words_for",
}


class _Package(ModuleType):
    """Imports each public name on first use, so that importing the package costs next to nothing."""

    def __getattr__(self, name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'lscd_gen' has no attribute {name!r}")
        module, _, attribute = _HOMES[name].partition(":")
        return getattr(import_module(f"lscd_gen.{module}"), attribute)

    def __setattr__(self, name: str, value: Any) -> None:
        # Importing the subpackage `annotate` or `calibrate` must not replace the function of that name.
        if name not in _HOMES or not isinstance(value, ModuleType):
            super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return __all__


sys.modules[__name__].__class__ = _Package
