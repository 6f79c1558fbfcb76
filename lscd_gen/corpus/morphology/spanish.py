"""Spanish forms: corrections to the dictionary's lemmas of adjectives."""

from lscd_gen.corpus.language import lemmatise_word
from lscd_gen.corpus.morphology.form_index import FormIndex


class SpanishFormIndex(FormIndex):
    """Restores the -o of shortened adjectives, and keeps suppletive superlatives apart."""

    def _list_lemmas(self, form: str) -> list[str]:
        lemma = lemmatise_word(form, "es")
        # Only a verb has forms with another initial (fue, ser).
        if not lemma.endswith("r") and self._get_initial(form) != self._get_initial(lemma):
            return []
        # The dictionary files the feminine and plural under the short form, which in -l is also an adverb.
        is_shortened = lemmatise_word(f"{lemma}os", "es") == lemma and not form.lower().endswith("l")
        return [lemma, f"{lemma}o"] if is_shortened else [lemma]

    def _get_initial(self, word: str) -> str:
        return self._rules.historical_spellings.apply_all(self.fold_form(word))[:1]
