"use strict";

const POLL_INTERVAL_MS = 300;

/** The server answered with an error status. Any other failure of a request is a network error. */
class ResponseError extends Error {}

/**
 * @param {string} endpoint Relative to the page, so that it includes the access token.
 * @param {object} [options]
 * @param {object} [options.query] Added to the page's `word` parameter.
 * @param {object} [options.body] Sent as JSON with POST.
 * @returns {Promise<Response>} A successful response.
 */
async function sendRequest(endpoint, { query = {}, body } = {}) {
  const parameters = new URLSearchParams({ word: new URLSearchParams(location.search).get("word") ?? "", ...query });
  const options = body ? { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) } : {};
  const response = await fetch(`${endpoint}?${parameters}`, options);
  if (!response.ok) throw new ResponseError(await response.text());
  return response;
}

/** `sendRequest`, with the response parsed as JSON. */
async function requestJson(endpoint, options) {
  return (await sendRequest(endpoint, options)).json();
}

/** @returns {Promise<Document>} The server's current rendering of this page. Its scripts do not run. */
async function fetchCurrentPage() {
  return new DOMParser().parseFromString(await (await sendRequest(location.pathname)).text(), "text/html");
}

/**
 * @param {string} elementId
 * @param {string} message "" hides the element.
 */
function showAlert(elementId, message) {
  const element = document.getElementById(elementId);
  if (element.textContent !== message) Object.assign(element, { textContent: message, hidden: !message });
}

/** @param {() => Promise<void>} action A user's action, whose error is shown in the status bar. */
async function runAction(action) {
  showAlert("request-error", "");
  try {
    await action();
  } catch (error) {
    showAlert("request-error", error.message);
  }
}

/** @param {?{title: string, state: string, message: string, completed: number, total: number}} job */
function renderJob(job) {
  const container = document.getElementById("job");
  const [output, progress, button] = container.children;
  const isActive = ["running", "cancelling"].includes(job?.state);
  // The outcome is shown only on a page that started the job or saw it run.
  container.hidden &&= !isActive;
  if (!job) return;
  const count = job.total ? ` (${job.completed} of ${job.total})` : job.completed ? ` (${job.completed})` : "";
  const detail = { running: job.message + count, failed: `failed. ${job.message}` }[job.state] ?? job.state;
  const text = `${job.title}: ${detail}`;
  if (output.value !== text) output.value = text;
  container.className = job.state;
  progress.hidden = !isActive;
  if (job.total) progress.value = job.completed / job.total;
  else progress.removeAttribute("value");
  button.hidden = job.state !== "running";
  button.onclick = () => runAction(() => sendRequest("cancel", { body: {} }));
}

/**
 * Keep the page in step with the server. It polls, because a browser allows only six open streams per host.
 * @param {(page: Document) => boolean} applyPage Applies a newer rendering. Returns false to be called again.
 * @returns {() => Promise<void>} Refreshes the page at once.
 */
function watchServer(applyPage) {
  const getVersion = (page) => Number(page.getElementById("status-bar").dataset.version);
  let appliedVersion = getVersion(document);
  let latestPage = document;
  async function refreshPage(minVersion = Infinity) {
    if (getVersion(latestPage) < minVersion) {
      const page = await fetchCurrentPage();
      if (getVersion(page) >= getVersion(latestPage)) latestPage = page;
    }
    if (getVersion(latestPage) > appliedVersion && applyPage(latestPage.cloneNode(true))) appliedVersion = getVersion(latestPage);
  }
  async function pollServer() {
    try {
      if (!document.hidden) {
        const { job, version } = await requestJson("state");
        await refreshPage(version);
        renderJob(job);
        showAlert("connection-error", "");
      }
    } catch (error) {
      showAlert("connection-error", error instanceof ResponseError ? error.message : "The server is not responding.");
    }
    setTimeout(pollServer, POLL_INTERVAL_MS);
  }
  setTimeout(pollServer);
  return refreshPage;
}
