// Per side of a line, in UTF-16 code units.
const MAX_CONTEXT_LENGTH = 90;

/** The usages of one entry as keyword-in-context lines. They are built on first opening, so that a large report loads fast. */
class Concordance {
  /** @param {Entry} entry */
  constructor(entry) {
    this.entry = entry;
    this.container = entry.article.querySelector(".concordance");
    this.container.addEventListener("toggle", () => this.buildContent());
    if (this.container.open) this.buildContent();
  }

  /** Create the filters, the toolbar and the lines, unless they exist. */
  buildContent() {
    if (this.lines) return;
    const createSelect = (...options) => createElement("select", {}, new Option("any", ""), ...options);
    const createLabel = (text, control, className = "") => createElement("label", { className }, text, control);
    const { text, sense, period, doubtful } = this.filters = {
      text: createElement("input", { type: "search" }),
      sense: createSelect(),
      period: createSelect(...report.periods.map((name, index) => new Option(name, index))),
      doubtful: createSelect(new Option("doubtful (?)", "true"), new Option("clear", "false")),
    };
    this.countOutput = createElement("output", { ariaLive: "polite" });
    this.selectAllCheckbox = createElement("input",
      { type: "checkbox", onchange: () => this.selectVisibleLines(this.selectAllCheckbox.checked) });
    this.toolbar = createUsageToolbar(this.entry, this);
    const sortedUsages = this.entry.usages.toSorted((a, b) => a.periodIndex - b.periodIndex || a.year - b.year);
    this.lines = new Map(sortedUsages.map((usage) => [usage, this.createLine(usage)]));
    this.container.append(
      createElement("div", { className: "controls", oninput: () => this.applyFilters() },
        createLabel("Text", text, "wide"), createLabel("Sense", sense), createLabel("Period", period),
        createLabel("Assignment", doubtful), this.countOutput),
      createElement("div", { className: "selection-bar" },
        createElement("label", {}, this.selectAllCheckbox, "Tick all shown"), this.toolbar),
      createElement("ol", { className: "lines", onchange: () => this.updateToolbar() }, ...this.lines.values()),
    );
    this.updateSenses();
  }

  /**
   * @param {Usage} usage
   * @returns {HTMLLIElement} A line whose first child is its checkbox.
   */
  createLine(usage) {
    const [before, word, after] = usage.segments;
    const corpusTextProperties = { dir: "auto", lang: report.language };
    const createContext = (text) => createElement("span", {}, createElement("span", {}, text.replace(/\s+/g, " ")));
    const createNote = (label, text) => text && createElement("p", { className: "note" }, label, createElement("bdi", {}, text));
    const leftContext = before.length > MAX_CONTEXT_LENGTH ? before.slice(-MAX_CONTEXT_LENGTH).replace(/^(\S{0,20}\s)?/, "… ") : before;
    const rightContext = after.length > MAX_CONTEXT_LENGTH ? after.slice(0, MAX_CONTEXT_LENGTH).replace(/(\s\S{0,20})?$/, " …") : after;
    const details = createElement("details", {},
      createElement("summary", corpusTextProperties, createContext(leftContext), createElement("mark", {}, word), createContext(rightContext)));
    details.addEventListener("toggle", () => details.append(createElement("div", {},
      createElement("blockquote", corpusTextProperties, before, createElement("mark", {}, word), after),
      createElement("cite", { dir: "auto" }, usage.citation),
      createNote("The model read it as: ", usage.definition),
      createNote("In the dictionary: ", usage.dictionarySense),
      usage.outOfSample && createElement("p", { className: "note" }, "Found beyond the sample, and in no count."))), { once: true });
    return createElement("li", { className: "line" },
      createElement("input", { type: "checkbox", ariaLabel: `Tick: ${before.slice(-30)}${word}${after.slice(0, 30)}` }),
      createElement("span", {},
        createElement("span", { className: "sense-id" }),
        usage.doubtful && createElement("abbr", { className: "doubtful", title: "Doubtful assignment" }, "?")),
      createElement("b", {}, usage.date, usage.outOfSample && createElement("abbr", { title: "Beyond the sample" }, "*")),
      details);
  }

  /** Update the sense filter and the sense id of each line after a correction. The selection is kept. */
  updateSenses() {
    if (!this.lines) return;
    const senseFilter = this.filters.sense;
    const previousValue = senseFilter.value;
    senseFilter.replaceChildren(
      senseFilter.firstChild, ...createSenseOptions(this.entry.editor.senses), new Option("in no sense", "null"));
    senseFilter.value = [...senseFilter.options].some((option) => option.value === previousValue) ? previousValue : "";
    for (const [usage, line] of this.lines) {
      const className = `sense-id c${getColourIndex(this.entry, usage.senseId)}`;
      Object.assign(line.querySelector(".sense-id"), { className, textContent: usage.senseId ?? "–" });
    }
    this.applyFilters();
  }

  /** Hide the lines that do not match every filter. */
  applyFilters() {
    const { period, sense, doubtful, text } = this.filters;
    const query = normaliseSearchText(text.value.trim());
    const matchesFilter = (select, value) => !select.value || select.value === `${value}`;
    const getSearchText = (usage) => usage.searchText ??= normaliseSearchText(`${usage.segments.join("")}\n${usage.citation}`);
    let visibleCount = 0;
    for (const [usage, line] of this.lines) {
      const isVisible = matchesFilter(period, usage.periodIndex) && matchesFilter(sense, usage.senseId)
        && matchesFilter(doubtful, usage.doubtful) && (!query || getSearchText(usage).includes(query));
      line.hidden = !isVisible;
      // A correction must never apply to a hidden line.
      line.firstChild.checked &&= isVisible;
      visibleCount += isVisible;
    }
    showMatchCount(this.countOutput, `${visibleCount} of ${formatCount(this.lines.size, "usage")}`, Object.values(this.filters));
    this.updateToolbar();
  }

  /** @param {boolean} isSelected True selects all visible lines; false clears the selection. */
  selectVisibleLines(isSelected) {
    for (const line of this.lines.values()) line.firstChild.checked = isSelected && !line.hidden;
    this.updateToolbar();
  }

  /** @returns {string[]} */
  getSelectedUsageIds() {
    return [...this.lines].filter(([, line]) => line.firstChild.checked).map(([usage]) => usage.id);
  }

  /** Enable the toolbar only while a line is selected. */
  updateToolbar() {
    const hasSelection = this.getSelectedUsageIds().length > 0;
    for (const button of this.toolbar.children) button.disabled = !hasSelection;
    this.selectAllCheckbox.checked &&= hasSelection;
  }

  /**
   * Open the concordance with only the sense filter set.
   * @param {number|""} senseId "" shows all senses.
   */
  showSense(senseId) {
    this.buildContent();
    this.container.open = true;
    for (const control of Object.values(this.filters)) control.value = "";
    this.filters.sense.value = senseId;
    this.applyFilters();
    this.filters.sense.focus({ preventScroll: true });
    this.container.scrollIntoView({ block: "nearest" });
  }

  /** @param {Usage} usage The usage whose line to expand and focus. */
  showUsage(usage) {
    this.showSense("");
    const details = this.lines.get(usage).querySelector("details");
    details.firstChild.focus({ preventScroll: true });
    const scrollToLine = () => details.parentElement.scrollIntoView({ block: "nearest" });
    // The full context is appended on the first toggle event, which is asynchronous.
    if (details.open) scrollToLine();
    else details.addEventListener("toggle", scrollToLine, { once: true });
    details.open = true;
  }
}
