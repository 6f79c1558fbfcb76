"""Change metrics, significance tests, events and time series, computed from sense counts without a model."""

from lscd_gen.change.detection import detect_changes
from lscd_gen.change.measures import binary_change, jsd
from lscd_gen.change.strata import resolve_stratum_column
from lscd_gen.change.word_similarity import compute_similarity_trend

__all__ = ["binary_change", "compute_similarity_trend", "detect_changes", "jsd", "resolve_stratum_column"]
