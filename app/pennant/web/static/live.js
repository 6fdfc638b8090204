// Updates a page that has a scoreboard: it polls the page's URL, and patches the DOM to match.
// Elements that are reused keep their focus and state.

const IN_PROGRESS_POLL_SECONDS = 5;
const IDLE_POLL_SECONDS = 10;
const OFFLINE_THRESHOLD_SECONDS = 60;
const ANCHOR_SELECTOR = "main :is(h1, h2, p, ul, table), footer";

let renderedHtml = null;
let lastResponseTime = Date.now();

async function pollForUpdates() {
  for (;;) {
    const isInProgress = document.querySelector("#live")?.dataset.inProgress === "true";
    await waitForNextPoll(isInProgress ? IN_PROGRESS_POLL_SECONDS : IDLE_POLL_SECONDS);
    const isEnabled = document.querySelector("#auto-refresh")?.checked !== false;
    if (isEnabled && !document.hidden) await refreshPage();
  }
}

// Resolves after `seconds`, or as soon as the tab's visibility changes.
function waitForNextPoll(seconds) {
  return new Promise((resolve) => {
    setTimeout(resolve, 1000 * seconds);
    document.onvisibilitychange = resolve;
  });
}

async function refreshPage() {
  const html = await fetchHtml();
  const isClicking = document.querySelector(":is(a, button, label, summary):active");
  if (html && html !== renderedHtml && !isClicking) {
    renderedHtml = html;
    renderPage(new DOMParser().parseFromString(html, "text/html"));
  }
  const isOffline = Date.now() - lastResponseTime > 1000 * OFFLINE_THRESHOLD_SECONDS;
  document.querySelector("#offline-notice")?.toggleAttribute("hidden", !isOffline);
}

// Returns the page's current HTML, or null if the request fails.
async function fetchHtml() {
  try {
    const response = await fetch(location.href, { signal: AbortSignal.timeout(20_000) });
    if (!response.ok) return null;
    const html = await response.text();
    // While its database is down, the server sends a stale cached page with an Age header.
    if (html !== renderedHtml || !response.headers.has("Age")) lastResponseTime = Date.now();
    return html;
  } catch {
    return null;
  }
}

function renderPage(newPage) {
  const focusedElement = document.activeElement;
  copySortOrder(newPage);
  syncTeamControls(newPage);
  preserveScrollPosition(() => patchElement(document.body, newPage.body));
  document.title = newPage.title;
  if (document.activeElement !== focusedElement) focusedElement.focus({ preventScroll: true });
}

// Calls `updateDom`, then scrolls so that the first visible element keeps its viewport position.
function preserveScrollPosition(updateDom) {
  const getTop = (element) => element.getBoundingClientRect().top;
  const isVisible = (element) =>
    element.getBoundingClientRect().bottom > 0 && element.checkVisibility();
  const anchors = scrollY ? [...document.querySelectorAll(ANCHOR_SELECTOR)] : [];
  const positions = anchors.filter(isVisible).map((anchor) => [anchor, getTop(anchor)]);
  updateDom();
  const [anchor, previousTop] = positions.find(([anchor]) => anchor.isConnected) ?? [];
  if (anchor) scrollBy(0, getTop(anchor) - previousTop);
}

// Adds sort buttons to the tables of `newPage`, and sorts them like the current page's.
function copySortOrder(newPage) {
  addSortButtons(newPage);
  const newGroups = [...newPage.querySelectorAll("[data-sortable]")];
  for (const heading of document.querySelectorAll("[aria-sort]")) {
    const key = getElementKey(heading.closest("[data-sortable]"));
    const newGroup = newGroups.find((group) => getElementKey(group) === key);
    for (const table of newGroup?.querySelectorAll("table") ?? []) {
      sortRows(table, heading.cellIndex, heading.ariaSort);
    }
  }
}

// Makes `target` equal to `source`. Its children are reused where possible, and moved only if
// their order has changed, since a move resets an element's scroll position.
function patchElement(target, source) {
  if (target.isEqualNode(source)) return;
  copyAttributes(target, source);
  const childrenByKey = Map.groupBy(target.children, getElementKey);
  const newChildren = [...source.childNodes].map((node) => {
    const reusedChild = node instanceof Element && childrenByKey.get(getElementKey(node))?.shift();
    if (reusedChild) patchElement(reusedChild, node);
    return reusedChild || node;
  });
  for (const node of [...target.childNodes]) if (!newChildren.includes(node)) node.remove();
  newChildren.forEach((node, index) => {
    const currentNode = target.childNodes[index] ?? null;
    if (currentNode !== node) target.insertBefore(node, currentNode);
  });
}

// Copies every attribute except `open`, which the user controls.
function copyAttributes(target, source) {
  for (const name of new Set([...target.getAttributeNames(), ...source.getAttributeNames()])) {
    const value = source.getAttribute(name);
    if (name === "open" || value === target.getAttribute(name)) continue;
    if (value === null) target.removeAttribute(name);
    else target.setAttribute(name, value);
  }
}

// Returns the key that matches old and new elements: the id, team URL, heading or first class.
function getElementKey(element) {
  const teamUrl = element.matches("tr, li") && element.querySelector("a")?.getAttribute("href");
  const heading = element.matches("section") && element.querySelector("h2")?.textContent;
  return `${element.nodeName} ${element.id || teamUrl || heading || element.classList[0]}`;
}

pollForUpdates();
