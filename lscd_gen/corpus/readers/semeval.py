"""Reader for SemEval-2020 Task 1: two corpora of shuffled sentences, as tokens and as lemmas."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice, zip_longest
from pathlib import Path

from lscd_gen.corpus.files import read_lines
from lscd_gen.corpus.items import Text
from lscd_gen.corpus.readers.directories import list_corpus_files
from lscd_gen.corpus.readers.tagged_text import TaggedTextBuilder
from lscd_gen.corpus.targets import split_tag
from lscd_gen.errors import InputError
from lscd_gen.schemas.text import Layout

_PERIODS = ("1", "2")


def is_semeval(directory: Path, layout: Layout) -> bool:
    """Return True if ``directory`` has the SemEval structure. ``layout`` is unused."""
    corpora = [directory / f"corpus{period}" for period in _PERIODS]
    has_variants = all((corpus / "lemma").is_dir() or (corpus / "token").is_dir() for corpus in corpora)
    return has_variants or (all(map(Path.is_dir, corpora)) and (directory / "targets.txt").is_file())


def read_semeval(directory: Path, layout: Layout) -> Iterator[Text]:
    """Yield each sentence of both corpora in ``directory``, read with ``layout``."""
    for period in _PERIODS:
        corpus = directory / f"corpus{period}"
        token_files, lemma_files = list_corpus_files(corpus / "token"), list_corpus_files(corpus / "lemma")
        if not (token_files and lemma_files and _are_parallel(token_files, lemma_files, layout)):
            token_files = lemma_files = lemma_files or token_files or list_corpus_files(corpus)
        has_lemmas = (corpus / "lemma").is_dir()
        line_number = 0
        for line_number, (token_line, lemma_line) in enumerate(
            _iter_line_pairs(token_files, lemma_files, layout), 1
        ):
            if token_line is None or lemma_line is None:
                raise InputError(
                    f"The tokens and the lemmas in {corpus} differ in length, from line {line_number}."
                )
            defaults = Text(
                "", f"{corpus.name}:{line_number}", group=period, source=f"{corpus.name}, line {line_number}"
            )
            defaults.location = f"{corpus}, line {line_number}"
            yield _build_tagged_text(token_line.split(), lemma_line.split(), has_lemmas).flush_text(defaults)
        if not line_number:
            raise InputError(f"{lemma_files[0] if lemma_files else corpus} holds no text.")


def _iter_line_pairs(
    token_files: list[Path], lemma_files: list[Path], layout: Layout
) -> Iterator[tuple[str | None, str | None]]:
    line_streams = (
        (line for path in files for line in read_lines(path, layout.encoding) if line.strip())
        for files in (token_files, lemma_files)
    )
    return zip_longest(next(line_streams), next(line_streams))


def _are_parallel(token_files: list[Path], lemma_files: list[Path], layout: Layout) -> bool:
    """Return True if tokens and lemmas have the same line order. Otherwise only the lemmas are usable."""
    match_count = lemma_count = 0
    for token_line, lemma_line in islice(_iter_line_pairs(token_files, lemma_files, layout), 200):
        form_prefixes = {form[:3] for form in (token_line or "").lower().split()}
        lemma_prefixes = [lemma[:3] for lemma in (lemma_line or "").lower().split()]
        match_count, lemma_count = (
            match_count + sum(prefix in form_prefixes for prefix in lemma_prefixes),
            lemma_count + len(lemma_prefixes),
        )
    return match_count > lemma_count / 2


def _build_tagged_text(forms: list[str], lemmas: list[str], has_lemmas: bool) -> TaggedTextBuilder:
    """Build a tagged sentence. A form without an aligned lemma is lemmatised like plain text."""
    builder, lemmas_by_index = TaggedTextBuilder(), _align_lemmas(forms, lemmas)
    for index, form in enumerate(forms):
        lemma, tag = split_tag(lemmas_by_index.get(index, ""))
        builder.append_word(split_tag(form)[0], lemma if has_lemmas else "", tag)
    return builder


def _align_lemmas(forms: list[str], lemmas: list[str]) -> dict[int, str]:
    """Return the lemma for each index into ``forms``. ``lemmas`` may omit punctuation and other tokens."""
    indices = [index for index, form in enumerate(forms) if any(map(str.isalnum, form))]
    lemmas = [lemma for lemma in lemmas if any(map(str.isalnum, lemma))]
    if len(indices) == len(lemmas):
        return dict(zip(indices, lemmas, strict=True))
    prefixes = [forms[index][:2].lower() for index in indices], [lemma[:2].lower() for lemma in lemmas]
    aligned: dict[int, str] = {}
    for _, start, end, lemma_start, lemma_end in SequenceMatcher(None, *prefixes).get_opcodes():
        if end - start == lemma_end - lemma_start:
            aligned.update(zip(indices[start:end], lemmas[lemma_start:lemma_end], strict=True))
    return aligned
