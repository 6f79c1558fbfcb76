/**
 * The offline report's `CorrectionStore`: localStorage, and a download for `lscd-gen report` to apply.
 *
 * Each step has its own key, so that tabs never overwrite each other. A key is `PREFIX` and one of
 * `step:ID` (a `StepRecord`), `snapshot:ID` (a `Snapshot`) or, from a format 1 page, `DIGEST:WORD` (a `Revision`).
 */
class BrowserCorrectionStore {
  static PREFIX = `lscd-gen:${location.pathname}:`;
  /** A notebook's iframe or a private window may deny access to localStorage. */
  isStorageAvailable = true;
  /** Key without `PREFIX` → value. It keeps the items that a tab with a newer report deletes from localStorage. */
  items = new Map();

  /** @param {(record: StepRecord) => void} listener */
  subscribe(listener) {
    this.accessStorage(() => Object.entries(localStorage).forEach(([key, json]) => this.loadItem(key, json)));
    this.deleteAppliedItems();
    for (const [, record] of this.listItems("step:")) listener(record);
    // Fires when the same report is edited in another tab.
    addEventListener("storage", ({ key, newValue }) => {
      const value = this.loadItem(key, newValue);
      if (value?.step) listener(value);
      this.updateSaveBar();
    });
    document.querySelector("#save code").textContent = formatApplyCommand();
    document.querySelector("#save button").onclick = () => this.downloadCorrections();
    const [downloadButton, deleteButton] = document.querySelectorAll("#orphaned-revisions button");
    downloadButton.onclick = () => this.downloadCorrections(this.listOrphanedRevisions().map(([, revision]) => revision));
    deleteButton.onclick = () => {
      for (const [key] of this.listOrphanedRevisions()) this.deleteItem(key);
      this.updateSaveBar();
    };
    this.updateSaveBar();
  }

  /**
   * @param {StepRecord} record
   * @param {Snapshot} seen
   */
  append(record, seen) {
    this.setItem(`snapshot:${record.snapshotId}`, seen);
    this.setItem(`step:${record.step.id}`, record);
    this.updateSaveBar();
  }

  /**
   * @param {string} key
   * @param {object} value
   */
  setItem(key, value) {
    this.items.set(key, value);
    this.accessStorage(() => localStorage.setItem(BrowserCorrectionStore.PREFIX + key, JSON.stringify(value)));
  }

  /** @param {() => void} operation Uses localStorage, which can be denied or full. */
  accessStorage(operation) {
    try {
      operation();
    } catch {
      this.isStorageAvailable = false;
    }
  }

  /**
   * @param {?string} storageKey
   * @param {?string} json
   * @returns {object|undefined} The value, unless it is deleted, invalid or another report's.
   */
  loadItem(storageKey, json) {
    if (!storageKey?.startsWith(BrowserCorrectionStore.PREFIX)) return undefined;
    try {
      const value = JSON.parse(json);
      if (value) this.items.set(storageKey.slice(BrowserCorrectionStore.PREFIX.length), value);
      return value;
    } catch {
      return undefined;
    }
  }

  /** @param {string} key */
  deleteItem(key) {
    this.items.delete(key);
    this.accessStorage(() => localStorage.removeItem(BrowserCorrectionStore.PREFIX + key));
  }

  /**
   * @param {string} prefix
   * @returns {[string, object][]} The keys that start with `prefix`, and their values.
   */
  listItems(prefix) {
    return [...this.items].filter(([key]) => key.startsWith(prefix));
  }

  /** @returns {[string, Revision][]} The keys and revisions that a format 1 page stored. Python gives them ids. */
  listFormat1Revisions() {
    return [...this.items].filter(([key]) => !/^(step|snapshot):/.test(key));
  }

  /** @returns {[string, Revision][]} The stored corrections that this report cannot show, with their keys. */
  listOrphanedRevisions() {
    const revisions = this.listItems("step:")
      .filter(([, record]) => !findEntryOfRecord(record) && !isStepApplied(record))
      .map(([key, { word, snapshotId, step }]) => [key, { word, steps: [step], seen: this.items.get(`snapshot:${snapshotId}`) }]);
    return [...revisions, ...this.listFormat1Revisions()].filter(([, revision]) => revision.seen);
  }

