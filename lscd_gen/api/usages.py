"""Finding and sampling usages without a model."""

from lscd_gen.config import PathLike
from lscd_gen.corpus import Periods, Source, Words, collect_usages
from lscd_gen.schemas.text import Concordance, Layout


def usages(
    source: Source,
    words: Words = None,
    periods: Periods = None,
    *,
    language: str | None = None,
    sample: int | None = None,
    seed: int = 0,
    layout: Layout | None = None,
    cache: PathLike | None = None,
) -> Concordance:
    """Find the usages of some words and sample them in each period. No model is needed.

    Args:
        source: A path, a data frame, or a list of paths, ``Document``s, ``Usage``s or dicts.
        words: A list, ``"a,b"`` or ``"@FILE"``. Optional if ``source`` lists usages.
        periods: Inclusive spans (``"1790-1900,1950-2026"``) or a step (``"decade"``). Defaults to the
            input's own periods, or else to its earlier and later half.
        language: ISO 639 code. Detected by default.
        sample: Usages per word and period. Defaults to 50 for running text, and to all of a usage list.
        seed: Seed of the sample.
        layout: Columns, encoding and date format, for input that is ambiguous without them.
        cache: The cache directory, which holds the index of a large corpus.

    Returns:
        The sampled usages (``.usages``), with occurrence counts and a summary of what was read. Usages in
        names are apart (``.names``), and reprints and texts in another language are left out.
    """
    return collect_usages(
        source, words, periods, language=language, sample=sample, seed=seed, layout=layout, cache=cache
    )
