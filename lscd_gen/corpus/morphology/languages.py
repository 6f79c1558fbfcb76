"""The spelling rules and regular paradigms of each language that has any."""

import unicodedata

from lscd_gen.corpus.language import fold_word, modernise_typography
from lscd_gen.corpus.morphology.rules import LanguageRules, Paradigm, Substitutions


def _fold_unicode_case(word: str) -> str:
    return fold_word(word).casefold()


def _fold_turkic_case(word: str) -> str:
    return fold_word(modernise_typography(word).replace("I", "ı"))


def _fold_without_accents(word: str) -> str:
    decomposed_word = _decompose(fold_word(word))
    return "".join(character for character in decomposed_word if not unicodedata.combining(character))


def _decompose(text: str) -> str:
    return unicodedata.normalize("NFD", text)


def _decompose_hangul(word: str) -> str:
    return _decompose(fold_word(word))


_ENGLISH = LanguageRules(
    fold_case=_fold_unicode_case,
    historical_spellings=Substitutions(
        r"vv>w (?<=[aeioulr])u(?=[aeiy])>v ^v(?=[^aeiouy])>u ^i(?=[aeou])>j"
        r" ie$>y (?<=[^aeiou])y(?=[^aeiou])>i"
        r" (?<=[aeo])y(?=[^aeious])>i (?<=\w{3}i)ck(?=s?$)>c (?<=\w{3}[aiu])ll(?=s?$)>l"
        r" (?<=[aeiou]\w\w)(?<![cgv])e(?=s?$)> (?<=[aeiou]{2}\w)e(?=s?$)> (?<=\w\w)([bdgmnprt])\1(?=s?$)>\1"
    ),
    paradigms=(
        Paradigm("verb", r"(\w+)e", r"\1", "eth est edst"),
        Paradigm("verb", r"(\w+[^aeiou])y", r"\1i", "eth est edst"),
        Paradigm("verb", r"[^aeiou]*[aeiou]([^aeiouwxy])", r"\g<0>\1", "eth est edst"),
        Paradigm("verb", r"(?![^aeiou]*[aeiou][^aeiouwxy]$)\w+[^e]", r"\g<0>", "eth est edst"),
        Paradigm("noun", r"\w{3,}[^sxy]", r"\g<0>", "s"),
    ),
)

_GERMAN_ADJECTIVE_ENDINGS = "- e em en er es"
_GERMAN = LanguageRules(
    # Before a vowel, ß and ss distinguish words (Maße, Masse).
    equivalences=Substitutions(r"th>t ß(?![aeiouäöü])>ss"),
    historical_spellings=Substitutions(
        r"th>t ey>ei ay>ai ae>ä oe>ö (?<![aeq])ue>ü ^v(?=[^aeiouäöülr])>u ^j(?=[^aeiouäöü])>i c(?=[eiäy])>z"
        r" c(?![hk])>k (?<=[^aeiouäöü])ck>k (?<=[^aeiouäöü])tz>z (?<=\w\w)ir(?=e|t|n|u)>ier ß>ss ph>f dt>t"
        r" (?<=[aeiou])h(?=[lmnr])> ([aeofs])\1>\1 y>i"
    ),
    paradigms=(
        Paradigm("verb", r"([a-zäöü]\w+?)e?n", r"\1", "e st est t et", r"\1end"),
        Paradigm("verb", r"([a-zäöü]\w+?)e?n", r"\1 ge\1", f"t et + {_GERMAN_ADJECTIVE_ENDINGS}", r"\1te"),
        Paradigm("verb", r"([a-zäöü]\w+n)", r"\1d", _GERMAN_ADJECTIVE_ENDINGS, r"\1d"),
        Paradigm("adjective", r"[a-zäöü]\w+", r"\g<0>", _GERMAN_ADJECTIVE_ENDINGS, r"\g<0>em"),
        Paradigm("noun", r"[A-ZÄÖÜ]\w*[^e]", r"\g<0>", "e en es s"),
        *(
            Paradigm("noun", rf"([A-ZÄÖÜ]\w*?){vowel}(u?[^aeiouäöü]+)", rf"\1{umlaut}\2", "e en er ern")
            for vowel, umlaut in ("aä", "oö", "uü")
        ),
        Paradigm("noun", r"([A-ZÄÖÜ]\w+)e", r"\1", "en n"),
    ),
    noun_cues="der die das dem den des ein eine einem einen einer eines im am zum zur vom beim",
)

