import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lscd_gen.corpus.items import Text, Token
from lscd_gen.corpus.matcher import WordMatcher
from lscd_gen.corpus.targets import parse_target, parse_targets
from lscd_gen.corpus.tokens import dehyphenate_text


def list_forms(text, hits):
    return [text[hit.start : hit.end] for hit in sorted(hits, key=lambda hit: hit.start)]


def assert_marked_forms_match(marked_text, words, language, year=None):
    """Assert that the hits are exactly the spans in square brackets."""
    text = marked_text.replace("[", "").replace("]", "")
    hits, _ = WordMatcher(parse_targets(words), language).find_hits(Text(text, year=year))
    for hit in sorted(hits, key=lambda hit: -hit.start):
        text = f"{text[: hit.start]}[{text[hit.start : hit.end]}]{text[hit.end :]}"
    assert text == marked_text


@pytest.mark.parametrize(
    ("words", "marked_text"),
    [
        ("grind", "She [ground] the coffee. It fell to the ground. The ground was frozen."),
        ("ground", "It fell to the [ground], on good [grounds]."),
        ("see", "I [saw] him sharpen a saw."),
        ("saw", "I saw him sharpen a [saw]. Its handle and [saw] were broken."),
        ("leaf", "The [leaves] fell. He leaves the house."),
        ("bear", "She was [born] in May."),
        ("go,good", "He [went] for [better] pay."),
        ("love", "I [loue] thee; he [loueth], she [loveth], thou [lovest], he [lov'd]. Lov is no word."),
        ("stop,have,upon,join", "He [stopp'd] [vpon] it, and they [haue] [ioyned]."),
        ("fore,mode,hone", "An honest, modest forest."),
        ("C++,.NET,#metoo", "C and [C++], a net and [.NET], metoo and [#metoo]."),
        ("C", "[C] is not C++ or C#."),
        ("plant|-Planting", "They [planted] [plants], and PLANTING ended."),
    ],
)
def test_english_forms_match(words, marked_text):
    assert_marked_forms_match(marked_text, words, "en")


def test_capitalised_old_spelling_matches_only_in_early_modern_text():
    assert_marked_forms_match("The [Sunne] rose.", "sun", "en", 1600)
    assert_marked_forms_match("Mrs. Sunne rose.", "sun", "en", 1950)


@pytest.mark.parametrize(
    ("language", "words", "marked_text"),
    [
        ("ko", "학교", "[학교에] 갔다. [학교는] 멀다. [학교들에서도] 학교장"),
        ("ko", "가다,먹다,공부하다", "집에 [갔다]. 밥을 [먹었습니다]. [공부해요]. 가방"),
        ("ja", "走る", "川まで[走った]。[走って]いる。[走らない]。[走る]。競走の走者。"),
        ("ja", "食べる,高い", "[食べました]。食べ物は[高かった]。高校。"),
        ("zh", "和服,电脑", "产品和服务。她穿[和服]。[电脑]坏了。"),
        ("xx", "straße,λόγος", "[STRASSE] [ΛΌΓΟΣ]"),
    ],
)
def test_forms_match_without_a_dictionary(language, words, marked_text):
    assert_marked_forms_match(marked_text, words, language)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "words", "marked_text"),
    [
        ("de", "essen,Fuß", "Wir haben [gegessen]. Sein [FUSS], die [Füße]."),
        ("de", "verletzen", "Er [verletzt] sie, die [verletzte] Hand."),
        ("de", "Tal,Zentrum,tun", "Die [Thäler] im [Centrum] haben es [gethan]."),
        ("de", "Masse", "Die [Masse] hat keine Maße."),
        ("de", "anrufen", "Sie [rief] ihn an. Er rief an der Tür. Um [anzurufen], wenn er [anruft]."),
        ("de", "anrufen", "Sie [ruft] den Mann, der dort wohnt, an."),
        ("de", "rufen", "Sie rief ihn an. Er [rief] an der Tür."),
        ("es", "bueno", "Un [buen] día, la [buena] fe, [buenos] y [buenas], óptima."),
        ("es", "puerto,entrar,ser", "Entre la puerta y los [puertos] se ve que [fue] así."),
        ("es", "político", "La vida [política] y la política."),
        ("fr", "former,connaître", "Il [forme] sous forme de choses [connues]; il [connoissoit]."),
        ("fr", "mer,léger", "Les mères, les [mers], une brise [légère]."),
        ("no", "gård", "[Gaarden] og [gårdenes] eiere."),
        ("sv", "vit,hav", "Det [hvita] [hafvet]."),
        ("fi", "kirkko", "[kirkossa], [Kircon] ja [kircoxi]"),
        ("ru", "ёлка,хлеб,новый", "[Елка], [ёлку], [хлѣбъ] [новаго] года."),
        ("ru", "сталь", "Они стали делать ножи из [стали]."),
        ("tr", "ışık", "[Işık], [IŞIK], [ışığı], İşık"),
        ("la", "virtus", "[virtūs], [uirtus], [virtusque], [virtutem], vir"),
        ("ar", "مَدْرَسَة", "[المدرسة] [وبمدرستها] مدرس"),
    ],
)
def test_forms_match_with_a_dictionary(language, words, marked_text):
    assert_marked_forms_match(marked_text, words, language)


def test_near_misses_are_reported_and_are_not_hits():
    text = "The governmnt fell to the ground while planting; the government planted."
    matcher = WordMatcher(parse_targets("government,grind,plant|-planting"), "en")
    hits, near_misses, token_count = matcher.search(Text(text))
    assert list_forms(text, hits) == ["government", "planted"]
    assert list_forms(text, near_misses) == ["governmnt", "ground", "planting"]
    assert token_count == 11


def test_homographs_match_if_disambiguation_is_off():
    matcher = WordMatcher(parse_targets("saw"), "en", disambiguate=False)
    assert len(matcher.find_hits(Text("I saw him."))[0]) == 1


def test_excluded_forms_apply_to_tagged_text():
    target = parse_target("plant|plante|-planting_verb")
    assert (target.name, target.spellings, target.excluded_forms) == (
        "plant_verb",
        ("plant", "plante"),
        ("planting",),
    )
    text = Text("planting plants", tokens=[Token(0, 8, "plant", "verb"), Token(9, 15, "plant", "verb")])
    assert list_forms(text.text, WordMatcher([target], "en").find_hits(text)[0]) == ["plants"]


def test_word_is_rejoined_across_a_blank_line_but_not_across_paragraphs():
    assert dehyphenate_text("a wind-\n\nmill and-\n\nThen", "en") == "a windmill and-\n\nThen"


def test_word_is_rejoined_across_a_page_break():
    assert dehyphenate_text("a wind-\n\fmill", "en") == "a windmill"


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.text(min_size=1, max_size=8).filter(str.isalpha), st.sampled_from(["en", "ko", "ja", "xx"]))
def test_any_word_matches_itself(word, language):
    hits, _ = WordMatcher([parse_target(word)], language).find_hits(Text(f"1 {word} 2"))
    assert (2, 2 + len(word)) in [(hit.start, hit.end) for hit in hits]
