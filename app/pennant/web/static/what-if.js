// The what-if page. Each pick pushes a new URL to the browser's history, and the odds are then
// fetched from that URL.
// Without this script the form is submitted by its buttons, and the entire page reloads.

const form = document.querySelector("#picks");
const results = document.querySelector("#results");
const gameList = document.querySelector("#game-list");
const pageHeader = document.querySelector("#page-header");

// Typing a name or holding an arrow key fires several changes. They share one history entry.
const COALESCE_WINDOW_MS = 1000;
// The pause in typing a number after which the odds are updated.
const TYPING_DEBOUNCE_MS = 350;
const REQUEST_TIMEOUT_MS = 60_000;
// The parameters that the page header sets. The form's controls set all others.
const HEADER_PARAMETERS = ["date", "model"];
const ACTIVE_SELECTOR = ":is(a, button, input, label, summary):active, #page-header input:focus";
const FOCUSABLE_SELECTOR = "a, button, select, input:not([type=hidden]), [tabindex]";

let latestQuery = location.search;
let renderedQuery = location.search;
let isFormStale = false; // True after Back or Forward, until the controls are replaced.
let lastChange = {};
let typingTimer;

function serializeForm() {
  const query = new URLSearchParams();
  for (const [field, value] of new FormData(form)) {
    const [name, teamCode] = field.split(".");
    if (value && name !== "was") query.append(name, teamCode ? `${teamCode}:${value}` : value);
  }
  return `?${query}`;
}

// Returns the `[name, value]` pairs of the current URL that the form's controls set.
function listFormParameters() {
  const parameters = [...new URLSearchParams(location.search)];
  return parameters.filter(([name]) => !HEADER_PARAMETERS.includes(name));
}

// Sets the controls to the current URL without waiting for the server, so that the next change
// starts from that URL. A parameter that no control can hold becomes a hidden input.
function restoreControls() {
  const parameters = listFormParameters();
  for (const input of form.querySelectorAll(".restored-parameter")) input.remove();
  for (const control of form.querySelectorAll("[data-controls] :is(input, select)")) {
    const [controlName, teamCode] = control.name.split(".");
    const prefix = teamCode ? `${teamCode}:` : "";
    const index = parameters.findIndex(
      ([name, value]) => name === controlName && value.startsWith(prefix) && canHold(control, value),
    );
    const value = index < 0 ? "" : parameters.splice(index, 1)[0][1].slice(prefix.length);
    if (control.type === "checkbox") control.checked = Boolean(value);
    else control.value = value;
  }
  for (const [name, value] of parameters) {
    const properties = { type: "hidden", className: "restored-parameter", name, value };
    form.querySelector("#filters").prepend(createElementWith("input", properties));
  }
}

function canHold(control, value) {
  if (control.options) return [...control.options].some((option) => option.value === value);
  return control.type === "checkbox" ? control.value === value : !control.disabled;
}

