import pytest

from lscd_gen.cli.option_groups import _build_layout
from lscd_gen.corpus import collect_usages
from lscd_gen.corpus.files import read_lines, read_text
from lscd_gen.corpus.targets import parse_targets
from lscd_gen.dictionary.reading import read_dictionary
from lscd_gen.errors import InputError
from lscd_gen.schemas.text import Layout


@pytest.fixture
def mixed_directory(tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "old/a [1851].txt").write_text("An old café plant.", "cp1252")
    (tmp_path / "1951.txt").write_text("A new café plant.", "utf-8")
    return tmp_path


@pytest.mark.parametrize(
    "options",
    [["old/*.txt=cp1252"], ["./old=cp1252"], ["a [1851].txt=cp1252"], ["1951.txt=utf-8", "cp1252"]],
)
def test_encoding_applies_to_the_files_that_it_names(mixed_directory, options):
    concordance = collect_usages(
        mixed_directory, "plant", language="en", layout=_build_layout(encoding=options)
    )
    assert [usage.context for usage in concordance.usages] == ["An old café plant.", "A new café plant."]


def test_decoding_error_advises_an_encoding_for_that_file(mixed_directory):
    with pytest.raises(InputError, match=r"encoding=\{'a \[1851\].txt': 'cp1252'\}"):
        collect_usages(mixed_directory, "plant", language="en")


def test_utf8_file_is_not_garbled_by_the_encoding_of_other_files(mixed_directory):
    with pytest.raises(InputError, match=r"1951.txt is UTF-8 text"):
        collect_usages(mixed_directory, "plant", language="en", layout=Layout(encoding="cp1252"))
    path = mixed_directory / "1951.txt"
    with pytest.raises(InputError, match=r"1951.txt is UTF-8 text"):
        list(read_lines(path, {"*.txt": "latin-1"}))
    assert read_text(path, {str(path): "cp1252"}) == "A new cafÃ© plant."


def test_only_patterns_apply_to_word_lists_and_dictionaries(tmp_path):
    path = tmp_path / "list.csv"
    for file_encoding, option in (("cp1252", {"list.csv": "cp1252"}), ("utf-8", "cp1252")):
        path.write_text("word,definition\ncafé,a shop\n", file_encoding)
        assert [target.name for target in parse_targets(f"@{path}", option)] == ["café"]
        assert [sense.headword for sense in read_dictionary(path, option)] == ["café"]
