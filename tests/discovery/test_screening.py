import pytest

from lscd_gen.corpus import collect_usages
from lscd_gen.corpus.search import search_corpus
from lscd_gen.corpus.stream import Corpus
from lscd_gen.corpus.targets import Target
from lscd_gen.discovery.screening import screen_vocabulary
from lscd_gen.errors import InputError
from lscd_gen.schemas.text import Document, Usage
from tests.support.synthetic_corpus import PERIODS, build_synthetic_corpus

pytestmark = pytest.mark.slow


def screen_documents(documents, periods=PERIODS):
    return screen_vocabulary(Corpus(documents, periods, "en"))


@pytest.fixture(scope="module")
def screening():
    return screen_documents(build_synthetic_corpus())


def test_changed_meaning_ranks_above_changed_frequency_and_names(screening):
    assert screening.ranking[0] == "crane"
    assert "cheese" in screening.ranking
    assert "baker" not in [word.lower() for word in screening.ranking]


def test_turnover_lists_exclude_names_and_noise(screening):
    (new,), (vanished,) = screening.vocabulary.new, screening.vocabulary.vanished
    assert (new.word, new.counts, new.documents) == ("laser", {"1800-1899": 0, "1900-1999": 20}, 20)
    assert (vanished.word.rstrip("s"), vanished.first, vanished.last) == ("bellow", 1880, 1899)
    assert "laser" not in screening.ranking


def test_usages_inside_names_are_excluded_from_score():
    def append_names(document):
        names = (
            f"Lady Soup lifted {index} winches near the dock."
            for index in range(15 * (document.year >= 1900))
        )
        return document.model_copy(update={"text": " ".join([document.text, *names])})

    screening = screen_documents(list(map(append_names, build_synthetic_corpus())))
    assert screening.ranking[0] == "crane"
    assert "soup" in [word.lower() for word in screening.ranking]
    text = "Soup? “Soup,” said Lady Soup.\n\nThe soup cooled."
    concordance = collect_usages([Document(id="d", text=text, year=1850)], "soup")
    assert sorted(usage.start for usage in concordance.usages if usage.form == "Soup") == [0, 7]
    assert [usage.start for usage in concordance.names] == [24]


def test_word_in_few_documents_is_not_listed_as_new():
    documents = build_synthetic_corpus()
    for index in range(20, 26):
        text = f"{documents[index].text} A radar saw a radar by the radar."
        documents[index] = documents[index].model_copy(update={"text": text})
    assert [count.word for count in screen_documents(documents).vocabulary.new] == ["laser"]


def test_half_of_each_period_is_held_out(screening):
    assert sorted(int(name[1:]) >= 20 for name in screening.held_out_documents) == [False] * 10 + [True] * 10


def test_change_in_held_out_documents_does_not_affect_ranking(screening):
    def rank_after_swap(is_swapped):
        documents = build_synthetic_corpus()
        for index, document in enumerate(documents):
            if document.year >= 1900 and is_swapped(document.id):
                text = document.text.replace("soup", "_").replace("lawyer", "soup").replace("_", "lawyer")
                documents[index] = document.model_copy(update={"text": text})
        return set(screen_documents(documents).ranking[:3])

    assert rank_after_swap(lambda name: name not in screening.held_out_documents) == {
        "crane",
        "soup",
        "lawyer",
    }
    assert not rank_after_swap(lambda name: name in screening.held_out_documents) & {"soup", "lawyer"}


def test_changed_word_ranks_first_with_many_periods():
    assert screen_documents(build_synthetic_corpus(), "decade").ranking[0] == "crane"


def test_tagged_corpus_uses_its_own_lemmas(tmp_path):
    def format_vertical(document):
        forms = document.text.replace(".", " .").split()
        tokens = "".join(f"{form}\tNN\t{form.lower().replace('crane', 'grus')}\n" for form in forms)
        return f'<doc id="{document.id}" year="{document.year}">\n{tokens}</doc>\n'

    (tmp_path / "a.vert").write_text("".join(map(format_vertical, build_synthetic_corpus())))
    assert screen_documents(tmp_path / "a.vert").ranking[0] == "grus"


def test_tiny_corpus_has_empty_ranking():
    documents = [
        Document(id=str(index), text=f"Just {index} words.", year=1890 + index) for index in range(20)
    ]
    assert screen_documents(documents).ranking == []


@pytest.mark.parametrize(
    ("source", "periods", "message"),
    [
        (build_synthetic_corpus()[17:23], PERIODS, "at least 12 documents"),
        (build_synthetic_corpus(), "1800-1999", "two periods"),
        ([Usage(id="u", word="saw", context="saw", start=0, end=3, year=1850)], None, "running text"),
    ],
)
def test_unsuitable_input_raises_input_error(source, periods, message):
    with pytest.raises(InputError, match=message):
        screen_documents(source, periods)


def test_function_words_formulas_and_fragments_are_not_ranked():
    def append_sentences(document):
        index = int(document.id[1:])
        sign_off = "Good night." if document.year >= 1900 else "Dark night."
        text = f"{document.text} Whereas {index} swore by habeas corpus {index} times. {sign_off}"
        return document.model_copy(update={"text": text})

    ranking = screen_documents(list(map(append_sentences, build_synthetic_corpus()))).ranking
    assert ranking[0] == "crane"
    assert not {"night", "habeas", "corpus", "whereas", "often"} & set(ranking)


def test_spanish_ranking_has_no_function_words_or_sign_offs(shared_data):
    corpus = Corpus(shared_data / "es_christmas_speeches", "1937-1974,1975-2021")
    candidates = set(screen_vocabulary(corpus).ranking[:50])
    assert not candidates & {"entre", "desde", "sino", "porque", "través", "embargo", "buen", "noche"}
    assert {"progreso", "orden"} <= candidates


def test_word_with_higher_frequency_is_listed_as_rising(screening):
    assert [word_count.word for word_count in screening.vocabulary.rising] == ["cheese"]
    assert not screening.vocabulary.falling


def test_unsampled_usages_include_documents_that_are_not_quotable():
    corpus = Corpus(build_synthetic_corpus(), PERIODS, "en")
    concordance, get_unsampled_usages = search_corpus(
        corpus, [Target("laser", ("laser",))], 5, 0, lambda text: text.document == "d20"
    )
    assert {usage.document for usage in concordance.usages} == {"d20"}
    unsampled_count = len(get_unsampled_usages("laser", "1900-1999", None))
    assert unsampled_count == concordance.occurrences["laser"]["1900-1999"] - 1 > 10
