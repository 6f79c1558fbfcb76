"""``ensemble``: the unweighted mean of ``jsd``, ``apd`` and ``prt``.

Nothing is fitted. The scores are averaged instead of their ranks, so a word's score is independent of the
other words of a run, and is comparable with its score on shuffled periods.
"""

from lscd_gen.scoring.methods.senses import score_jsd
from lscd_gen.scoring.methods.vector_distances import score_apd, score_prt
from lscd_gen.scoring.protocol import ChangeScore, WordComparison


def score_ensemble(comparison: WordComparison) -> ChangeScore:
    """Return the mean of the three scores for ``comparison``, with the evidence of ``jsd``."""
    scores = {"jsd": score_jsd(comparison), "apd": score_apd(comparison), "prt": score_prt(comparison)}
    values = {name: score.value for name, score in scores.items() if score.value is not None}
    if len(values) < len(scores):
        return scores["jsd"]
    detail = ", ".join(f"{name} {value:.3f}" for name, value in values.items())
    return scores["jsd"]._replace(value=sum(values.values()) / len(values), detail=detail)
