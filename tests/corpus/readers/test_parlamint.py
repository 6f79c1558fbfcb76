import pytest

from tests.support.document_files import read_texts, search_word, write_files

SITTING = "ParlaMint-GB_2017-09-07-commons"
SPEECHES = [(f"{SITTING}.u1", "Lee, Ann", "closed"), (f"{SITTING}.u2", "Roe, Bo", "opened")]
METADATA = "Text_ID\tID\tDate\tSpeaker_party\tSpeaker_name\n" + "".join(
    f"{SITTING}\t{speech_id}\t2017-09-07\tLAB\t{speaker}\n" for speech_id, speaker, _ in SPEECHES
)


def format_speeches(template):
    return "".join(template.format(*speech) for speech in SPEECHES)


def build_tei(segment):
    speeches = format_speeches(f'<u xml:id="{{0}}" who="#x"><seg>{segment}</seg></u><note>A mill</note>')
    return f"<TEI><text><body><head>Trade</head>{speeches}</body></text></TEI>"


FORMATS = {
    ".xml": build_tei("Mills {2}."),
    ".ana.xml": build_tei(
        '<s>\n<w lemma="mill" pos="Ncmpn" msd="UPosTag=NOUN|Number=Plur">Mills</w>\n'
        '<name><w lemma="{2}" join="right">{2}</w>\n</name>\n<pc>.</pc>\n<linkGrp/></s>'
    ),
    ".txt": format_speeches("{0}\tMills [[Noise from a mill]] {2}.\n"),
    ".conllu": format_speeches(
        "# newdoc id = {0}\n# sent_id = 1\n1\tMills\tmill\tNOUN\t_\t_\t2\tnsubj\t_\t_\n"
        "2\t{2}\t_\tVERB\t_\t_\t0\troot\t_\tSpaceAfter=No\n3\t.\t.\tPUNCT\t_\t_\t2\tpunct\t_\t_\n\n"
    ),
    ".vert": format_speeches(
        f'<speech id="{{0}}" text_id="{SITTING}" date="2017-09-07" speaker_name="{{1}}" '
        'speaker_party="LAB">\n'
        "<s>\nMills\tMills\tmill\tNOUN\tnsubj\t{2}\tVERB\n{2}\t{2}\t{2}\tVERB\troot\t-\t-\n<g/>\n"
        ".\t.\t.\tPUNCT\tpunct\t{2}\tVERB\n</s>\n</speech>\n"
    ),
}


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_format_gives_the_same_usages(tmp_path, suffix):
    write_files(tmp_path, {SITTING + suffix: FORMATS[suffix], f"{SITTING}-meta.tsv": METADATA})
    usages = search_word(tmp_path, "mill" if suffix in (".xml", ".txt") else "mill_noun").usages
    assert {(usage.context, usage.metadata["author"]) for usage in usages} == {
        ("Mills closed.", "Lee, Ann"),
        ("Mills opened.", "Roe, Bo"),
    }
    assert {(usage.document, usage.year, usage.metadata["speaker_party"]) for usage in usages} == {
        (SITTING, 2017, "LAB")
    }


def test_sitting_in_several_formats_is_read_once(tmp_path):
    files = {f"ParlaMint-GB{suffix}/2017/{SITTING}{suffix}": content for suffix, content in FORMATS.items()}
    files[f"en/{SITTING.replace('GB', 'GB-en')}.vert"] = FORMATS[".vert"].replace("Mills", "mills")
    write_files(tmp_path, files | {f"ParlaMint-GB.txt/2017/{SITTING}-meta.tsv": METADATA})
    for source in (tmp_path, [tmp_path / name for name in files]):
        concordance = search_word(source)
        assert list(concordance.tokens.values()) == [4]
        assert concordance.account.left_out == {"also present in another format": 5}


def test_files_with_one_name_are_merged_only_if_their_text_agrees(tmp_path):
    files = {
        "txt/a.txt": "The old mill stood by the river.",
        "html/a.html": "<h1>One</h1><p>The old mill stood by the river.",
        "txt/b.txt": "A mill was sold today.",
        "html/b.html": "<p>Another mill burned down.",
        "metadata.csv": "file,year\na.txt,1851\nb.txt,1852\nb.html,1853\n",
    }
    texts = read_texts(write_files(tmp_path, files))
    assert {text.document: text.year for text in texts} == {"html/a": 1851, "txt/b": 1852, "html/b": 1853}


def test_line_ids_are_removed_without_a_metadata_table(tmp_path):
    files = {"1851.txt": "d.u1\tThe mill.\nd.u2\tNo.\n", "1852.txt": "Ann\tThe mill.\n"}
    texts = read_texts(write_files(tmp_path, files))
    assert [text.text for text in texts] == ["The mill.\n\nNo.", "Ann\tThe mill.\n"]
