"""Words in scripts without spaces: Japanese conjugation and Chinese word boundaries."""

import re

from lscd_gen.corpus.morphology.rules import Occurrence

_SEGMENTATION_CONTEXT = 20
# For each dictionary ending of a consonant-stem verb: its a, i, e and o rows, and its te and ta forms.
_CONSONANT_STEM_ENDINGS = {
    "う": ("わ", "い", "え", "お", "っ[てた]"),
    "く": ("か", "き", "け", "こ", "[いっ][てた]"),
    "ぐ": ("が", "ぎ", "げ", "ご", "い[でだ]"),
    "す": ("さ", "し", "せ", "そ", "し[てた]"),
    "つ": ("た", "ち", "て", "と", "っ[てた]"),
    "ぬ": ("な", "に", "ね", "の", "ん[でだ]"),
    "ぶ": ("ば", "び", "べ", "ぼ", "ん[でだ]"),
    "む": ("ま", "み", "め", "も", "ん[でだ]"),
    "る": ("ら", "り", "れ", "ろ", "っ[てた]"),
}
_CONTINUATIVE_SUFFIXES = "ます|ました|ません|ましょう|まして|たい|たく|たかった|ながら|つつ|(?=、)"
_NEGATIVE_SUFFIXES = "ない|なかった|なく|なければ|ず|ぬ"
_VOWEL_STEM_SUFFIXES = f"{_CONTINUATIVE_SUFFIXES}|{_NEGATIVE_SUFFIXES}|る|れば|よう|られ|させ|ろ|た|て"
_SURU_FORMS = f"する|すれば|され|させ|せず|し(?:{_CONTINUATIVE_SUFFIXES}|{_NEGATIVE_SUFFIXES}|よう|ろ|た|て)"
_ADJECTIVE_SUFFIXES = "い|かった|ければ|くない|くて|く"


def compile_word_pattern(word: str, language: str) -> re.Pattern[str]:
    """Return a pattern for ``word``, which may be split across lines, and for its forms in ``language``."""
    stem, endings = _split_japanese_ending(word) if language == "ja" and len(word) > 1 else (word, "")
    return re.compile(r"\n?".join(map(re.escape, stem)) + (endings and rf"\n?(?:{endings})"))


def _split_japanese_ending(word: str) -> tuple[str, str]:
    stem, ending = word[:-1], word[-1]
    if word.endswith("する"):
        return word[:-2], _SURU_FORMS
    # A stem of one kana occurs inside too many other words.
    if len(stem) == 1 and "ぁ" <= stem <= "ゖ":
        return word, ""
    if ending == "い":
        return stem, _ADJECTIVE_SUFFIXES
    if ending not in _CONSONANT_STEM_ENDINGS:
        return word, ""
    a_row, i_row, e_row, o_row, past = _CONSONANT_STEM_ENDINGS[ending]
    endings = (
        f"{past}|{a_row}(?:{_NEGATIVE_SUFFIXES}|れ|せ)|{i_row}(?:{_CONTINUATIVE_SUFFIXES}|(?=に))|"
        f"{e_row}(?:ば|(?=[。！」]))|{o_row}う|{ending}"
    )
    # The spelling does not show whether a verb in -ru has a vowel stem.
    return stem, f"{endings}|{_VOWEL_STEM_SUFFIXES}" if ending == "る" else endings


def is_chinese_word(occurrence: Occurrence) -> bool:
    """Return True if ``occurrence`` is whole words, or two or more characters at one end of a compound."""
    import rjieba

    text, start, end, _ = occurrence
    before = text[max(0, start - _SEGMENTATION_CONTEXT) : start].replace("\n", "")
    word = text[start:end].replace("\n", "")
    window = before + word + text[end : end + _SEGMENTATION_CONTEXT].replace("\n", "")
    # The segmenter rejects lone surrogates. Its HMM would join single-character words to invented ones.
    tokens = rjieba.tokenize(window.encode(errors="replace").decode(), hmm=False)
    boundaries = {0, *(token_end for _, _, token_end in tokens)}
    start, end = len(before), len(before) + len(word)
    aligned_count = (start in boundaries) + (end in boundaries)
    is_in_compound = len(word) > 2 or (len(word) == 2 and start + 1 not in boundaries)
    return aligned_count == 2 or (aligned_count == 1 and is_in_compound)
