/**
 * Keeps new steps and shares them between tabs. It is the editors' only access to persistence.
 * @typedef {object} CorrectionStore
 * @property {(listener: (record: StepRecord) => void) => void} subscribe Calls `listener` with each stored step
 *   that the page has not applied, and later with each step from another tab. Repeats are harmless.
 * @property {(record: StepRecord, seen: Snapshot) => void} append Keeps a step that this tab made.
 */

/** The corrections to one entry: the steps that Python has applied, and the pending ones. No step is ever removed. */
class RevisionEditor {
  /**
   * @param {Entry} entry
   * @param {CorrectionStore} store
   */
  constructor(entry, store) {
    this.entry = entry;
    this.store = store;
    this.stepsById = new Map(entry.steps.map((step) => [step.id, step]));
    this.replaySteps();
  }

  /** @returns {Step[]} The steps that Python has not applied. */
  get pendingSteps() {
    return [...this.stepsById.values()].slice(this.entry.steps.length);
  }

  /** @returns {boolean} True if a pending step changes the entry. A pending step and its undo cancel out. */
  get isPending() {
    const serialiseActiveIds = (replay) => replay.activeSteps.map((step) => step.id).join();
    return serialiseActiveIds(this.replay) !== serialiseActiveIds(this.appliedReplay);
  }

  /**
   * Make a step that follows all known steps, and store it.
   * @param {object} fields The step's `action` and arguments.
   * @returns {string} Why the step was rejected, or "" if it was added.
   */
  addStep(fields) {
    const reason = this.replay.findSkipReason(fields);
    if (reason) return reason;
    const id = Array.from(crypto.getRandomValues(new Uint8Array(8)), (byte) => byte.toString(16).padStart(2, "0")).join("");
    // A hybrid logical clock: the step follows all known steps, even if the system clock is behind.
    const time = Math.max(Date.now(), (this.replay.steps.at(-1)?.time ?? 0) + 1);
    const step = { id, time, ...fields };
    this.mergeStep(step);
    this.store.append({ word: this.entry.word, snapshotId: this.entry.snapshotId, step }, this.entry.seen);
    return "";
  }

  undoStep() {
    this.addStep({ action: "undo", target: this.replay.activeSteps.at(-1).id });
  }

  /** @param {Step} step Added and shown, unless it is known. */
  mergeStep(step) {
    if (this.stepsById.has(step.id)) return;
    this.stepsById.set(step.id, step);
    this.replaySteps();
    if (this.entry.concordance) renderRevision(this.entry);
  }

  /** Recompute `replay`, `senses` and each usage's `senseId`. */
  replaySteps() {
    const { entry } = this;
    const replay = this.replay = new Replay(entry.seen, this.stepsById.values());
    this.appliedReplay ??= replay;
    for (const usage of entry.usages) usage.senseId = replay.assignments.get(usage.id);
    const membersBySense = Map.groupBy(entry.usages.filter((usage) => usage.senseId), (usage) => usage.senseId);
    /** @type {{id: number, key: SenseKey, definition: string, pos: string}[]} The senses that have usages. */
    this.senses = [...membersBySense].sort(([a], [b]) => a - b).map(([id, members]) => {
      const key = replay.getSenseKey(id);
      const modelSense = entry.modelSenses.find((sense) => sense.key === key);
      return {
        id,
        key,
        definition: replay.definitions.get(id) ?? modelSense?.definition ?? findMostCommonDefinition(members),
        pos: replay.posTags.get(id) ?? (modelSense ?? entry.senses.find((sense) => sense.key === key))?.pos ?? "",
      };
    });
    entry.searchText = undefined;
  }
}

/**
 * Create each entry's editor, and connect them to a store.
 * @param {CorrectionStore} store
 */
function initialiseEditors(store) {
  for (const entry of report.entries) entry.editor = new RevisionEditor(entry, store);
  store.subscribe((record) => findEntryOfRecord(record)?.editor.mergeStep(record.step));
}

/**
 * @param {StepRecord} record
 * @returns {Entry|undefined} Its entry, unless it was made on another sample, which only Python can replay.
 */
function findEntryOfRecord({ word, snapshotId }) {
  return report.entries.find((entry) => entry.word === word && entry.snapshotId === snapshotId);
}

/**
 * @param {Usage[]} usages
 * @returns {string} Their most frequent non-empty definition, or "".
 */
function findMostCommonDefinition(usages) {
  const groups = Map.groupBy(usages.filter((usage) => usage.definition), (usage) => usage.definition);
  return [...groups].sort(([, a], [, b]) => b.length - a.length)[0]?.[0] ?? "";
}

/**
 * @param {Step} step
 * @param {Replay} replay
 * @returns {string} Its line in the list of corrections.
 */
function describeStep(step, replay) {
  const usageCount = formatCount(step.usages?.length, "usage");
  const sense = replay.getSenseLabel(step.action === "split" ? step.id : step.sense);
  const description = {
    define: `Defined sense ${sense} as “${step.definition}”`,
    set_pos: `Set the part of speech of sense ${sense} to “${step.pos}”`,
    merge: `Merged sense ${sense} into sense ${replay.getSenseLabel(step.into)}`,
    split: `Split off ${usageCount} as sense ${sense}`,
    move: `Moved ${usageCount} to sense ${sense}`,
    discard: `Discarded ${usageCount}`,
  }[step.action];
  return replay.skipReasons.has(step.id) ? `${description} (skipped: ${replay.skipReasons.get(step.id)})` : description;
}
