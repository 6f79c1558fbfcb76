const filterInput = document.querySelector("#word-filter input");

/** Hide the words whose row does not contain the filter text. */
function filterWords() {
  const query = filterInput.value.trim().toLowerCase();
  for (const item of document.querySelectorAll("#index li")) item.hidden = !item.textContent.toLowerCase().includes(query);
}

filterInput.oninput = filterWords;

for (const form of document.querySelectorAll("form[data-endpoint]")) {
  form.onsubmit = (event) => {
    event.preventDefault();
    runAction(async () => {
      const { endpoint } = form.dataset;
      // A word needs a corpus, so an error about it is easier to fix with the corpus form open.
      document.getElementById("corpus").open ||= !document.querySelector("[name=path]").value;
      await sendRequest(endpoint, { body: Object.fromEntries(new FormData(form)) });
      renderJob((await requestJson("state")).job);
      document.getElementById("job").hidden = false;
      if (endpoint === "words") form.elements.words.select();
    });
  };
}

watchServer((page) => {
  for (const element of document.querySelectorAll("[data-live]")) element.replaceWith(page.getElementById(element.id));
  // The first word fixes the periods, the language and the sample size.
  const getPeriodsType = (root) => root.querySelector("[name=periods]").type;
  if (getPeriodsType(page) !== getPeriodsType(document)) location.reload();
  filterWords();
  return true;
});