_NORWEGIAN = LanguageRules(
    equivalences=Substitutions("aa>å"),
    historical_spellings=Substitutions(r"ö>ø ä>ae ph>f ch>k c(?=[eiy])>s c>k qv>kv x>ks (\w)\1$>\1"),
    paradigms=(
        Paradigm("noun", r"(\w+?)e?", r"\1", "en et er ene erne + - s"),
        Paradigm("noun", r"\w+", r"\g<0>", "s"),
    ),
    verb_cues="jeg du han hun vi dere man som å har hadde ble blir blitt ikke",
)

_SWEDISH = LanguageRules(
    historical_spellings=Substitutions(
        r"w>v ^hv>v fv>v (?<=[aeiouyåäölr])f(?=s?$|[dn])>v qv>kv dt>t th>t ph>f"
    ),
    paradigms=(
        Paradigm("noun", r"(\w+?)e?", r"\1", "en et ar er arna erna + - s"),
        Paradigm("noun", r"(\w+)a", r"\1", "an or orna + - s"),
    ),
    verb_cues="jag du han hon vi ni man som att har hade inte",
)

_FRENCH = LanguageRules(
    historical_spellings=Substitutions(
        r"oi(?=(?:s|t|ent)$)>ai (?<=[nr])oi(?=ss|s?tr)>ai oy>oi (?<=[aeiou])u(?=[aeio])>v ^i(?=[aeou])>j"
        r" sç>s (?<=é)z$>s (?<=[ae]n)s$>ts"
        r" es(?=[tcpm])>ê os(?=t)>ô as(?=t)>â is(?=[tl])>î y$>i [éèêë]>e [àâ]>a [îï]>i ô>o [ùû]>u"
    ),
    paradigms=(
        Paradigm("verb", r"(\w+)er", r"\1", "e es ent", r"\1ez"),
        Paradigm("adjective", r"(\w+)er", r"\1", "é ée és ées ant", r"\1ez"),
        Paradigm("verb", r"(\w+)[eé]([^aeiou]{1,2})er", r"\1è\2", "e es ent", r"\g<0>ait"),
        Paradigm("adjective", r"(\w+)ir", r"\1i", "- e s es t"),
        Paradigm("adjective", r"\w{3,}[éiu]", r"\g<0>", "e es"),
        Paradigm("adjective", r"\w+[^e]", r"\g<0>", "e es", r"\g<0>ement"),
        Paradigm("adjective", r"(\w+)f", r"\1v", "e es"),
        Paradigm("adjective", r"(\w+eu)x", r"\1s", "e es"),
        Paradigm("adjective", r"(\w{2,})er", r"\1èr", "e es", r"\1ère"),
        Paradigm("adjective", r"\w+[eo]([lnt])", r"\g<0>\1", "e es", r"\g<0>\1ement"),
    ),
    participle_pattern=r"\w+(?:[éiu]|is|it|int|ert)",
    verb_cues="je j tu il elle on ils elles ne n se s me m te t qui y lui nous vous",
    noun_cues="le la les l un une des du au aux ce cet cette"
    " ces son sa ses leur leurs notre nos votre vos de d",
)

