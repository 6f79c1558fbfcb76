/**
 * @param {Entry} entry
 * @returns {string} Its word, corrected definitions and substitutes, normalised.
 */
function getEntrySearchText(entry) {
  return entry.searchText ??= normaliseSearchText([
    entry.word,
    ...entry.editor.senses.map((sense) => sense.definition),
    ...entry.senses.map((sense) => sense.substitutes.join(", ")),
  ].join("\n"));
}

/** @returns {Intl.Collator} The alphabetical order of the corpus language. */
function createCollator() {
  try {
    return new Intl.Collator(report.language);
  } catch {
    // The language is not a BCP 47 tag.
    return new Intl.Collator();
  }
}

/** The controls that search, filter and sort the index and the entries. Requires `entry.editor`. */
class WordIndex {
  /** Called after the user has changed a control. */
  onchange = () => {};

  constructor() {
    this.filters = ["search", "verdict", "kind"].map((id) => document.getElementById(id));
    this.orderSelect = document.getElementById("order");
    this.controls = [...this.filters, this.orderSelect];
    this.list = document.querySelector("#index ol");
    this.rows = report.entries.map((entry, index) => ({ entry, index, item: this.list.children[index] }));
    this.appliedOrder = "";
    for (const control of this.controls) {
      control.addEventListener("input", () => {
        this.applyFilters();
        this.onchange();
      });
    }
  }

  /** @returns {string} The controls that are set, as a query string. */
  serialiseFilters() {
    return new URLSearchParams(this.controls.filter(({ value }) => value).map(({ id, value }) => [id, value])).toString();
  }

  /** @param {URLSearchParams} parameters Control id → value. A missing or invalid value resets the control. */
  setFilters(parameters) {
    for (const control of this.controls) {
      control.value = parameters.get(control.id) ?? "";
      if (control.selectedIndex < 0) control.value = "";
    }
    this.applyFilters();
  }

  /** Show every entry, in the same order. */
  clearFilters() {
    this.setFilters(new URLSearchParams({ order: this.orderSelect.value }));
  }

  applyFilters() {
    const [query, verdict, kind] = this.filters.map((control) => control.value);
    const terms = normaliseSearchText(query).match(/\S+/g) ?? [];
    let visibleCount = 0;
    for (const { entry, item } of this.rows) {
      const isVisible = terms.every((term) => getEntrySearchText(entry).includes(term))
        && (!verdict || item.dataset.verdict === verdict)
        && (!kind || item.dataset.kinds.split(" ").includes(kind));
      item.hidden = entry.article.hidden = !isVisible;
      visibleCount += isVisible;
    }
    showMatchCount(document.getElementById("visible-count"), `${visibleCount} of ${formatCount(this.rows.length, "word")}`, this.filters);
    if (this.orderSelect.value !== this.appliedOrder) this.sortEntries();
  }

  sortEntries() {
    const collator = createCollator();
    this.appliedOrder = this.orderSelect.value;
    this.rows.sort((a, b) => a.index - b.index);
    if (this.appliedOrder === "word") this.rows.sort((a, b) => collator.compare(a.entry.word, b.entry.word));
    if (this.appliedOrder === "score") this.rows.sort((a, b) => b.item.dataset.score - a.item.dataset.score);
    this.list.append(...this.rows.map((row) => row.item));
    document.getElementById("after-entries").before(...this.rows.map((row) => row.entry.article));
  }
}