function createElementWith(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

// Replaces the picks in `parameters`, a `URLSearchParams` or `FormData`, with the current URL's.
// The page header has the picks of the last response, which are outdated during an update.
function copyCurrentPicks(parameters) {
  for (const name of [...parameters.keys()]) {
    if (!HEADER_PARAMETERS.includes(name)) parameters.delete(name);
  }
  for (const [name, value] of listFormParameters()) {
    if (name !== "start") parameters.append(name, value);
  }
  return parameters;
}

function recordChange({ target, timeStamp }) {
  clearTimeout(typingTimer);
  const isRepeat =
    target === lastChange.target && timeStamp - lastChange.timeStamp < COALESCE_WINDOW_MS;
  lastChange = target.matches("select, [type=number]") ? { target, timeStamp } : {};
  const query = serializeForm();
  if (query !== location.search) history[isRepeat ? "replaceState" : "pushState"](null, "", query);
  updateResults();
}

// Fetches the odds, with at most one request in flight. It repeats until it has the latest query's.
async function updateResults() {
  latestQuery = location.search;
  if (results.ariaBusy === "true") return;
  results.ariaBusy = "true";
  let requestedQuery, page, errorMessage;
  while (requestedQuery !== latestQuery) {
    requestedQuery = latestQuery;
    ({ page, errorMessage } = await fetchPage(location.pathname + requestedQuery));
    while (document.querySelector(ACTIVE_SELECTOR)) {
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  }
  results.ariaBusy = "false";
  if (page) renderResults(page);
  else showFailure(errorMessage);
}

// Returns `{ page }` with the parsed document, or `{ errorMessage }`.
async function fetchPage(url) {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (page.querySelector("#picks")) return { page };
    return { errorMessage: page.querySelector(".lede")?.textContent ?? response.statusText };
  } catch {
    return { errorMessage: "The site did not answer." };
  }
}

function showFailure(errorMessage) {
  const statusBar = document.querySelector("#status-bar");
  const textContent = `The odds were not updated. ${errorMessage}`;
  const retryButton = createElementWith("button", { className: "button", textContent: "Try again" });
  retryButton.addEventListener("click", updateResults);
  preserveFocus([statusBar], () =>
    statusBar.replaceChildren(createElementWith("p", { textContent }), retryButton),
  );
}

// Replaces the odds with those of `newPage`. The form's controls are replaced only after Back or
// Forward, or if `newPage` lists other games.
function renderResults(newPage) {
  const regions = [...document.querySelectorAll("[data-result]")];
  const { pageKey } = newPage.querySelector("#game-list").dataset;
  const hasOtherGames = pageKey !== gameList.dataset.pageKey;
  if (isFormStale) regions.push(...document.querySelectorAll("[data-controls]"));
  else if (hasOtherGames) regions.push(gameList);
  else updatePickOptions(newPage);
  const heading = results.querySelector("[aria-sort]");
  const sortOrder = heading && { columnIndex: heading.cellIndex, direction: heading.ariaSort };
  preserveFocus(regions, () => {
    for (const region of regions) {
      region.replaceChildren(...newPage.getElementById(region.id).childNodes);
    }
    document.dispatchEvent(new CustomEvent("tableschanged", { detail: sortOrder }));
  });
  if (hasOtherGames) scrollToGameList();
  gameList.dataset.pageKey = pageKey;
  renderedQuery = latestQuery;
  isFormStale = false;
}

// Copies each option's classes and win probability from `newPage`, without replacing its checkbox.
function updatePickOptions(newPage) {
  for (const option of gameList.querySelectorAll(".pick-option[id]")) {
    const newOption = newPage.getElementById(option.id) ?? option;
    option.className = newOption.className;
    option.lastChild.textContent = newOption.lastChild.textContent;
  }
}

// Calls `updateDom`, then focuses the new link with the same text, or the control at the same index.
function preserveFocus(regions, updateDom) {
  const focusedElement = document.activeElement;
  const focusedRegion = regions.find((region) => region.contains(focusedElement));
  const listControls = () => [...(focusedRegion?.querySelectorAll(FOCUSABLE_SELECTOR) ?? [])];
  const focusedIndex = listControls().indexOf(focusedElement);
  updateDom();
  const controls = listControls();
  const link = controls.find(
    (control) => control.matches("a") && control.text === focusedElement.text,
  );
  (link ?? controls[focusedIndex] ?? focusedRegion)?.focus({ preventScroll: true });
}

function scrollToGameList() {
  document.querySelector("#form-body").scrollTop = gameList.offsetTop;
  if (gameList.contains(document.activeElement)) gameList.focus({ preventScroll: true });
}

// A number that is incomplete or out of range, such as the 9 of 93, waits for the change event.
form?.addEventListener("input", (event) => {
  if (event.target.type !== "number") return;
  clearTimeout(typingTimer);
  if (event.target.validity.valid) typingTimer = setTimeout(recordChange, TYPING_DEBOUNCE_MS, event);
});

form?.addEventListener("change", (event) => {
  const { target } = event;
  if (target.checked) {
    const checkboxes = target.closest("[role=group]")?.querySelectorAll("[type=checkbox]") ?? [];
    for (const checkbox of checkboxes) checkbox.checked = checkbox === target;
  }
  if (target.matches("select[name$=_out]:last-child") && target.value) {
    const emptySelect = target.cloneNode(true);
    emptySelect.value = "";
    target.after(emptySelect);
  }
  recordChange(event);
});

form?.addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.submitter?.name === "start") {
    Object.assign(form.querySelector("#start"), { value: event.submitter.value, disabled: false });
  }
  recordChange(event);
});

pageHeader.addEventListener("click", ({ target }) => {
  const link = target.closest("a");
  if (link?.pathname === location.pathname && location.search !== renderedQuery) {
    link.search = copyCurrentPicks(new URLSearchParams(link.search));
  }
});

pageHeader.addEventListener("formdata", ({ formData }) => copyCurrentPicks(formData));

window.addEventListener("popstate", () => {
  if (!form || location.search === latestQuery) return; // Only the fragment changed.
  clearTimeout(typingTimer);
  isFormStale = true;
  lastChange = {};
  restoreControls();
  updateResults();
});