_SPANISH = LanguageRules(
    historical_spellings=Substitutions(
        r"á>a é>e í>i ó>o ú>u ç>z ss>s qu(?=[ao])>cu ph>f th>t x(?=[aeiou])>j g(?=[ei])>j z(?=[ei])>c"
        r" (?<=[aeiou])u(?=[aeio])>b v>b y(?![aeiou])>i"
    ),
    paradigms=(
        Paradigm("adjective", r"(\w+)o", r"\1", "a as os", r"\1amente"),
        # Apocope before a masculine noun.
        Paradigm("adjective", r"(\w+(?:[eu]n|er))o", r"\1", "-", r"\1amente"),
        Paradigm("noun", r"\w+[aeiou]", r"\g<0>", "s"),
        Paradigm("noun", r"\w+[^aeiouz]", r"\g<0>", "es"),
        Paradigm("noun", r"(\w+)z", r"\1", "ces"),
        Paradigm("verb", r"(\w{3,})ar", r"\1", "a as an o e en", r"\1aba"),
        Paradigm("verb", r"(\w{3,})[ei]r", r"\1", "e es en o a an", r"\1ía"),
        Paradigm("adjective", r"(\w{3,})ar", r"\1ad", "o a os as", r"\1aba"),
        Paradigm("adjective", r"(\w{3,})[ei]r", r"\1id", "o a os as", r"\1ía"),
    ),
    noun_cues="el la los las un una unos unas del al este esta"
    " estos estas ese esa su sus mi mis nuestro nuestra"
    " nuestros nuestras de en con por para sin",
    verb_cues="yo tú se me te le les nos no quien",
)

# Endings have back vowels and short vowels only: the historical spellings remove both distinctions.
_FINNISH_WEAK_CASES = "n t ksi ks ssa s sta st lla l lta lt lle tta"
_FINNISH_CASES = f"{_FINNISH_WEAK_CASES} - a ta na hin han hen"
_FINNISH_PERSONS = "- n t mme tte vat pi"
_FINNISH_PASSIVES = "tan ta tu tut tua tuna tun tuksi tin tava taman taisin takon taisa"
_FINNISH_VERB_FORMS = (
    "isi is isin isit isivat nut net ma man masa masta mata malla va van vat vansa"
    " kaa kan kat kam kame kon kot ko"
)
_FINNISH_VERB_PROBE = r"\g<0>kseen"
_FINNISH = LanguageRules(
    # Old Literary Finnish marks neither length, voicing after a nasal nor vowel harmony consistently.
    historical_spellings=Substitutions(
        r"w>v qu>ku c(?=[ei])>s c[kh]?>k x>ks t?z>ts dh>d gh>g th>t ij>ii (?<=[lnr])d>t (?<=n)g>k (?<=m)b>p"
        r" ^v(?=[^aeiouyäö])>u f+>v (?<=[aeiäl])u(?=[aeä])>v (\w)\1>\1 (?<=\w\w)e(?=[aä])>i"
        r" ä>a ö>o y>u j>i d>t"
        r" (?<=\w{3})e>a (\w)\1>\1"
    ),
    paradigms=(
        Paradigm("noun", r"\w+[aeiouyäö]", r"\g<0> \g<0>i", _FINNISH_CASES),
        Paradigm("noun", r"(\w+)[aäi]", r"\1i \1oi \1ei", f"{_FINNISH_CASES} en den"),
        Paradigm("noun", r"(\w+)i", r"\1e", _FINNISH_CASES),
        Paradigm("noun", r"(\w+)[aeiouyäö]", r"\g<0> \1e \1oi \1i", _FINNISH_WEAK_CASES, "", True),
        Paradigm("noun", r"(\w+)nen", r"\1se \1si \1s", f"{_FINNISH_CASES} en ten"),
        Paradigm("noun", r"(\w+)s", r"\1kse \1ksi", f"{_FINNISH_CASES} en"),
        Paradigm("noun", r"(\w+(?:uu|yy))s", r"\1de \1te", _FINNISH_CASES),
        Paradigm("noun", r"(\w+[aäi])s", r"\1 \1i", f"{_FINNISH_CASES} sen den"),
        Paradigm("noun", r"\w+[slnre]", r"\g<0>", "ta ten"),
        Paradigm("noun", r"\w+[lr]|\w*[^n]en", r"\g<0>e \g<0>i", _FINNISH_CASES),
        Paradigm("adjective", r"(\w+st)i", r"\1", "-"),
        *(
            Paradigm("verb", lemma_pattern, stems, endings, _FINNISH_VERB_PROBE, True)
            for lemma_pattern, stems, endings in (
                (r"(\w+[aeiouyäö])[td]?[aä]", r"\1", f"{_FINNISH_PERSONS} {_FINNISH_VERB_FORMS} in en esa"),
                (r"(\w+[aeiouyäö])[td]?[aä]", r"\1 \1t", _FINNISH_PASSIVES),
                (r"(\w+)[aeä][aä]", r"\1i \1oi", _FINNISH_PERSONS),
                (r"(\w+)[aä][aä]", r"\1e \1et", _FINNISH_PASSIVES),
                (r"(\w+[aeiouyäö])t[aä]", r"\1si \1a \1t", f"{_FINNISH_PERSONS} {_FINNISH_VERB_FORMS}"),
                (r"(\w+[ls])[lt][aä]", r"\1e \1i \1", f"{_FINNISH_PERSONS} {_FINNISH_VERB_FORMS} ut tu tin"),
            )
        ),
    ),
    # Consonant gradation at the start of the stem's last syllable.
    stem_alternations=Substitutions(
        " ".join(
            rule.replace(">", "(?=[aeiouyäö]+t?$)>")
            for rule in (r"([ktp])\1>\1", r"([lnr])t>\1\1", "(?<=[aeiouyäöh])t>d", "mp>mm", "nk>ng",
                         "(?<=[aeiouyäölr])p>v", r"(?<=\w[aeiouyäölr])k>", "(?<=[aeiouyäö])v>p")
        )
    ),
    clitics=Substitutions(r"(?<=\w{3})(?:kin|ka+n|ko|han|pa)$> (?<=\w{3})(?:ni|si|s|ns+a?|m+e|n+e)$>"),
)  # fmt: skip

