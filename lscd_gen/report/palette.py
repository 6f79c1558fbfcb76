"""The colour of each sense, which the report and the figures share."""

from collections import Counter

from lscd_gen.schemas.findings import Entry
from lscd_gen.schemas.sense import MIN_SENSE_SIZE

COLOURS = ("#c9c3b7", "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#3a3a3a")
"""Grey for rare senses, then the Okabe-Ito palette, which is distinguishable with each type of colour
blindness. The stylesheet has them as the classes ``c0`` to ``c8``."""


def assign_colour_indices(entry: Entry) -> dict[int, int]:
    """Return the index into ``COLOURS``, from 1, of each sense of ``entry`` that is not rare, by sense id."""
    sizes = Counter(usage.sense for usage in entry.usages)
    senses = [sense for sense in entry.senses if sizes[sense.id]]
    # A sense that the user has defined is not treated as rare, whatever its size.
    main_senses = [
        sense for sense in senses if sizes[sense.id] >= MIN_SENSE_SIZE or sense.model_definition is not None
    ] or senses
    sense_ids = sorted(sense.id for sense in main_senses)
    return {sense_id: index % (len(COLOURS) - 1) + 1 for index, sense_id in enumerate(sense_ids)}
