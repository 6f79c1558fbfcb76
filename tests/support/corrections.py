"""Random corrections, and corrections files as the report downloads them."""


def apply_random_step(analysis, word, rng):
    """Return ``analysis`` with one valid step on ``word``, drawn from ``rng``."""
    entry = analysis[word]
    sense_id, target_id = (rng.choice(entry.senses).id for _ in range(2))
    usage_ids = [usage.id for usage in rng.sample(entry.usages, rng.randint(1, 3))]
    steps = [
        ("define", sense_id, f"definition {rng.random()}"),
        ("set_pos", sense_id, rng.choice(["noun", "verb"])),
        ("merge", sense_id, target_id),
        ("split", usage_ids),
        ("split", usage_ids, f"split {rng.random()}"),
        ("move", usage_ids, target_id),
        ("discard", usage_ids[:1]),
    ]
    action, *arguments = rng.choice([*steps, ("undo",)] if entry.revision and entry.revision.steps else steps)
    return getattr(analysis, action)(word, *arguments)


def write_corrections(analysis, path):
    """Write the log of ``analysis`` to ``path``, and return ``path``."""
    path.write_text(analysis.corrections.model_dump_json(), "utf-8")
    return path