_RUSSIAN = LanguageRules(
    # Stress marks, ё, and the letters that the reform of 1918 removed.
    equivalences=Substitutions(r"[\u0300\u0301]> [ёѣ]>е [іѵ]>и (?<=[а-я])i>и ѳ>ф ъ$>"),
    historical_spellings=Substitutions(
        r"(?<=[жшчщ])аго(?=(?:ся)?$)>его аго$>ого яго$>его ыя$>ые"
        r" ия(?=(?:ся)?$)>ие (?<=[аеиоы])з(?=[кпстфхцчшщ])>с"
    ),
    noun_cues="без в для до за из к на над о об от по под при про с у через",
)

_LATIN = LanguageRules(
    fold_case=_fold_without_accents,
    equivalences=Substitutions("v>u j>i"),
    historical_spellings=Substitutions(r"(?:^|(?<=[aeiolr]))u(?=[aeiou])>v [ao]e>e ci(?=[aeou])>ti y>i"),
    clitics=Substitutions(r"(?<=\w{3})(?:que|ne|[uv]e)$>"),
)

_TURKISH = LanguageRules(fold_case=_fold_turkic_case, equivalences=Substitutions("â>a î>i û>u"))

_ARABIC_PRONOUNS = "- ه ها هم هما هن ك كم نا ي"
_ARABIC = LanguageRules(
    # Vowel marks and tatweel are optional, and hamza on alef is often omitted.
    equivalences=Substitutions(r"[\u064b-\u0652\u0670\u0640]> [أإآٱ]>ا"),
    paradigms=(
        Paradigm("noun", r"\w+[^ة]", r"\g<0>", f"{_ARABIC_PRONOUNS} ا ة ان ين ون ات"),
        Paradigm("verb", r"\w+[^ة]", r"\g<0>", "ت وا"),
        Paradigm("noun", r"\w+", r"ال\g<0> وال\g<0> بال\g<0> لل\g<0>", "-"),
        Paradigm("noun", r"(\w+)ة", r"\1ت \1ات", f"{_ARABIC_PRONOUNS} ان ين"),
        Paradigm("verb", r"ا?(\w+[^ة])", r"ي\1 ت\1 ن\1", f"- ون وا ان + {_ARABIC_PRONOUNS}"),
        Paradigm("verb", r"ا?(\w+)[اى]", r"ي\1 ت\1", "و ي ى"),
        Paradigm("verb", r"(\w+)[اىي]", r"\1", "ت وا"),
        Paradigm("verb", r"ا?(\w+)ا(\w)", r"ي\1و\2 ت\1و\2 ي\1ي\2 ت\1ي\2", "- ون"),
    ),
    noun_cues="في من على إلى عن مع",
    clitics=Substitutions(r"^[وف](?=\w{3})> ^(?:[بك]?ال|لل)(?=\w\w)> ^(?:[بل]|س(?=[يت]))(?=\w{3})>"),
)

