from functools import partial
from textwrap import fill

import pytest

from lscd_gen.corpus import collect_usages
from lscd_gen.schemas.text import Document, Usage
from lscd_gen.showcase import addresses
from tests.support.sentences import build_documents, search_texts

COMMON_USAGES = [
    "A small bird was singing in the bush beside the garden gate.",
    "He hid behind a thorny bush until the riders had gone by.",
    "She watered the bush every evening during the long drought.",
]
OLD_PRINTING = [
    "The Bird sat in the Bush near the House, and the Children threw a Stone at the Nest.",
    "We took the Road through the Wood, where a Thief lay under a Bush with his Pistol.",
    "The Servant brought a Letter from the Town to Mr. Bush about the Price of the Horses.",
]


@pytest.mark.parametrize(
    ("text", "name_count"),
    [
        ("President Bush told them that he would veto it.", 1),
        ("Mr. Bush flew home.", 1),
        ("Barbara Bush opened the new library.", 1),
        ("They wrote to George W. Bush about it.", 1),
        ("In his speech Bush promised a great deal.", 1),
        ("It was the Bush administration that did it.", 1),
        ("They met Mr. Bush at noon. Bush said nothing at all.", 2),
        ("Bush fires spread quickly in the dry season.", 0),
        ("It was dry. Bush fires spread quickly.", 0),
        ("THEY CUT THE BUSH DOWN AND BURNED IT.", 0),
        ("How To Prune A Rose Bush In Winter", 0),
        ("Pruning the Rose Bush\n\nIt is best done in winter.", 0),
        ("And there beneath the tree and\nBush we lay till evening came.", 0),
    ],
)
def test_names_leave_the_sample_and_the_counts(text, name_count):
    concordance = search_texts([*COMMON_USAGES, text], "bush")
    expected_count = 3 + text.lower().count("bush") - name_count
    assert len(concordance.names) == name_count
    assert concordance.name_counts == ({"bush": {"1850": name_count}} if name_count else {})
    assert len(concordance.usages) == concordance.occurrences["bush"]["1850"] == expected_count


def test_capitalised_target_keeps_names():
    concordance = search_texts([*COMMON_USAGES, "They wrote to President Bush."], "Bush")
    assert (len(concordance.usages), concordance.names) == (4, [])


def test_word_that_is_always_a_name_is_kept():
    concordance = search_texts(["They sailed to America in May.", "He left North America."], "america")
    assert (len(concordance.usages), concordance.names) == (2, [])


def test_capitalisation_is_judged_per_period():
    modern_texts = [*COMMON_USAGES, "In his speech Bush promised a great deal."]
    documents = build_documents(OLD_PRINTING, 1720) + build_documents(modern_texts, 1990)
    concordance = collect_usages(documents, "bush", "century", language="en")
    assert concordance.occurrences["bush"] == {"1700-1799": 2, "1900-1999": 3}
    assert concordance.name_counts["bush"] == {"1700-1799": 1, "1900-1999": 1}


@pytest.mark.slow
def test_german_capitals_mark_no_name():
    texts = ["Der alte Bauer pflügt das Feld.", "Sie half der Frau Bauer.", "Dann kam Dr. Bauer zu uns."]
    concordance = search_texts(texts, "Bauer", "de")
    assert [usage.context for usage in concordance.names] == texts[2:]


def test_tags_override_capitals(tmp_path):
    tokens = "the\tDT\tthe\nBush\tNN\tbush\nhid\tVBD\thide\nbush\tNNP\tbush\n"
    (tmp_path / "a.vert").write_text(f'<doc year="1850">\n{tokens}</doc>\n')
    concordance = collect_usages(tmp_path / "a.vert", "bush", language="en")
    assert [usage.form for usage in concordance.usages + concordance.names] == ["Bush", "bush"]
    assert len(concordance.names) == 1


def test_usage_list_sets_names_apart_unless_curated():
    texts = [*COMMON_USAGES, "They wrote to President Bush."]
    concordance = collect_usages([{"word": "bush", "year": 1850, "text": text} for text in texts])
    assert [usage.context for usage in concordance.names] == texts[3:]
    assert (len(concordance.usages), concordance.account.left_out) == (3, {"in names": 1})
    curated_usages = [Usage(**dict(usage)) for usage in concordance.usages + concordance.names]
    assert len(collect_usages(curated_usages).usages) == 4


@pytest.mark.slow
def test_addresses_keep_the_union_and_drop_the_soviet_union():
    concordance = collect_usages(addresses(), "union", "1830-1860,1975-1985", language="en", sample=1000)
    prefixes = [
        usage.context[: usage.start].split()[-1:] for usage in concordance.usages if not usage.is_formula
    ]
    assert ["Soviet"] not in prefixes
    assert prefixes.count(["the"]) > 100
    assert concordance.name_counts["union"]["1975-1985"] > 40


@pytest.mark.slow
def test_few_long_documents_give_the_same_counts_when_hard_wrapped():
    def count_usages(format_paragraph):
        documents = [
            Document(
                id=path.stem,
                year=int(path.name[:4]),
                text="\n\n".join(map(format_paragraph, path.read_text("utf-8").split("\n\n"))),
            )
            for path in addresses().glob("speeches/185[12]*")
        ]
        return collect_usages(documents, "government", "1800-1899").occurrences["government"]["1800-1899"]

    # Nearly all are "the Government", which is no name in a period that capitalises institutions.
    assert count_usages(str) == count_usages(partial(fill, width=72, break_on_hyphens=False)) > 70
