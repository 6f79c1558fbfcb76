/**
 * @param {string} label
 * @param {() => void} onclick
 * @returns {HTMLButtonElement}
 */
function createButton(label, onclick) {
  return createElement("button", { type: "button", onclick }, label);
}

/**
 * @param {{id: number, definition: string}[]} senses
 * @returns {HTMLOptionElement[]} Options whose values are the sense ids.
 */
function createSenseOptions(senses) {
  return senses.map((sense) => new Option(`${sense.id} ${sense.definition}`, sense.id));
}

/**
 * Replace a toolbar with a one-field form until its step is added or it is cancelled.
 * @param {HTMLElement} toolbar
 * @param {object} options
 * @param {string} options.label
 * @param {HTMLInputElement|HTMLSelectElement} options.control
 * @param {string} options.submitLabel
 * @param {(value: string) => string} options.addStep Returns why the step was rejected, or "".
 */
function openStepForm(toolbar, { label, control, submitLabel, addStep }) {
  const previousFocus = document.activeElement;
  const closeForm = () => {
    form.replaceWith(toolbar);
    previousFocus.focus();
  };
  const errorMessage = createElement("p", { role: "alert" });
  const form = createElement("form", { className: "controls" },
    createElement("label", { className: "wide" }, label, control),
    createElement("button", {}, submitLabel),
    createButton("Cancel", closeForm),
    errorMessage);
  form.addEventListener("keydown", (event) => event.key === "Escape" && closeForm());
  form.onsubmit = (event) => {
    event.preventDefault();
    // Python also strips U+0085, and rejects a text that is then empty.
    const reason = addStep(control.value.replace(/^[\s\x85]+|[\s\x85]+$/g, "").toWellFormed());
    if (reason) errorMessage.textContent = `Nothing was changed: ${reason}.`;
    else closeForm();
  };
  toolbar.replaceWith(form);
  control.focus();
}

/**
 * Open a form that selects a sense. The senses can change while it is open, so the step gets the sense's key.
 * @param {HTMLElement} toolbar
 * @param {object} options
 * @param {string} options.label
 * @param {string} options.submitLabel
 * @param {() => {id: number, key: SenseKey, definition: string}[]} options.listSenses
 * @param {(key: SenseKey) => string} options.addStep Returns why the step was rejected, or "".
 */
function openSenseForm(toolbar, { label, submitLabel, listSenses, addStep }) {
  const control = createElement("select", { required: true });
  let senses;
  const updateOptions = () => control.replaceChildren(...createSenseOptions(senses = listSenses()));
  updateOptions();
  openStepForm(toolbar, {
    label,
    control,
    submitLabel,
    addStep: () => {
      const reason = addStep(senses[control.selectedIndex].key);
      if (reason) updateOptions();
      return reason;
    },
  });
}

/**
 * Add a toolbar to a sense, and a concordance link to each of its quotations.
 * @param {Entry} entry
 * @param {HTMLElement} section
 * @param {SenseKey} key
 */
function addSenseControls(entry, section, key) {
  const { editor } = entry;
  const getSense = () => editor.senses.find((sense) => sense.key === key);
  const openTextForm = (action, field, label, submitLabel) => openStepForm(toolbar, {
    label,
    control: createElement("input", { value: getSense()[field], dir: "auto", required: true }),
    submitLabel,
    addStep: (text) => text ? editor.addStep({ action, sense: key, [field]: text }) : "the text is blank",
  });
  const toolbar = createElement("p", { className: "toolbar" },
    createButton("All usages", () => entry.concordance.showSense(getSense().id)),
    createButton("Rewrite definition", () => openTextForm("define", "definition", "Definition", "Rewrite")),
    createButton("Set part of speech", () => openTextForm("set_pos", "pos", "Part of speech", "Set")),
    createButton("Merge", () => openSenseForm(toolbar, {
      label: "Merge into",
      submitLabel: "Merge",
      listSenses: () => editor.senses.filter((sense) => sense.key !== key),
      addStep: (into) => editor.addStep({ action: "merge", sense: key, into }),
    })));
  toolbar.lastChild.className = "merge";
  section.append(toolbar);
  entry.senseSections.set(key, section);
  for (const quotation of section.querySelectorAll("[data-usage]")) {
    const showUsage = () => entry.concordance.showUsage(entry.usages[quotation.dataset.usage]);
    quotation.querySelector("cite").after(createButton("in context", showUsage));
  }
}

