import pytest

from lscd_gen.corpus import collect_usages
from lscd_gen.schemas.text import Layout


def collect_authors(source, **layout):
    usages = collect_usages(source, "plant", language="en", layout=Layout(**layout)).usages
    return [usage.metadata.get("author") for usage in usages]


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("Creator", "Ann Lee", "Ann Lee"),
        ("head_of_state", "Ann Lee", "Ann Lee"),
        ("president,president_full", "Lee,Ann Lee", "Ann Lee"),
        ("speaker_name,speaker_id", "-,AnnLee", "AnnLee"),
        ("speaker", "Anonymous", None),
    ],
)
def test_author_comes_from_metadata_table(write_directory, header, cells, expected):
    root = write_directory({"1851.txt": "", "metadata.csv": f"file,{header}\n1851.txt,{cells}\n"})
    assert collect_authors(root) == [expected]


def test_author_column_can_be_overridden(write_directory):
    root = write_directory({"1851.txt": "", "metadata.csv": "file,author,scribe\n1851.txt,Ann,Bo\n"})
    assert collect_authors(root, columns={"author": "scribe"}) == ["Bo"]


def test_author_comes_from_attributes(write_directory):
    root = write_directory({"1851.vert": '<doc speaker_name="Lee, Ann">\nplant\n</doc>\n'})
    assert collect_authors(root) == ["Lee, Ann"]
