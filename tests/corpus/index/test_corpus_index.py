import csv
import os
import random
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

import lscd_gen
from lscd_gen import Document, InputError, Layout
from lscd_gen.corpus import parallel, search, search_usages, stream
from lscd_gen.corpus.index import blob_store, builder, corpus_index, input_state
from lscd_gen.corpus.readers import prefetch
from lscd_gen.errors import StorageError

WORDS = [
    *("the", "the", "of", "and", "that", "with", "to", "a", "river", "house", "old", "saw", "see", "ground"),
    *(
        "plant",
        "plants",
        "Plant",
        "planted",
        "plantt",
        "Mr.",
        "Bush",
        "bush",
        "power",
        "café",
        "Cafés",
        "C++",
    ),
    *("gov-\nernment", "government", "lov'd", "“wall”", "walls,", "水", "@plant", "1851", "x" * 70),
]
FOREIGN_SENTENCE = "Die alte Frau hat mit ihrem Mann nicht über die plant und den Krieg gesprochen."
QUERIES = [
    "plant,bush",
    "power plant,see,wall",
    "café,government,love,C++",
    "plant|-planted,Bush",
    "水,house",
]
PERIODS = ["1800-1899,1900-1999", "century", "1850-1999", None]


def write_random_corpus(directory, seed, suffixes=("txt", "csv", "vert")):
    rng = random.Random(seed)
    sentences = [" ".join(rng.choices(WORDS, k=rng.randint(1, 16))) + "." for _ in range(30)]
    sentences += [FOREIGN_SENTENCE, *(sentence.replace("river", "rivcr") for sentence in sentences)]
    texts = [rng.choice([" ", "\n\n"]).join(rng.choices(sentences, k=rng.randint(1, 12))) for _ in range(8)]
    directory.mkdir()
    for index, text in enumerate([*texts, texts[0], FOREIGN_SENTENCE, " ", "…"]):
        year, suffix = 1800 + 17 * index, rng.choice(suffixes)
        with (directory / f"{year}.{suffix}").open("w", encoding="utf-8", newline="") as file:
            if suffix == "csv":
                rows = ((year, part, "A. Writer") for part in text.split(". "))
                csv.writer(file).writerows([("year", "text", "author"), *rows])
            elif suffix == "vert":
                for word in text.split():
                    lemma, tag = rng.choice([word.lower().rstrip("s"), "_"]), rng.choice(["NOUN", "PROPN"])
                    file.write(f"{word}\t{lemma}\t{tag}\n")
            else:
                file.write(text)
    (directory / "README.md").write_text("About the plant corpus.")
    return directory


def search_all(source, words="plant", periods="century", **options):
    """Return the concordance and the usages outside its sample, or the error message."""
    try:
        concordance, get_unsampled_usages = search_usages(source, words, periods, sample=3, **options)
    except InputError as error:
        return str(error)
    keys = [(word, period.label) for word in concordance.words for period in concordance.periods]
    return concordance.model_dump_json(), [get_unsampled_usages(*key) for key in keys]


@pytest.fixture
def index_directory(tmp_path, monkeypatch):
    """Index every input, in many small segments."""
    monkeypatch.setenv("LSCD_GEN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(corpus_index, "MIN_INDEXED_BYTES", 0)
    monkeypatch.setattr(builder, "SEGMENT_BYTES", 1500)
    monkeypatch.setattr(search, "MAX_CACHED_CHARACTERS", 2000)
    for module in (builder, corpus_index):
        monkeypatch.setattr(module, "POSTINGS_PER_BLOB", 16)
    return tmp_path / "cache" / corpus_index.INDEX_DIRECTORY_NAME


@pytest.fixture
def builds(monkeypatch):
    calls = []
    monkeypatch.setattr(corpus_index, "build_index", lambda *args: calls.append(builder.build_index(*args)))
    return calls


@pytest.fixture
def source(tmp_path, index_directory):
    return write_random_corpus(tmp_path / "corpus", 0, ["txt"])


def search_unindexed(*arguments, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stream, "open_index", lambda *_: None)
        return search_all(*arguments, **options)


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 12))])
def test_indexed_search_equals_unindexed_search(tmp_path, index_directory, builds, seed):
    source = write_random_corpus(tmp_path / "corpus", seed, ["vert"] if seed == 1 else ["txt", "csv", "vert"])
    rng, language = random.Random(seed), None if seed % 2 else "en"
    for words in [*QUERIES, "plant_nn"]:
        periods = rng.choice(PERIODS)
        expected = search_unindexed(source, words, periods, language=language)
        assert words == "plant_nn" or not isinstance(expected, str)
        assert search_all(source, words, periods, language=language) == expected
    assert len(builds) == 1


@pytest.mark.slow
@pytest.mark.parametrize("is_file_list", [False, True])
def test_parallel_search_equals_serial_search(tmp_path, monkeypatch, caplog, is_file_list):
    directory = write_random_corpus(tmp_path / "corpus", 2)
    source = sorted(directory.glob("1*")) if is_file_list else directory
    expected = [search_all(source, words) for words in ("plant,bush,power plant", "plant_nn")]
    monkeypatch.setattr(parallel, "get_worker_count", lambda: 2)
    for module, name in [
        (parallel, "MIN_SERIAL_SECONDS"),
        (prefetch, "MIN_PREFETCHED_BYTES"),
        (prefetch, "BATCH_BYTES"),
        (search, "BATCH_CHARACTERS"),
        (corpus_index, "MIN_INDEXED_BYTES"),
    ]:
        monkeypatch.setattr(module, name, 0)
    caplog.set_level("INFO")
    assert [
        search_all(source, words, cache=tmp_path) for words in ("plant,bush,power plant", "plant_nn")
    ] == expected
    assert "Corpus worker processes: 2" in caplog.text
    assert [record.args[0] for record in caplog.records if "in a worker" in record.msg] == ["InputError"]


