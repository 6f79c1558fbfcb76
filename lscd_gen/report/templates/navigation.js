/**
 * Links and browser history. A URL fragment names a word or a section, and the index's filters:
 * `#word=plant&verdict=changed` or `#method`.
 *
 * Entries change height when they are first rendered, so the browser cannot restore a scroll offset. Each
 * history entry stores a `ScrollPosition` instead.
 * @typedef {{word?: string, id?: string, offset?: number}} ScrollPosition Pixels below the top of a word's entry
 *   or of the element with an id.
 */
class PageNavigator {
  static SCROLL_DEBOUNCE_MS = 150;

  /** @param {WordIndex} wordIndex */
  constructor(wordIndex) {
    this.wordIndex = wordIndex;
    history.scrollRestoration = "manual";
    wordIndex.onchange = () => {
      this.updateHistory("replaceState", this.measurePosition(), this.buildFragment("#index"));
      this.updateLinks();
    };
    document.addEventListener("click", (event) => this.followLink(event));
    addEventListener("popstate", () => this.showFragment(location.hash, history.state));
    addEventListener("scroll", () => {
      clearTimeout(this.scrollTimer);
      this.scrollTimer = setTimeout(() => this.savePosition(), PageNavigator.SCROLL_DEBOUNCE_MS);
    });
    addEventListener("beforeunload", () => this.savePosition());
    this.showFragment(location.hash, history.state);
    // On load, the browser scrolls to the fragment's element, which may differ from the stored position.
    const initialPosition = history.state;
    if (initialPosition) addEventListener("load", () => this.scrollToPosition(initialPosition));
  }

  /**
   * @param {string} fragment
   * @returns {string} The word or section of `fragment`, with the current filters.
   */
  buildFragment(fragment) {
    return [fragment.split("&")[0], this.wordIndex.serialiseFilters()].filter(Boolean).join("&");
  }

  updateLinks() {
    for (const link of document.querySelectorAll("a[href^='#']")) link.setAttribute("href", this.buildFragment(link.getAttribute("href")));
  }

  /**
   * @param {"pushState"|"replaceState"} method
   * @param {?ScrollPosition} position
   * @param {string} fragment
   */
  updateHistory(method, position, fragment) {
    try {
      history[method](position, "", location.href.split("#")[0] + fragment);
    } catch {
      // A sandboxed iframe may deny the call, and Safari limits its rate. Only Back is affected.
    }
  }

  savePosition() {
    this.updateHistory("replaceState", this.measurePosition(), location.hash);
  }

  /** @param {MouseEvent} event */
  followLink(event) {
    const fragment = event.target.closest("a[href^='#']")?.getAttribute("href");
    if (!fragment || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    this.savePosition();
    this.updateHistory("pushState", null, fragment);
    const target = this.showFragment(fragment, null);
    if (target) Object.assign(target, { tabIndex: -1 }).focus({ preventScroll: true });
  }

  /**
   * Apply the filters of a fragment, and scroll.
   * @param {string} fragment
   * @param {?ScrollPosition} storedPosition Overrides the fragment's word or section.
   * @returns {?HTMLElement} The element scrolled to.
   */
  showFragment(fragment, storedPosition) {
    clearTimeout(this.scrollTimer);
    const parameters = new URLSearchParams(fragment.slice(1));
    const linkedPosition = { word: parameters.get("word"), id: parameters.keys().next().value };
    this.wordIndex.setFilters(parameters);
    const position = storedPosition ?? linkedPosition;
    if (this.findElement(position)?.hidden) {
      this.wordIndex.clearFilters();
      this.updateHistory("replaceState", storedPosition, this.buildFragment(fragment));
    }
    this.updateLinks();
    return this.scrollToPosition(position);
  }

  /**
   * @param {ScrollPosition} position
   * @returns {?HTMLElement}
   */
  findElement({ word, id }) {
    return word ? report.entries.find((entry) => entry.word === word)?.article : document.getElementById(id);
  }

  /** @returns {ScrollPosition} The position of the top of the viewport. */
  measurePosition() {
    const element = [...document.querySelectorAll("main > [id]:not([hidden], :empty)")]
      .findLast((section) => section.getBoundingClientRect().top <= 1);
    if (!element) return { offset: scrollY };
    const word = report.entries.find((entry) => entry.article === element)?.word;
    return { word, id: element.id, offset: -element.getBoundingClientRect().top };
  }

  /**
   * @param {ScrollPosition} position
   * @returns {?HTMLElement} Its element.
   */
  scrollToPosition(position) {
    const element = this.findElement(position);
    if (!element) {
      scrollTo(0, position.word ? 0 : position.offset ?? 0);
      return null;
    }
    // The element and its neighbours get their final heights before the scroll.
    const sections = [...document.querySelectorAll("main > :not([hidden], :empty)")];
    const index = sections.indexOf(element);
    for (const section of sections.slice(Math.max(0, index - 1), index + 2)) {
      initialiseEntry(section);
      section.style.contentVisibility = "visible";
    }
    const { top, height } = element.getBoundingClientRect();
    // After a reload, the entry's concordance is closed, and the offset may lie in the next entry.
    scrollBy(0, top + (position.offset < height ? position.offset : 0));
    return element;
  }
}