/**
 * @param {Entry} entry
 * @param {Concordance} concordance
 * @returns {HTMLElement} Buttons that move, split off or discard the selected usages.
 */
function createUsageToolbar(entry, concordance) {
  const { editor } = entry;
  const addUsageStep = (action, fields) => {
    const usages = concordance.getSelectedUsageIds();
    const reason = usages.length ? editor.addStep({ action, usages, ...fields }) : "no usage is ticked";
    if (!reason) concordance.selectVisibleLines(false);
    return reason;
  };
  const toolbar = createElement("p", { className: "toolbar bordered" },
    createButton("Move", () => openSenseForm(toolbar, {
      label: "Move to",
      submitLabel: "Move",
      listSenses: () => editor.senses,
      addStep: (sense) => addUsageStep("move", { sense }),
    })),
    createButton("Split off", () => openStepForm(toolbar, {
      label: "Definition of the new sense",
      control: createElement("input", { dir: "auto" }),
      submitLabel: "Split off",
      addStep: (definition) => addUsageStep("split", { sense: editor.replay.nextSenseId, definition }),
    })),
    createButton("Discard", () => addUsageStep("discard")));
  return toolbar;
}

/**
 * Show a sense's id, part of speech and definition. A concurrent split can change the id.
 * @param {HTMLElement} section
 * @param {{id: number, definition: string, pos: string}} sense
 */
function renderSenseHeading(section, { id, definition, pos }) {
  section.dataset.sense = section.querySelector(".sense-id").textContent = id;
  const definitionElement = section.querySelector(".definition");
  definitionElement.replaceChildren(definition
    ? createElement("bdi", { lang: report.language }, definition)
    : createElement("i", { className: "note" }, "no definition"));
  if (!section.querySelector(".pos")) definitionElement.before(createElement("i", { className: "pos" }), " ");
  Object.assign(section.querySelector(".pos"), { textContent: pos, hidden: !pos });
}

/**
 * Update an entry's article to show its corrections. Only Python recomputes the statistics.
 * @param {Entry} entry
 */
function renderRevision(entry) {
  const { article, editor, senseSections } = entry;
  const { replay } = editor;
  const sensesByKey = new Map(editor.senses.map((sense) => [sense.key, sense]));
  for (const key of sensesByKey.keys()) {
    if (senseSections.has(key)) continue;
    const section = createElement("section", { className: "sense c0 added" },
      createElement("h3", {},
        createElement("span", { className: "sense-id" }),
        createElement("span", {}, createElement("span", { className: "definition" }))));
    article.querySelector(".senses").append(section);
    addSenseControls(entry, section, key);
  }
  for (const [key, section] of senseSections) {
    const sense = sensesByKey.get(key);
    section.classList.toggle("removed", !sense);
    if (sense) renderSenseHeading(section, sense);
    section.classList.toggle("only-sense", editor.senses.length === 1);
    for (const quotation of section.querySelectorAll("[data-usage]")) {
      quotation.classList.toggle("removed", entry.usages[quotation.dataset.usage].senseId !== sense?.id);
    }
  }
  const stepLog = article.querySelector(".revision");
  stepLog.hidden = !replay.activeSteps.length && !editor.isPending;
  stepLog.querySelector("ol").replaceChildren(...replay.activeSteps.map((step) => createElement("li", {}, describeStep(step, replay))));
  Object.assign(stepLog.querySelector("button"), { disabled: !replay.activeSteps.length, onclick: () => editor.undoStep() });
  article.classList.toggle("pending", editor.isPending);
  entry.concordance.updateSenses();
  drawUsageMap(entry);
}
