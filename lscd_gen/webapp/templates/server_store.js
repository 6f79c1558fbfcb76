const RETRY_INTERVAL_MS = 1000;

/** The workbench's `CorrectionStore`. A step is confirmed only after the server has written it to disk. */
class ServerCorrectionStore {
  /** @type {Step[]} The steps that the server has not confirmed, oldest first. */
  unsavedSteps = [];
  /** @type {Map<string, Step>} This tab's steps that no applied rendering contains yet, by id. */
  localSteps = new Map();

  /** Steps from other tabs arrive with the server's renderings, so this store needs no listener. */
  subscribe() {
    [this.entry] = report.entries;
    this.refreshPage = watchServer((page) => this.applyPage(page));
    addEventListener("beforeunload", (event) => this.unsavedSteps.length && event.preventDefault());
    // main.js finishes first.
    queueMicrotask(() => initialiseTools(this.entry));
  }

  /** @param {StepRecord} record */
  append({ step }) {
    showAlert("request-error", "");
    this.localSteps.set(step.id, step);
    if (this.unsavedSteps.push(step) === 1) this.savePromise = this.saveSteps();
  }

  /** Send the unsaved steps in order. A request can be repeated safely, because each step has an id. */
  async saveSteps() {
    const status = document.getElementById("save-status");
    const { word, seen } = this.entry;
    status.value = "Saving…";
    while (this.unsavedSteps.length) {
      const steps = [...this.unsavedSteps];
      try {
        await sendRequest("corrections", { body: { format_version: report.correctionsFormat, words: [{ word, steps, seen }] } });
        this.unsavedSteps.splice(0, steps.length);
      } catch (error) {
        status.value = "Not saved";
        if (error instanceof ResponseError) return this.rejectUnsavedSteps(error.message);
        await new Promise((resolve) => setTimeout(resolve, RETRY_INTERVAL_MS));
      }
    }
    status.value = "Saved";
    // If this fails, the next poll repeats it and reports the error.
    await this.refreshPage().catch(() => {});
  }

  /** @param {string} reason Why the server refused the unsaved steps, which are removed from the page. */
  rejectUnsavedSteps(reason) {
    for (const step of this.unsavedSteps.splice(0)) this.localSteps.delete(step.id);
    this.resetEditor();
    renderRevision(this.entry);
    showAlert("request-error", `The correction was not saved. ${reason}`);
  }

  /** Replay the server's steps, followed by this tab's newer ones. */
  resetEditor() {
    const { editor, seen, steps } = this.entry;
    for (const step of steps) this.localSteps.delete(step.id);
    editor.stepsById = new Map([...steps.map((step) => [step.id, step]), ...this.localSteps]);
    editor.appliedReplay = new Replay(seen, steps);
    editor.replaySteps();
  }

  /**
   * Show a newer rendering of the entry. The concordance and the tools keep their state.
   * @param {Document} page
   * @returns {boolean} False if the senses were kept, because one of them has an open form.
   */
  applyPage(page) {
    const { entry } = this;
    const { article } = entry;
    const [data] = JSON.parse(page.getElementById("data").textContent).entries;
    if (data.snapshotId !== entry.snapshotId) {
      location.reload();
      return true;
    }
    if (!entry.concordance) return true;
    Object.assign(entry, { steps: data.steps, modelSenses: data.modelSenses });
    data.usages.forEach((usage, index) => { entry.usages[index].doubtful = usage.doubtful; });
    this.resetEditor();
    const newArticle = page.querySelector("article");
    if (article.querySelector(".senses form")) {
      for (const selector of ["header", ".finding", "aside"]) {
        article.querySelector(selector).replaceWith(newArticle.querySelector(selector));
      }
      renderRevision(entry);
      return false;
    }
    entry.senses = data.senses;
    const restoreViewState = captureViewState(article);
    replaceArticleContent(article, newArticle);
    initialiseSenses(entry);
    updateTools(entry);
    restoreViewState();
    return true;
  }
}

/**
 * Replace all children but the tools and the concordance, which would lose their scroll position if moved.
 * @param {HTMLElement} article
 * @param {HTMLElement} newArticle
 */
function replaceArticleContent(article, newArticle) {
  const [tools, concordance] = ["#tools", ".concordance"].map((selector) => article.querySelector(selector));
  for (const child of [...article.children]) if (child !== tools && child !== concordance) child.remove();
  let nextSibling = tools;
  for (const child of [...newArticle.children]) {
    if (child.matches(".body")) nextSibling = concordance;
    if (child.matches(".concordance")) nextSibling = null;
    else article.insertBefore(child, nextSibling);
  }
}

/**
 * @param {HTMLElement} article
 * @returns {() => void} Restores the expanded sections, the focused button and the scroll position.
 */
function captureViewState(article) {
  const listSections = () => [...article.querySelectorAll(".body details")];
  const getButtonKey = (button) => `${button.closest(".sense")?.dataset.sense}:${button.textContent}`;
  const getSectionKey = (section) => `${section.closest(".sense")?.dataset.sense}:${section.className}`;
  const openKeys = listSections().filter((section) => section.open).map(getSectionKey);
  const focusedKey = document.activeElement.matches("button") && getButtonKey(document.activeElement);
  // While the user works in the concordance, its position on the screen must not change.
  const concordance = article.querySelector(".concordance");
  const anchor = concordance.open && concordance.getBoundingClientRect().top < innerHeight / 2 ? concordance : article;
  const anchorTop = anchor.getBoundingClientRect().top;
  return () => {
    for (const section of listSections()) section.open = openKeys.includes(getSectionKey(section));
    if (focusedKey && document.activeElement === document.body) {
      [...article.querySelectorAll("button")].find((button) => getButtonKey(button) === focusedKey)?.focus({ preventScroll: true });
    }
    scrollBy({ top: anchor.getBoundingClientRect().top - anchorTop, behavior: "instant" });
  };
}
