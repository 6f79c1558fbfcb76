/** @param {Entry} entry Gets the tools that only the workbench has. Each adds an ordinary step. */
function initialiseTools(entry) {
  if (!entry.usages.length) return;
  initialiseEntry(entry.article);
  const { editor } = entry;
  const container = document.getElementById("tools");
  const getKey = (senseId) => editor.replay.getSenseKey(senseId);
  const createProposalButton = (label, endpoint, buildStep) => createButton(label, () => runAction(async () => {
    // The server proposes from the steps that it has.
    await editor.store.savePromise;
    addStepOrThrow(editor, buildStep(await requestJson(endpoint)));
  }));
  entry.teachingPanel = new TeachingPanel(entry);
  const vectorButtons = [
    createProposalButton("Coarser senses", "coarser", ({ sense, into }) => ({ action: "merge", sense: getKey(sense), into: getKey(into) })),
    createProposalButton("Finer senses", "finer", ({ usages }) => ({ action: "split", usages, sense: editor.replay.nextSenseId, definition: "" })),
    entry.teachingPanel.toggleButton,
  ];
  const toolbar = createElement("p", { className: "toolbar bordered" },
    ...container.dataset.hasVectors ? vectorButtons : [],
    createButton("Leave out a form", () => openFormExclusion(entry, toolbar)));
  container.append(toolbar, entry.teachingPanel.container);
  container.hidden = false;
  entry.article.querySelector(".body").before(container);
  updateTools(entry);
}

/** @param {Entry} entry Its senses were rendered anew. */
function updateTools(entry) {
  for (const [key, section] of entry.senseSections) addDefinitionChooser(entry, section.querySelector(".toolbar"), key);
  entry.article.querySelector(".revision ol").scrollTop = 1e6;
  entry.teachingPanel.loadSuggestions();
}

/**
 * @param {RevisionEditor} editor
 * @param {object} fields The step's `action` and arguments.
 */
function addStepOrThrow(editor, fields) {
  const reason = editor.addStep(fields);
  if (reason) throw new Error(`Nothing was changed: ${reason}.`);
}

/**
 * @param {Usage[]} usages
 * @param {(usage: Usage) => string} getValue
 * @returns {HTMLSelectElement} A choice of the non-empty values, most frequent first, with their counts.
 */
function createFrequencySelect(usages, getValue) {
  const groups = [...Map.groupBy(usages.filter(getValue), getValue)].sort(([, a], [, b]) => b.length - a.length);
  return createElement("select", { required: true },
    ...groups.map(([value, members]) => new Option(`${value} (${members.length})`, value)));
}

/**
 * Open a form that discards every usage with one word form.
 * @param {Entry} entry
 * @param {HTMLElement} toolbar
 */
function openFormExclusion(entry, toolbar) {
  const getForm = (usage) => usage.senseId ? usage.segments[1].toLowerCase() : "";
  const control = createFrequencySelect(entry.usages, getForm);
  openStepForm(toolbar, {
    label: "Form",
    control,
    submitLabel: "Leave out",
    addStep: () => {
      const usages = entry.usages.filter((usage) => getForm(usage) === control.value).map((usage) => usage.id);
      return usages.length ? entry.editor.addStep({ action: "discard", usages }) : "that form is already left out";
    },
  });
}

/**
 * Add a button that selects a sense's definition from those of its usages, if they have any.
 * @param {Entry} entry
 * @param {HTMLElement} toolbar
 * @param {SenseKey} key
 */
function addDefinitionChooser(entry, toolbar, key) {
  const { editor } = entry;
  const listMembers = () => entry.usages.filter((usage) => usage.senseId === editor.replay.resolveSense(key));
  if (!listMembers().some((usage) => usage.definition)) return;
  toolbar.append(createButton("Choose definition", () => openStepForm(toolbar, {
    label: "Candidate definitions",
    control: createFrequencySelect(listMembers(), (usage) => usage.definition.trim()),
    submitLabel: "Choose",
    addStep: (definition) => editor.addStep({ action: "define", sense: key, definition }),
  })));
}
