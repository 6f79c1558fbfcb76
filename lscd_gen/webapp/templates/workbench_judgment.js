const annotatorInput = document.getElementById("annotator");
/** @type {{usages: {id: string, segments: string[]}[], judgedCount: number}[]} The pairs shown, the current one last. */
let shownPairs = [];
/** Keys are ignored during a request, so that no rating applies to a pair that was not seen. */
let isBusy = false;

/** Show the last of `shownPairs`. */
function renderPair() {
  const { usages, judgedCount } = shownPairs.at(-1);
  document.querySelectorAll("#pair blockquote").forEach((quotation, usageIndex) => {
    const segments = usages[usageIndex]?.segments ?? ["Every pair is judged.", "", ""];
    segments.forEach((segment, index) => { quotation.children[index].textContent = segment; });
  });
  document.getElementById("judged-count").value = `Pair ${judgedCount + 1}`;
}

/** @param {() => Promise<void>} action Runs unless another is running. */
async function runExclusively(action) {
  if (isBusy) return;
  isBusy = true;
  await runAction(action);
  isBusy = false;
}

/** Fetch and show the annotator's next pair. */
async function loadNextPair() {
  shownPairs.push(await requestJson("pair", { query: { annotator: annotatorInput.value } }));
  renderPair();
}

/** @param {string} key A rating from "0" to "4", or "Backspace" to rate the previous pair again. */
async function handleKey(key) {
  if (key === "Backspace") {
    if (shownPairs.length > 1) shownPairs.pop();
    return renderPair();
  }
  const [first, second] = shownPairs.at(-1)?.usages.map((usage) => usage.id) ?? [];
  if (!first) return;
  const status = document.getElementById("save-status");
  status.value = "Saving…";
  try {
    await sendRequest("judgments", { body: { first, second, annotator: annotatorInput.value, judgment: Number(key) } });
  } catch (error) {
    status.value = "Not saved";
    throw error;
  }
  status.value = `Saved: ${key}`;
  await loadNextPair();
}

addEventListener("keydown", (event) => {
  const isShortcut = /^([0-4]|Backspace)$/.test(event.key) && !(event.ctrlKey || event.metaKey || event.altKey || event.repeat);
  if (isShortcut && event.target !== annotatorInput) runExclusively(() => handleKey(event.key));
});
for (const button of document.querySelectorAll("#scale button")) button.onclick = () => runExclusively(() => handleKey(button.value));
annotatorInput.value = localStorage.getItem("lscd-gen:annotator") ?? annotatorInput.value;
annotatorInput.onchange = () => {
  localStorage.setItem("lscd-gen:annotator", annotatorInput.value);
  annotatorInput.blur();
  shownPairs = [];
  runExclusively(loadNextPair);
};
runExclusively(loadNextPair);
watchServer(() => true);
