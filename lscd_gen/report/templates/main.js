document.documentElement.classList.add("js-enabled");
// Only the web application defines ServerCorrectionStore.
initialiseEditors(typeof ServerCorrectionStore === "function" ? new ServerCorrectionStore() : new BrowserCorrectionStore());

/** @type {Map<HTMLElement, Entry>} Entries are initialised lazily, near the viewport or before printing. */
const uninitialisedEntries = new Map(
  report.entries.filter((entry) => entry.usages.length).map((entry) => [entry.article, entry]),
);

/**
 * Add an entry's concordance, controls and map. Later calls have no effect.
 * @param {HTMLElement} article
 */
function initialiseEntry(article) {
  const entry = uninitialisedEntries.get(article);
  if (!uninitialisedEntries.delete(article)) return;
  entry.concordance = new Concordance(entry);
  initialiseSenses(entry);
}

/**
 * Add the controls of an entry's senses, and show its corrections. The web application repeats this after it
 * replaces everything in the article but the concordance.
 * @param {Entry} entry
 */
function initialiseSenses(entry) {
  entry.senseSections = new Map();
  for (const section of entry.article.querySelectorAll(".sense[data-sense]")) {
    addSenseControls(entry, section, entry.senses.find((sense) => sense.id === Number(section.dataset.sense)).key);
  }
  renderRevision(entry);
}

const viewportObserver = new IntersectionObserver(
  (records) => records.filter((record) => record.isIntersecting).forEach((record) => initialiseEntry(record.target)),
  { rootMargin: "100%" },
);
for (const article of uninitialisedEntries.keys()) viewportObserver.observe(article);
addEventListener("beforeprint", () => [...uninitialisedEntries.keys()].forEach(initialiseEntry));

new PageNavigator(new WordIndex());

// Without this base, a "#word" link in a notebook's iframe would load the notebook itself.
if (location.href.startsWith("about:srcdoc")) document.head.append(createElement("base", { href: "about:srcdoc" }));
