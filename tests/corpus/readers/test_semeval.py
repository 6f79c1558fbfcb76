import gzip

import pytest

from lscd_gen.corpus import collect_usages
from lscd_gen.errors import InputError


def test_semeval_tokens_are_aligned_with_lemmas(write_directory):
    root = write_directory(
        {
            "targets.txt": "saw_nn\n",
            "corpus1/token/c1.txt.gz": "Well , the saws were sharp .\nWe saw nothing there .\n",
            "corpus1/lemma/c1.txt.gz": "well the saw_nn be sharp\nwe see nothing there\n",
            "corpus2/token/c2.txt.gz": "I do n't own a saw at all\n. . .\n",
            "corpus2/lemma/c2.txt.gz": "i do own a saw_nn at all\n.\n",
        }
    )
    concordance = collect_usages(root, language="en")
    assert [(usage.word, usage.period, usage.form, usage.context) for usage in concordance.usages] == [
        ("saw_nn", "1", "saws", "Well , the saws were sharp ."),
        ("saw_nn", "2", "saw", "I do n't own a saw at all"),
    ]
    (root / "corpus1/lemma/c1.txt.gz").write_bytes(gzip.compress(b""))
    with pytest.raises(InputError, match=r"c1.txt.gz holds no text"):
        collect_usages(root, language="en")