_KOREAN_CONSONANT_ENDINGS = (
    "다 고 지 게 기 면 며 는 는다 는데 던 자 네 니 지만 도록 겠다 습니다 은 을 으면 으며 으니 음"
)
_KOREAN_VOWEL_ENDINGS = (
    "- 서 요 도 야 \u11bb다 \u11bb고 \u11bb던 \u11bb지만 \u11bb어 \u11bb어요 \u11bb습니다 \u11bb으며"
)
_KOREAN = LanguageRules(
    # Endings fuse with the last syllable of a verb stem, so words are compared as sequences of jamo.
    fold_case=_decompose_hangul,
    paradigms=tuple(
        Paradigm(
            paradigm.pos,
            _decompose(paradigm.lemma_pattern),
            _decompose(paradigm.stems),
            _decompose(paradigm.endings),
        )
        for paradigm in (
            Paradigm(
                "noun",
                r"\w+",
                r"\g<0>",
                "- 들 + - 에 에서 에게 에게서 께 한테 로 으로 로서"
                " 으로서 로써 으로써 와 과 부터 까지 보다 처럼 마다 만"
                " + - 이 가 을 를 은 는 의 도 만 나 이나"
                " 라도 이라도 조차 이다 다 입니다 였다 이었다 인 이며 라는 이라는",
            ),
            Paradigm("verb", r"(\w+)다", r"\1", _KOREAN_CONSONANT_ENDINGS),
            Paradigm("verb", r"(\w+)다", r"\1", "\u11ab \u11af \u11ab다 \u11b8니다"),
            Paradigm("verb", r"(\w+)다", r"\1아 \1어", _KOREAN_VOWEL_ENDINGS),
            Paradigm("verb", r"(\w*)하다", r"\1해 \1하여", _KOREAN_VOWEL_ENDINGS),
            Paradigm("verb", r"(\w+[\u1161\u1162\u1165])다", r"\1", _KOREAN_VOWEL_ENDINGS[2:]),
            Paradigm("verb", r"(\w+)\u1169다", "\\1\u116a", _KOREAN_VOWEL_ENDINGS),
            Paradigm("verb", r"(\w+)\u116e다", "\\1\u116f", _KOREAN_VOWEL_ENDINGS),
            Paradigm("verb", r"(\w+)\u1175다", "\\1\u1167", _KOREAN_VOWEL_ENDINGS),
            Paradigm("verb", r"(\w+)\u1173다", "\\1\u1161 \\1\u1165", _KOREAN_VOWEL_ENDINGS),
        )
    ),
)

_RULES_BY_LANGUAGE = {
    "ar": _ARABIC, "az": _TURKISH, "da": _NORWEGIAN, "de": _GERMAN, "en": _ENGLISH, "es": _SPANISH,
    "fi": _FINNISH, "fr": _FRENCH, "ko": _KOREAN, "la": _LATIN, "nb": _NORWEGIAN, "nn": _NORWEGIAN,
    "no": _NORWEGIAN, "ru": _RUSSIAN, "sv": _SWEDISH, "tr": _TURKISH,
}  # fmt: skip
_DEFAULT_RULES = LanguageRules(fold_case=_fold_unicode_case)


def get_language_rules(language: str) -> LanguageRules:
    """Return the rules of ``language``, or Unicode case folding alone if it has none."""
    return _RULES_BY_LANGUAGE.get(language, _DEFAULT_RULES)