  /** Delete the steps that this report's log contains, and the snapshots that no step needs. */
  deleteAppliedItems() {
    for (const [key, record] of this.listItems("step:")) if (isStepApplied(record)) this.deleteItem(key);
    for (const [key, revision] of this.listFormat1Revisions()) if (isFormat1RevisionApplied(revision)) this.deleteItem(key);
    const neededKeys = new Set(this.listItems("step:").map(([, record]) => `snapshot:${record.snapshotId}`));
    for (const [key] of this.listItems("snapshot:")) if (!neededKeys.has(key)) this.deleteItem(key);
  }

  /**
   * Download the applied and the pending steps as corrections.json.
   * @param {Revision[]} extraRevisions
   */
  downloadCorrections(extraRevisions = []) {
    const pendingRevisions = report.entries
      .map(({ word, editor, seen }) => ({ word, steps: editor.pendingSteps, seen }))
      .filter((revision) => revision.steps.length);
    const words = [...report.corrections, ...pendingRevisions, ...extraRevisions];
    const json = JSON.stringify({ format_version: report.correctionsFormat, words });
    const href = URL.createObjectURL(new Blob([json], { type: "application/json" }));
    createElement("a", { href, download: "corrections.json" }).click();
    for (const [key, record] of this.listItems("step:")) if (findEntryOfRecord(record)) this.setItem(key, { ...record, isDownloaded: true });
    this.updateSaveBar();
  }

  /** Show or hide the save bar and the notice about orphaned revisions. */
  updateSaveBar() {
    // Even a step that is undone must be saved: an earlier download may contain it without its undo.
    const pendingCount = report.entries.filter((entry) => entry.editor.pendingSteps.length).length;
    const isSaved = report.entries.flatMap((entry) => entry.editor.pendingSteps).every(({ id }) => this.items.get(`step:${id}`)?.isDownloaded);
    Object.assign(document.getElementById("save"), { hidden: !pendingCount, className: isSaved ? "saved" : "unsaved" });
    document.getElementById("pending").value = `You have corrected ${formatCount(pendingCount, "word")}.`
      + (this.isStorageAvailable ? "" : " This browser can't keep that over a reload.");
    document.getElementById("orphaned-revisions").hidden = !this.listOrphanedRevisions().length;
  }
}

/** @returns {string} The command that applies a downloaded corrections.json to this report's analysis. */
function formatApplyCommand() {
  if (location.href.startsWith("about:srcdoc")) return 'analysis.with_corrections("corrections.json")';
  // Unlike decodeURIComponent, this does not throw for a path that is not UTF-8.
  const pathname = new URLSearchParams(`path=${location.pathname.replace(/[+&]/g, encodeURIComponent)}`).get("path");
  // Over HTTP, the directory is unknown, and the command must run in it.
  let directory = location.protocol === "file:" ? pathname.replace(/\/[^/]*$/, "") || "/" : ".";
  if (/^\/[A-Za-z]:/.test(directory)) directory = `"${directory.slice(1)}"`;
  else if (/[^\w./-]/.test(directory)) directory = `'${directory.replaceAll("'", "'\\''")}'`;
  return `lscd-gen report ${directory} --corrections corrections.json`;
}

/**
 * @param {string} word
 * @returns {Step[]} The word's steps in the log that this report was rendered from.
 */
function listAppliedSteps(word) {
  return report.corrections.filter((revision) => revision.word === word).flatMap((revision) => revision.steps);
}

/**
 * @param {StepRecord} record
 * @returns {boolean}
 */
function isStepApplied({ word, step }) {
  return listAppliedSteps(word).some(({ id }) => id === step.id);
}

/**
 * @param {Revision} revision Its steps have no ids. Migration sets each step's time to its position.
 * @returns {boolean} True if the log contains all of its steps.
 */
function isFormat1RevisionApplied({ word, steps = [] }) {
  const appliedSteps = listAppliedSteps(word);
  const getRequestedId = (key) => appliedSteps.find(({ id }) => id === key)?.sense ?? key;
  const serialiseStep = ({ action, sense, into, usages, definition }) =>
    JSON.stringify([action, getRequestedId(sense), getRequestedId(into), usages, definition || ""]);
  return steps.every((step, index) =>
    appliedSteps.some((applied) => applied.time === index + 1 && serialiseStep(applied) === serialiseStep(step)));
}