def test_later_search_does_not_open_the_input(source, monkeypatch):
    expected = search_unindexed(source, "wall", "1850-1999")
    search_all(source)
    monkeypatch.delattr(stream, "open_source")
    assert search_all(source, "wall", "1850-1999") == expected


@pytest.mark.parametrize("change", ["edit", "add", "remove", "metadata", "encoding", "language", "version"])
def test_changed_input_is_indexed_again(source, builds, monkeypatch, change):
    path, options = source / "1817.txt", {}
    original = search_all(source, "plant,café")
    match change:
        case "edit":
            status = path.stat()
            path.write_bytes(b"A plant".ljust(status.st_size))
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
        case "add":
            (source / "1801.txt").write_text("A new plant.")
        case "remove":
            path.unlink()
        case "metadata":
            rows = "".join(f"{file.name},1700\n" for file in source.glob("*.txt"))
            (source.parent / "metadata.csv").write_text(f"file,year\n{rows}")
        case "encoding":
            options["layout"] = Layout(encoding="utf-8-sig")
        case "language":
            options["language"] = "sco"
        case "version":
            monkeypatch.setattr(input_state, "__version__", "99")
    result = search_all(source, "plant,café", **options)
    assert result == search_unindexed(source, "plant,café", **options)
    assert (result == original) == (change in ("encoding", "version"))
    assert len(builds) == 2


@pytest.mark.parametrize("damage", ["empty", "truncate", "header", "text"])
def test_damaged_index_is_rebuilt(source, index_directory, builds, damage):
    expected = search_all(source)
    (path,) = index_directory.glob("*.sqlite")
    data = path.read_bytes()
    damaged_data = {"empty": b"", "truncate": data[:20_000], "header": b"x" * 100 + data[100:]}
    path.write_bytes(damaged_data.get(damage, data.replace(b" plant ", b" plank ")))
    assert search_all(source) == search_all(source) == expected
    assert len(builds) == 2


def test_damaged_index_of_a_changed_input_is_an_error(source, index_directory):
    search_all(source)
    (path,) = index_directory.glob("*.sqlite")
    path.write_bytes(path.read_bytes().replace(b" plant ", b" plank "))
    corpus = stream.Corpus(source, "century")
    (source / "1817.txt").unlink()
    with pytest.raises(StorageError, match="the input has changed"):
        list(corpus.iter_texts("Reading"))


def test_interrupted_build_leaves_no_index(source, index_directory, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    killed_build = index_directory / ".saving-0123abcd"
    killed_build.mkdir(parents=True)
    (killed_build / "0").write_text("partial")
    monkeypatch.setattr(builder, "invert_segment", interrupt)
    with pytest.raises(KeyboardInterrupt):
        search_all(source)
    assert {path.name for path in index_directory.iterdir()} <= {"lock"}


def test_concurrent_searches_build_one_index(source, builds):
    with ThreadPoolExecutor(3) as executor:
        results = list(executor.map(search_all, [source] * 3))
    assert results == [search_unindexed(source)] * 3
    assert len(builds) == 1


def test_least_recently_used_index_is_evicted(tmp_path, index_directory, builds, monkeypatch):
    first, second, third = (write_random_corpus(tmp_path / name, 0) for name in "abc")
    search_all(first)
    (path,) = index_directory.glob("*.sqlite")
    monkeypatch.setattr(blob_store, "MAX_TOTAL_BYTES", path.stat().st_size * 5 // 2)
    search_all(second)
    for age, index_path in enumerate(sorted(index_directory.glob("*.sqlite"), key=path.__ne__)):
        os.utime(index_path, (age, age))
    for source in (first, third, first):
        search_all(source)
    assert len(builds) == 3
    assert len(list(index_directory.glob("*.sqlite"))) == 2


def test_index_over_the_size_limit_is_not_kept(source, index_directory, monkeypatch):
    monkeypatch.setattr(blob_store, "MAX_TOTAL_BYTES", 32_000)
    assert search_all(source) == search_unindexed(source)
    assert not list(index_directory.glob("*.sqlite"))


def test_cache_option_selects_a_private_directory(source, index_directory, tmp_path):
    lscd_gen.usages(source, "plant", cache=tmp_path / "other")
    (path,) = (tmp_path / "other").rglob("*.sqlite")
    assert stat.S_IMODE(path.parent.stat().st_mode) == 0o700
    assert not index_directory.exists()


def test_search_works_when_the_cache_is_unwritable(source, tmp_path):
    (tmp_path / "file").touch()
    assert search_all(source, cache=tmp_path / "file" / "cache") == search_unindexed(source)


def test_small_and_in_memory_inputs_and_usage_lists_are_not_indexed(source, index_directory, monkeypatch):
    table = source.parent / "uses.csv"
    table.write_text("word,context,year\nplant,A green plant.,1850\n")
    assert len(lscd_gen.usages(table, language="en").usages) == 1
    assert len(lscd_gen.usages([Document(id="d", text="A plant.", year=1850)], "plant").usages) == 1
    monkeypatch.setattr(corpus_index, "MIN_INDEXED_BYTES", 1_000_000)
    search_all(source)
    assert not list(index_directory.glob("*.sqlite"))
