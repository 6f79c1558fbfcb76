"use strict";

/**
 * @typedef {object} Usage
 * @property {string} id
 * @property {boolean} outOfSample
 * @property {number} periodIndex Index into `report.periods`, or -1.
 * @property {?number} year
 * @property {string} date
 * @property {string} citation
 * @property {string} dictionarySense The definition of the matching dictionary sense, or "".
 * @property {[string, string, string]} segments The left context, the target word and the right context.
 * @property {string} definition
 * @property {boolean} doubtful
 * @property {?[number, number]} position Map coordinates, from 0 to 1.
 * @property {?[number, number]} graphPosition Usage graph coordinates, from 0 to 1.
 * @property {?number} senseId The sense after corrections. Set by `RevisionEditor`.
 * @property {string} [searchText] Cached by `Concordance`.
 */

/**
 * @typedef {object} Entry
 * @property {string} word
 * @property {Snapshot} seen The state that the steps start from.
 * @property {string} snapshotId A digest of `seen`.
 * @property {Step[]} steps The steps that Python has applied, with the sense ids of `seen`.
 * @property {{key: SenseKey, definition: string, pos: string}[]} modelSenses The senses before any correction.
 * @property {{id: number, key: SenseKey, colourIndex: number, pos: string, substitutes: string[]}[]} senses As rendered.
 * @property {Usage[]} usages
 * @property {HTMLElement} article
 * @property {RevisionEditor} editor
 * @property {Concordance} [concordance] Set when the entry is initialised.
 * @property {Map<SenseKey, HTMLElement>} [senseSections] Set when the entry is initialised.
 * @property {string} [searchText] Cached by the word index.
 */

/**
 * These mirror schemas/correction.py.
 * @typedef {number|string} SenseKey A sense id in the snapshot, or the id of the split that created the sense.
 * @typedef {Object<string, [?number, number]>} Snapshot Usage id → sense id and checksum.
 * @typedef {{word: string, steps: Step[], seen: Snapshot}} Revision
 * @typedef {{word: string, snapshotId: string, step: Step, isDownloaded?: boolean}} StepRecord
 * @typedef {object} Step
 * @property {string} id
 * @property {number} time
 * @property {string} action
 * @property {SenseKey} [sense]
 * @property {SenseKey} [into]
 * @property {string[]} [usages]
 * @property {string} [definition]
 * @property {string} [pos]
 * @property {string} [target] The id of the step that an undo cancels.
 * @property {string[]} [inferredUsages] In `Entry.steps` only: the usages of a larger sample that move too.
 */

/** @type {{correctionsFormat: number, corrections: Revision[], language: string, periods: string[], entries: Entry[]}} */
const report = JSON.parse(document.getElementById("data").textContent);
report.entries.forEach((entry, index) => { entry.article = document.getElementById(`word-${index}`); });

/**
 * Create an HTML element. String children become text nodes, so corpus text is never parsed as markup.
 * @param {string} tagName
 * @param {object} properties Assigned to the element.
 * @param {...(Node|string|false)} children Falsy children are skipped.
 * @returns {HTMLElement}
 */
function createElement(tagName, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tagName), properties);
  element.append(...children.filter(Boolean));
  return element;
}

/**
 * @param {string} text
 * @returns {string} `text` in lower case and without diacritics.
 */
function normaliseSearchText(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

/**
 * @param {number} count
 * @param {string} noun Takes a plural -s unless `count` is 1.
 * @returns {string}
 */
function formatCount(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Show how many items match some filters. A printed page omits the controls, and names the filters instead.
 * @param {HTMLOutputElement} output
 * @param {string} countText
 * @param {(HTMLInputElement|HTMLSelectElement)[]} filters Each is the last child of its label.
 */
function showMatchCount(output, countText, filters) {
  output.value = countText;
  output.dataset.filters = filters.filter((control) => control.value)
    .map((control) => `${control.parentElement.firstChild.textContent.trim()}: ${control.selectedOptions?.[0].text ?? control.value}`)
    .join("; ");
}

/**
 * @param {Entry} entry
 * @param {?number} senseId
 * @returns {number} The palette index of the sense, or 0 if it is rare, user-created or null.
 */
function getColourIndex(entry, senseId) {
  const key = entry.editor.replay.getSenseKey(senseId);
  return entry.senses.find((sense) => sense.key === key)?.colourIndex ?? 0;
}
