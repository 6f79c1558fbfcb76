"""``Analysis``: the result of a run, with methods to save, export and correct it."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Self

from lscd_gen.api.joining import join_findings
from lscd_gen.change import detect_changes
from lscd_gen.corrections.log import group_revisions, merge_logs
from lscd_gen.corrections.merging import apply_log, merge_validated_logs, validate_shared_word
from lscd_gen.corrections.messages import describe_added_steps, describe_skipped_steps
from lscd_gen.corrections.replay import Replay, replay_log
from lscd_gen.corrections.saved_log import SavedLog, read_saved_log
from lscd_gen.corrections.step_creation import create_revision
from lscd_gen.errors import InputError
from lscd_gen.export.tables import Cell, build_tables, format_csv
from lscd_gen.report.page import render_report
from lscd_gen.schemas.correction import Corrections, Revision
from lscd_gen.schemas.findings import Entry, Findings
from lscd_gen.senses.collocates import find_collocates
from lscd_gen.storage.atomic_write import lock_directory, write_files
from lscd_gen.storage.loading import ANALYSIS_FILE, read_analysis_log, read_corrections, read_findings
from lscd_gen.storage.migration import migrate_revision
from lscd_gen.storage.output_files import REPORT_FILE, RESULT_FILES

if TYPE_CHECKING:
    from lscd_gen.api.annotator import ModelArgument
    from lscd_gen.corpus import Layout, Source, Words
    from lscd_gen.dictionary.reading import Dictionary
    from lscd_gen.senses.clusterer import Clusterer

type ChangeDetection = Callable[[Findings], Findings]

logger = logging.getLogger(__name__)

_MAX_WORDS_IN_REPR = 8


class Analysis(Mapping[str, Entry]):
    """A mapping from each word to its entry: ``analysis["plant"].senses``, ``.changes`` and ``.usages``.

    It is immutable. Each correction returns a new analysis with recomputed statistics.

    Attributes:
        findings: The complete record, as stored in ``analysis.json``.
    """

    def __init__(self, findings: Findings) -> None:
        self.findings = findings
        self._entries = {entry.word: entry for entry in findings.entries}

    def __getitem__(self, word: str) -> Entry:
        """Return the entry of ``word``. ``plane`` also matches ``plane_nn``, unless ``plane_vb`` exists."""
        if word in self._entries:
            return self._entries[word]
        matches = [entry for entry in self.findings.entries if entry.headword == word]
        if len(matches) > 1:
            raise KeyError(f"{word} could be {' or '.join(entry.word for entry in matches)}")
        if not matches:
            raise KeyError(f"{word} is not in {self!r}")
        return matches[0]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __repr__(self) -> str:
        suffix = ", …" if len(self) > _MAX_WORDS_IN_REPR else ""
        return f"<Analysis of {', '.join(list(self)[:_MAX_WORDS_IN_REPR])}{suffix}>"

    def _repr_html_(self) -> str:
        """Return the report in an iframe, which isolates its styles and script from the notebook."""
        return (
            '<iframe title="lscd-gen report" sandbox="allow-scripts allow-forms allow-downloads" '
            f'style="width:100%;height:54rem;border:0" srcdoc="{escape(self._render_report())}"></iframe>'
        )

    def save(self, folder: str | Path) -> Path:
        """Write the report, the tables and ``analysis.json``. Either all files are written or none.

        The directory's corrections are merged with this analysis's, and all of them are applied.

        Args:
            folder: The output directory. It is created if necessary.

        Returns:
            The path of ``report.html``.

        Raises:
            InputError: The directory's corrections are in a newer format or belong to another analysis.
            StorageError: The files cannot be written.
        """
        directory = Path(folder).expanduser()
        with lock_directory(directory):
            saved_log = read_saved_log(directory)
            analysis = self._merge_saved_log(saved_log, read_analysis_log(directory))
            findings = analysis.findings
            files = saved_log.build_files(findings.corrections) | {ANALYSIS_FILE: findings.model_dump_json()}
            files |= {f"{name}.csv": format_csv(table) for name, table in build_tables(findings).items()}
            files[REPORT_FILE] = analysis._render_report()
            write_files(directory, files, obsolete=set(RESULT_FILES) - set(files))
        return directory / REPORT_FILE

    def table(self, name: str) -> list[dict[str, Cell]]:
        """Return a table that ``save`` writes.

        Args:
            name: The name of its file without ``.csv``, such as ``senses``.

        Returns:
            One dictionary per row, suitable for ``pandas.DataFrame``.

        Raises:
            InputError: The analysis has no table ``name``.
        """
        tables = build_tables(self.findings)
        if name not in tables:
            raise InputError(f"There is no table {name!r}.", f"Choose from {', '.join(tables)}.")
        return [{column: row.get(column) for column in tables[name].columns} for row in tables[name].rows]

    @classmethod
    def load(cls, folder: str | Path, corrections: str | Path | None = None) -> Self:
        """Read a saved analysis and apply its corrections.

        Args:
            folder: A directory that ``save`` wrote.
            corrections: A corrections file to merge with the directory's own corrections.

        Returns:
            The corrected analysis.

        Raises:
            InputError: A file is missing or invalid, or the corrections belong to another analysis.
        """
        directory = Path(folder).expanduser()
        analysis, saved_log = cls(read_findings(directory)), read_saved_log(directory)
        if saved_log.damage:
            logger.warning("%s Using the corrections in %s instead.", saved_log.damage, ANALYSIS_FILE)
        analysis = analysis._merge_saved_log(saved_log)
        return analysis.with_corrections(corrections) if corrections else analysis

    def export(self, folder: str | Path, format: str) -> Path:
        """Write the analysis in another tool's format.

        Args:
            folder: The output directory.
            format: ``xlsx``, ``tei``, ``dmlex``, ``dwug``, ``semeval`` or ``axolotl``; or ``svg``,
                ``pdf`` or ``png`` for the figures.

        Returns:
            The path of the exported file or subdirectory.

        Raises:
            InputError: ``format`` is unknown.
            StorageError: The files cannot be written.
        """
        # Imported lazily: vLLM's CPU build inspects every imported module, and fails on lxml.builder.
        from lscd_gen.export.formats import build_export_files

        directory = Path(folder).expanduser()
        name, files = build_export_files(self.findings, format, directory)
        write_files(directory, files)
        return directory / name

    def add_words(
        self,
        source: Source,
        words: Words,
        *,
        model: ModelArgument = None,
        layout: Layout | None = None,
        clusterer: Clusterer | None = None,
        dictionary: Dictionary | None = None,
        antedate: bool = False,
    ) -> Self:
        """Analyse more words with this analysis's periods, language, sample size and seed, and join them.

        Args:
            source: The corpus that this analysis was made from.
            words: A list, ``"a,b"`` or ``"@FILE"``.
            model: The model that this analysis was made with. By default it is loaded by its stored name.
            layout: The input's columns, encoding and date format.
            clusterer: The estimator that this analysis was made with, if any.
            dictionary: The user's senses of the new words.
            antedate: Whether to search outside the sample for each new sense's first and last usages.

        Returns:
            The result of ``join``.

        Raises:
            InputError: A word is already analysed, or the corpus, model or clusterer is a different one.
            ModelError: The model is unavailable.
        """
        # Imported lazily: it imports this module, and a saved analysis must open without the engines.
        from lscd_gen.api.added_words import analyse_added_words

        findings = analyse_added_words(
            self.findings,
            source,
            words,
            model=model,
            layout=layout,
            clusterer=clusterer,
            dictionary=dictionary,
            antedate=antedate,
        )
        return self.join(Analysis(findings))

    def join(self, other: Analysis) -> Self:
        """Combine two analyses of different words in the same corpus.

        Args:
            other: An analysis with the same periods, model and settings.

        Returns:
            The words and corrections of both. The q-values, verdicts and laws are recomputed over all words.

        Raises:
            InputError: The analyses share a word, or differ in corpus, periods or signature.
        """
        joined = join_findings(self.findings, other.findings)
        log = merge_validated_logs(
            joined,
            {"this analysis": self.findings.corrections, "the other analysis": other.findings.corrections},
        )
        return type(self)(detect_changes(apply_log(joined, log)))

    def define(self, word: str, sense: int, definition: str) -> Self:
        """Replace the definition of a sense.

        Args:
            word: The word to correct.
            sense: The sense id.
            definition: The new definition.

        Returns:
            The corrected analysis.

        Raises:
            InputError: ``word`` or ``sense`` is unknown, or ``definition`` is invalid.
        """
        return self._append_step(word, action="define", sense=sense, definition=definition)

    def set_pos(self, word: str, sense: int, pos: str) -> Self:
        """Set the part of speech of a sense.

        Args:
            word: The word to correct.
            sense: The sense id.
            pos: The part of speech, such as ``noun``.

        Returns:
            The corrected analysis.

        Raises:
            InputError: ``word`` or ``sense`` is unknown, or ``pos`` is blank.
        """
        return self._append_step(word, action="set_pos", sense=sense, pos=pos)

    def merge(self, word: str, sense: int, into: int) -> Self:
        """Move all usages of one sense to another.

        Args:
            word: The word to correct.
            sense: The id of the source sense.
            into: The id of the target sense, which keeps its definition.

        Returns:
            The corrected analysis.

        Raises:
            InputError: ``word``, ``sense`` or ``into`` is unknown.
        """
        return self._append_step(word, action="merge", sense=sense, into=into)

    def split(self, word: str, usages: str | Iterable[str], definition: str = "") -> Self:
        """Move usages to a new sense, which gets the next unused id.

        Args:
            word: The word to correct.
            usages: One or more usage ids.
            definition: The definition of the new sense.

        Returns:
            The corrected analysis.

        Raises:
            InputError: ``word`` or a usage id is unknown.
        """
        sense_id = self._replay_word(word).next_sense_id
        return self._append_step(
            word, action="split", usages=_list_usage_ids(usages), sense=sense_id, definition=definition
        )

    def move(self, word: str, usages: str | Iterable[str], sense: int) -> Self:
        """Move usages to an existing sense.

        Args:
            word: The word to correct.
            usages: One or more usage ids.
            sense: The id of the target sense.

        Returns:
            The corrected analysis.

        Raises:
            InputError: ``word``, ``sense`` or a usage id is unknown.
        """
        return self._append_step(word, action="move", usages=_list_usage_ids(usages), sense=sense)

    def discard(self, word: str, usages: str | Iterable[str]) -> Self:
        """Exclude usages from every sense and count.

        Args:
            word: The word to correct.
            usages: One or more usage ids.

        Returns:
            The corrected analysis.

        Raises:
            InputError: ``word`` or a usage id is unknown.
        """
        return self._append_step(word, action="discard", usages=_list_usage_ids(usages))

    def undo(self, word: str) -> Self:
        """Return the analysis without the last correction to ``word``.

        Raises:
            InputError: ``word`` is unknown or has no corrections.
        """
        active_steps = self._replay_word(word).active_steps
        if not active_steps:
            raise InputError(f"{word!r} has no correction to undo.")
        return self._append_step(word, action="undo", target=active_steps[-1].id)

    @property
    def corrections(self) -> Corrections:
        """The log of all steps, including undone ones and those for words that this analysis lacks."""
        return Corrections(words=self.findings.corrections)

    def describe_corrections(self, previous: Iterable[Revision] = ()) -> list[str]:
        """Describe the steps that were added to an earlier log, and the steps that cannot be applied.

        Args:
            previous: The earlier log, such as ``earlier_analysis.corrections.words``.

        Returns:
            One line per added or skipped step.
        """
        previous_revisions, lines = group_revisions(previous), []
        for word, revisions in group_revisions(self.findings.corrections).items():
            if word in self._entries:
                replay = replay_log(self._entries[word], revisions)
                lines += describe_added_steps(replay, previous_revisions.get(word, []))
                lines += describe_skipped_steps(replay)
        return lines

    def with_corrections(self, file: str | Path) -> Self:
        """Merge the corrections in a file with those of this analysis.

        Args:
            file: A corrections file, downloaded from the report or written by ``save``.

        Returns:
            The corrected analysis.

        Raises:
            InputError: ``file`` is invalid or belongs to another analysis.
        """
        revisions = read_corrections(Path(file).expanduser()).words
        validate_shared_word(self.findings, revisions, file)
        analysis = self._apply_log(merge_validated_logs(self.findings, {file: revisions}))
        if logger.isEnabledFor(logging.INFO):
            for line in analysis.describe_corrections(self.findings.corrections):
                logger.info("%s", line)
        return analysis

    def apply_saved_corrections(self, directory: str | Path) -> Self:
        """Return the analysis with the corrections that are saved in ``directory`` merged into its own."""
        path = Path(directory).expanduser()
        return self._merge_saved_log(read_saved_log(path), read_analysis_log(path))

    def append_corrections(
        self, directory: str | Path, corrections: Corrections, *, detect: ChangeDetection = detect_changes
    ) -> Self:
        """Merge steps into a directory's log, durably. Only ``corrections.json`` is written.

        Args:
            directory: The directory that this analysis was loaded from or saved to.
            corrections: The steps to add. Repeating a call has no effect.
            detect: Recomputes the statistics, after the steps are on disk.

        Returns:
            The analysis with its own steps, the directory's and ``corrections``.

        Raises:
            InputError: ``corrections`` or the directory's log belongs to another analysis.
            StorageError: The file cannot be written.
        """
        path = Path(directory).expanduser()
        revisions = [migrate_revision(revision) for revision in corrections.words]
        validate_shared_word(self.findings, revisions, "the request")
        with lock_directory(path):
            saved_log = read_saved_log(path)
            log = merge_validated_logs(
                self.findings, {saved_log.path: saved_log.revisions, "the request": revisions}
            )
            if files := saved_log.build_files(log):
                write_files(path, files)
        return self._apply_log(log, detect)

    def _render_report(self) -> str:
        return render_report(self.findings, find_collocates(self.findings.entries))

    def _merge_saved_log(self, saved_log: SavedLog, analysis_log: Iterable[Revision] = ()) -> Self:
        analysis_path = saved_log.path.with_name(ANALYSIS_FILE)
        logs = {saved_log.path: saved_log.revisions, analysis_path: list(analysis_log)}
        return self._apply_log(merge_validated_logs(self.findings, logs))

    def _apply_log(self, log: list[Revision], detect: ChangeDetection = detect_changes) -> Self:
        """Apply ``log``, and retest only if an entry changed."""
        findings = apply_log(self.findings, log)
        return type(self)(findings if findings.entries == self.findings.entries else detect(findings))

    def _replay_word(self, word: str) -> Replay:
        if word not in self:
            raise InputError(f"There is no word {word!r} in {self!r}.")
        entry = self[word]
        return replay_log(entry, group_revisions(self.findings.corrections).get(entry.word, []))

    def _append_step(self, word: str, **fields: object) -> Self:
        revision = create_revision(self._replay_word(word), fields)
        return self._apply_log(merge_logs(self.findings.corrections, [revision]))


def _list_usage_ids(usages: str | Iterable[str]) -> list[str]:
    return [usages] if isinstance(usages, str) else list(usages)
