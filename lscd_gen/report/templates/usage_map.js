// One SVG path per colour index, so that the map does not depend on colour.
const MARKER_PATHS = [
  "m-2 0a2 2 0 1 0 4 0a2 2 0 1 0-4 0",
  "m-3.2 0a3.2 3.2 0 1 0 6.4 0a3.2 3.2 0 1 0-6.4 0",
  "m-3-3h6v6h-6z",
  "m0-4 3.8 6.6h-7.6z",
  "m0-4 4 4-4 4-4-4z",
  "m0 4 3.8-6.6h-7.6z",
  "m-1.2-4h2.4v2.8h2.8v2.4h-2.8v2.8h-2.4v-2.8h-2.8v-2.4h2.8z",
  "m-4-1.6h8v3.2h-8z",
  "m-1.6-4h3.2v8h-3.2z",
];
const UNASSIGNED_MARKER_PATH = "m-3-3 6 6m0-6-6 6";
const PLAYBACK_INTERVAL_MS = 900;
const MIN_PLAYBACK_PERIODS = 3;
// In viewBox units.
const LABEL_CLEARANCE = 13;

/**
 * @param {string} tagName
 * @param {object} attributes
 * @param {...(Node|string)} children
 * @returns {SVGElement}
 */
function createSvgElement(tagName, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tagName);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/**
 * @param {[number, number]} centre
 * @param {[number, number][]} occupiedPoints
 * @param {DOMRect} viewBox
 * @returns {[number, number]} The point nearest `centre` at which a label covers none of `occupiedPoints`.
 */
function findLabelPoint(centre, occupiedPoints, { x: left, y: top, width, height }) {
  const margin = LABEL_CLEARANCE / 2 + 1;
  for (let radius = 0; radius < width; radius += 4) {
    for (let angle = 0; angle < 2 * Math.PI; angle += Math.PI / 12) {
      const [x, y] = [centre[0] + radius * Math.sin(angle), centre[1] - radius * Math.cos(angle)];
      const isInside = x > left + margin && x < left + width - margin && y > top + margin && y < top + height - margin;
      if (isInside && occupiedPoints.every(([otherX, otherY]) => Math.hypot(x - otherX, y - otherY) > LABEL_CLEARANCE)) return [x, y];
    }
  }
  return centre;
}

/**
 * Draw a clickable marker for each usage, and each sense's id next to its markers.
 * @param {Entry} entry
 * @param {HTMLElement} figure
 * @param {Map<Usage, [number, number]>} points In viewBox units.
 */
function drawMarkers(entry, figure, points) {
  const earlyPeriodCount = Math.floor(report.periods.length / 2);
  const markers = [...points].map(([usage, point]) => {
    const colourIndex = getColourIndex(entry, usage.senseId);
    const [before, word, after] = usage.segments;
    const attributes = {
      d: `M${point}${usage.senseId ? MARKER_PATHS[colourIndex] : UNASSIGNED_MARKER_PATH}`,
      class: `${usage.senseId ? `c${colourIndex}` : "unassigned"} ${usage.periodIndex < earlyPeriodCount ? "early" : ""}`,
      "data-period": usage.periodIndex,
    };
    const senseName = usage.senseId ? `Sense ${usage.senseId}` : "In no sense";
    const tooltip = `${senseName}, ${usage.date}: …${before.slice(-50)}${word}${after.slice(0, 50)}…`;
    const marker = createSvgElement("path", attributes, createSvgElement("title", {}, tooltip));
    marker.onclick = () => entry.concordance.showUsage(usage);
    return marker;
  });
  const occupiedPoints = [...points.values()];
  const labels = entry.editor.senses.filter((sense) => getColourIndex(entry, sense.id)).flatMap((sense) => {
    const members = [...points].filter(([usage]) => usage.senseId === sense.id).map(([, point]) => point);
    if (!members.length) return [];
    const centre = [0, 1].map((axis) => members.map((point) => point[axis]).sort((a, b) => a - b)[members.length >> 1]);
    const [x, y] = findLabelPoint(centre, occupiedPoints, figure.querySelector("svg").viewBox.baseVal);
    occupiedPoints.push([x, y]);
    return [createSvgElement("text", { x, y }, sense.id)];
  });
  figure.querySelector(".markers").replaceChildren(...markers, ...labels);
  figure.querySelector(".marker-note").textContent = [
    earlyPeriodCount && `Hollow marks are from before ${report.periods[earlyPeriodCount]}.`,
    points.keys().some((usage) => !usage.senseId) && "Crosses are usages in no sense.",
  ].filter(Boolean).join(" ");
}

/**
 * Add a slider and a play button that highlight one period's markers at a time.
 * @param {HTMLElement} figure
 */
function addPeriodPlayer(figure) {
  const lastIndex = report.periods.length - 1;
  // The value -1 selects all periods.
  const slider = createElement("input", { type: "range", min: -1, max: lastIndex, value: -1, ariaLabel: "Period shown on the map" });
  const periodOutput = createElement("output");
  let timer;
  const showPeriod = () => {
    const markers = [...figure.querySelectorAll("[data-period]")];
    for (const marker of markers) marker.classList.toggle("dimmed", slider.value >= 0 && marker.dataset.period !== slider.value);
    const usageCount = formatCount(markers.filter((marker) => !marker.classList.contains("dimmed")).length, "usage");
    periodOutput.value = slider.ariaValueText = `${report.periods[slider.value] ?? "All periods"}: ${usageCount}`;
  };
  const stopPlayback = () => {
    timer = clearInterval(timer);
    button.textContent = "Play";
  };
  const showNextPeriod = () => {
    slider.value = (slider.valueAsNumber + 1) % report.periods.length;
    showPeriod();
    if (slider.valueAsNumber === lastIndex) stopPlayback();
  };
  const button = createButton("Play", () => {
    if (timer) return stopPlayback();
    timer = setInterval(showNextPeriod, PLAYBACK_INTERVAL_MS);
    button.textContent = "Pause";
    showNextPeriod();
  });
  slider.oninput = () => {
    stopPlayback();
    showPeriod();
  };
  figure.querySelector("svg").after(createElement("div", { className: "period-player" }, button, slider, periodOutput));
}

/**
 * Draw the markers of an entry's usage map and usage graph, where it has them.
 * @param {Entry} entry
 */
function drawUsageMap(entry) {
  const [map, graph] = [".map", ".graph"].map((selector) => entry.article.querySelector(selector));
  const scalePoints = (usages, field, scale) => new Map(usages.filter((usage) => usage[field]).map((usage) => [usage, scale(usage[field])]));
  if (graph) drawMarkers(entry, graph, scalePoints(entry.usages, "graphPosition", ([x, y]) => [x * 300, y * 300]));
  if (!map) return;
  // The viewBox is 300 by 210, including margins.
  drawMarkers(entry, map, scalePoints(entry.usages.filter((usage) => usage.senseId), "position", ([x, y]) => [14 + x * 272, 16 + y * 180]));
  if (report.periods.length < MIN_PLAYBACK_PERIODS) return;
  if (!map.querySelector(".period-player")) addPeriodPlayer(map);
  map.querySelector(".period-player input").oninput();
}
