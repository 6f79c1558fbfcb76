"""The relatedness and agreement tables of an analysis of existing judgments."""

from typing import Any

from lscd_gen.schemas.findings import Findings
from lscd_gen.schemas.graph import Relatedness


def build_graph_rows(findings: Findings) -> dict[str, tuple[list[str], list[dict[str, Any]]]]:
    """Return the columns and rows of each table by name; empty if ``findings`` has no usage graphs."""
    graphs = {entry.word: entry.graph for entry in findings.entries if entry.graph}
    if not graphs:
        return {}
    # With one period there is no pair of periods, but each word still has a loss.
    no_relatedness = Relatedness(
        before=findings.periods[0].label, after="", earlier=None, later=None, compare=None
    )
    relatedness_rows = [
        {"word": word, **relatedness.model_dump(), "delta_later": relatedness.delta_later, "loss": graph.loss}
        for word, graph in graphs.items()
        for relatedness in graph.relatedness or [no_relatedness]
    ]
    agreement_rows = [
        dict(zip(("annotator1", "annotator2"), agreement.annotators or ("all", "all"), strict=True))
        | agreement.model_dump(exclude={"annotators"})
        for agreement in findings.agreement
    ]
    return {
        "relatedness": (
            ["word", "before", "after", "earlier", "later", "compare", "delta_later", "loss"],
            relatedness_rows,
        ),
        "agreement": (["annotator1", "annotator2", "pairs", "alpha", "spearman", "reason"], agreement_rows),
    }
