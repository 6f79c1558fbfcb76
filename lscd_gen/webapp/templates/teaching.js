/** Asks for the sense of the most informative usage, and proposes the moves that the answers imply. */
class TeachingPanel {
  /** The usages that the user has skipped as questions. */
  skippedIds = new Set();
  /** The usages whose proposed move the user has unticked. */
  declinedIds = new Set();

  /** @param {Entry} entry */
  constructor(entry) {
    this.entry = entry;
    this.usagesById = new Map(entry.usages.map((usage) => [usage.id, usage]));
    this.container = createElement("div", { id: "teaching", hidden: true, tabIndex: -1 });
    this.toggleButton = createButton("Teach", () => {
      this.container.hidden = !this.container.hidden;
      this.toggleButton.ariaExpanded = !this.container.hidden;
      this.loadSuggestions();
    });
    this.toggleButton.ariaExpanded = false;
  }

  /** Fetch and show the suggestions for the saved steps. */
  async loadSuggestions() {
    if (!document.getElementById("tools").dataset.hasVectors) return;
    const request = this.latestRequest = requestJson("suggestions");
    try {
      const suggestions = await request;
      if (request === this.latestRequest) this.renderSuggestions(suggestions);
    } catch (error) {
      showAlert("request-error", error.message);
    }
  }

  /** @param {{moves: [string, number][], questions: string[]}} suggestions */
  renderSuggestions(suggestions) {
    const { moves, questions } = suggestions;
    const questionId = questions.find((usageId) => !this.skippedIds.has(usageId));
    const hadFocus = this.container.contains(document.activeElement);
    this.toggleButton.textContent = moves.length ? `Teach (${formatCount(moves.length, "proposal")})` : "Teach";
    this.container.replaceChildren(
      ...questionId ? this.createQuestion(questionId, suggestions) : [createElement("p", { className: "note" }, "No usage is left to ask about.")],
      ...moves.length ? this.createProposals(moves) : []);
    if (hadFocus) this.container.focus({ preventScroll: true });
  }

  /** @returns {HTMLElement[]} The usage `usageId`, and a button for each answer. */
  createQuestion(usageId, suggestions) {
    const { editor } = this.entry;
    const { segments: [before, word, after], senseId } = this.usagesById.get(usageId);
    // An encoder gives no definitions, so a sense is shown by one of its other usages.
    const doubtfulIds = new Set([usageId, ...suggestions.moves.map(([id]) => id)]);
    const getExample = (id) => {
      const example = this.entry.usages.find((usage) => usage.senseId === id && !doubtfulIds.has(usage.id))?.segments;
      return example ? `“…${example[0].slice(-30)}${example[1]}${example[2].slice(0, 30)}…”` : "";
    };
    const createAnswer = (label, getFields) => createButton(label, () => runAction(async () => {
      addStepOrThrow(editor, { usages: [usageId], ...getFields() });
      this.disableButtons();
    }));
    return [
      createElement("p", { className: "label" }, `Which sense is this? It is in sense ${senseId}.`),
      createElement("blockquote", { dir: "auto", lang: report.language }, before, createElement("mark", {}, word), after),
      createElement("p", { className: "toolbar bordered" },
        ...editor.senses.map(({ id, key, definition }) => createAnswer(`${id} ${definition || getExample(id)}`, () => ({ action: "move", sense: key }))),
        createAnswer("A new sense", () => ({ action: "split", sense: editor.replay.nextSenseId, definition: "" })),
        createButton("Skip", () => {
          this.skippedIds.add(usageId);
          this.renderSuggestions(suggestions);
        })),
    ];
  }

  /** @returns {HTMLElement[]} A checkbox for each of `moves`, and a button that applies the ticked ones. */
  createProposals(moves) {
    const { entry, declinedIds } = this;
    const senseKeys = new Map(entry.editor.senses.map(({ id, key }) => [id, key]));
    const items = moves.map(([usageId, senseId]) => {
      const [before, word, after] = this.usagesById.get(usageId).segments;
      const onchange = ({ target }) => target.checked ? declinedIds.delete(usageId) : declinedIds.add(usageId);
      return createElement("li", {}, createElement("label", {},
        createElement("input", { type: "checkbox", checked: !declinedIds.has(usageId), onchange }),
        createElement("span", { className: `sense-id c${getColourIndex(entry, senseId)}` }, `${senseId}`),
        createElement("span", { dir: "auto", lang: report.language }, before.slice(-70), createElement("mark", {}, word), after.slice(0, 70))));
    });
    const applyMoves = async () => {
      const groups = Map.groupBy(moves.filter(([usageId]) => !declinedIds.has(usageId)), ([, senseId]) => senseId);
      for (const [senseId, group] of groups) {
        addStepOrThrow(entry.editor, { action: "move", usages: group.map(([usageId]) => usageId), sense: senseKeys.get(senseId) });
        this.disableButtons();
      }
    };
    return [
      createElement("p", { className: "label" }, "Proposed moves, the most confident first"),
      createElement("ol", {}, ...items),
      createButton("Move the ticked usages", () => runAction(applyMoves)),
    ];
  }

  /** Prevent a second answer to suggestions that a step has made obsolete, until it is saved or refused. */
  async disableButtons() {
    this.container.focus({ preventScroll: true });
    for (const button of this.container.querySelectorAll("button")) button.disabled = true;
    await this.entry.editor.store.savePromise;
    this.loadSuggestions();
  }
}
