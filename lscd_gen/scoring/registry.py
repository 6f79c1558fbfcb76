"""The table of scoring methods, and validation of the ``method`` argument."""

import reprlib
from collections.abc import Iterable
from typing import Any, get_args

from lscd_gen.errors import Argument, InputError
from lscd_gen.scoring.methods.affinity_propagation import score_ap_jsd, score_widid
from lscd_gen.scoring.methods.definitions import score_definitions
from lscd_gen.scoring.methods.ensemble import score_ensemble
from lscd_gen.scoring.methods.frequency import score_frequency
from lscd_gen.scoring.methods.grammar import score_grammar
from lscd_gen.scoring.methods.graph import score_graph
from lscd_gen.scoring.methods.neighbours import score_neighbours
from lscd_gen.scoring.methods.ppmi import score_ppmi
from lscd_gen.scoring.methods.senses import score_jsd
from lscd_gen.scoring.methods.sgns import score_sgns
from lscd_gen.scoring.methods.substitutes import score_substitutes
from lscd_gen.scoring.methods.svd import score_svd
from lscd_gen.scoring.methods.topics import score_topics
from lscd_gen.scoring.methods.vector_distances import score_apd, score_prt
from lscd_gen.scoring.protocol import ChangeScorer, FunctionScorer, Requirement

type Methods = str | ChangeScorer | Iterable[str | ChangeScorer]

SCORERS = {
    scorer.name: scorer
    for scorer in (
        FunctionScorer("jsd", "vectors", score_jsd),
        FunctionScorer("apd", "vectors", score_apd),
        FunctionScorer("prt", "vectors", score_prt),
        FunctionScorer("ap-jsd", "vectors", score_ap_jsd),
        FunctionScorer("widid", "vectors", score_widid),
        FunctionScorer("ensemble", "vectors", score_ensemble),
        FunctionScorer("substitutes", "substitutes", score_substitutes),
        FunctionScorer("definitions", "definitions", score_definitions),
        FunctionScorer("topics", "usages", score_topics),
        FunctionScorer("grammar", "usages", score_grammar),
        FunctionScorer("ppmi", "cooccurrences", score_ppmi),
        FunctionScorer("svd", "cooccurrences", score_svd),
        FunctionScorer("sgns", "cooccurrences", score_sgns),
        FunctionScorer("neighbours", "cooccurrences", score_neighbours),
        FunctionScorer("graph", "cooccurrences", score_graph),
        FunctionScorer("frequency", "frequencies", score_frequency),
    )
}
_METHOD_ADVICE = f"The methods are: {', '.join(SCORERS)}."


def resolve_scorers(methods: Methods) -> list[ChangeScorer]:
    """Return the distinct scorers in ``methods``: ``"a,b"``, a scorer, or a list of names and scorers.

    Raises:
        InputError: ``methods`` is empty, a name is unknown or ambiguous, or an object is not a scorer.
    """
    if isinstance(methods, str):
        methods = [name for name in methods.split(",") if name.strip()]
    entries = methods if isinstance(methods, Iterable) and not hasattr(methods, "score_word") else [methods]
    scorers: dict[str, ChangeScorer] = {}
    for scorer in map(_resolve_scorer, entries):
        if scorers.setdefault(scorer.name, scorer) is not scorer:
            raise InputError(t"{Argument('method')} has two different scorers named {scorer.name!r}.")
    if not scorers:
        raise InputError(t"{Argument('method')} is empty.", _METHOD_ADVICE)
    return list(scorers.values())


def _resolve_scorer(method: Any) -> ChangeScorer:
    if isinstance(method, str):
        if scorer := SCORERS.get(method.strip().lower().replace("_", "-").replace("+", "-")):
            return scorer
        raise InputError(
            t"{Argument('method')} has the unknown name {method.strip()[:60]!r}.", _METHOD_ADVICE
        )
    requirements = get_args(Requirement.__value__)
    if (
        isinstance(method, type)
        or not isinstance(getattr(method, "name", None), str)
        or getattr(method, "requires", None) not in requirements
        or not callable(getattr(method, "score_word", None))
    ):
        raise InputError(
            t"{Argument('method')} must be a name or a ChangeScorer instance, not {reprlib.repr(method)}.",
            f"A ChangeScorer has `name`, `score_word(comparison)` and `requires`, one of {requirements}.",
        )
    custom_scorer: ChangeScorer = method
    return custom_scorer
