// Chart tooltips, table sorting and dropdowns. Every page is readable without this script.

// Shows the row of a chart's data table that is nearest to the pointer.
function showTooltip(event) {
  const plot = event.currentTarget;
  const table = plot.closest("figure").querySelector("table");
  const rows = [...(table?.tBodies[0].rows ?? [])];
  if (!rows.length) return;
  const bounds = plot.getBoundingClientRect();
  const pointerX = (100 * (event.clientX - bounds.left)) / bounds.width;
  const getDistance = (row) => Math.abs(row.dataset.x - pointerX);
  const row = rows.reduce((a, b) => (getDistance(b) < getDistance(a) ? b : a));
  const tooltip = createElement("div", createElement("b", row.cells[0].textContent));
  const cells = [...row.cells].slice(1).filter((cell) => cell.textContent);
  for (const cell of cells.sort((a, b) => getSortKey(b) - getSortKey(a))) {
    const heading = table.tHead.rows[0].cells[cell.cellIndex];
    const label = createElement("span", heading.textContent);
    label.className = heading.className;
    tooltip.append(label, createElement("span", cell.textContent));
  }
  const crosshair = createElement("div", tooltip);
  crosshair.className = row.dataset.x > 50 ? "crosshair flipped" : "crosshair";
  crosshair.style.left = `${row.dataset.x}%`;
  hideTooltip();
  plot.append(crosshair);
  clampTooltip(tooltip, plot.closest("figure"));
}

// Shifts `tooltip` horizontally so that it lies within `figure`.
function clampTooltip(tooltip, figure) {
  const bounds = figure.getBoundingClientRect();
  const { left, right } = tooltip.getBoundingClientRect();
  tooltip.style.translate = `${Math.max(bounds.left - left, Math.min(0, bounds.right - right))}px`;
}

function hideTooltip() {
  document.querySelector(".crosshair")?.remove();
}

function createElement(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

for (const plot of document.querySelectorAll(".plot")) {
  plot.addEventListener("pointermove", showTooltip);
  plot.addEventListener("pointerdown", showTooltip);
  plot.addEventListener("mouseleave", hideTooltip);
}

function getSortKey(cell) {
  const text = cell.textContent.replace("−", "-").replace(/[>,]/g, "");
  return Number(cell.dataset.sort ?? parseFloat(text)) || 0;
}

// `direction` is "ascending", "descending", or null for the original order.
function sortRows(table, columnIndex, direction) {
  const sign = direction === "descending" ? -1 : 1;
  const compareCells = (a, b) =>
    sign * (getSortKey(a.cells[columnIndex]) - getSortKey(b.cells[columnIndex]));
  const compareOriginalOrder = (a, b) => a.dataset.originalIndex - b.dataset.originalIndex;
  const rows = [...table.tBodies[0].rows].sort(
    (a, b) => (direction ? compareCells(a, b) : 0) || compareOriginalOrder(a, b),
  );
  table.tBodies[0].append(...rows);
  for (const heading of table.tHead.rows[0].cells) {
    heading.ariaSort = heading.cellIndex === columnIndex ? direction : null;
  }
}

// Sorts every table in the `data-sortable` ancestor of `heading`. A third click resets the order.
function cycleSortOrder(heading) {
  const nextDirections = { descending: "ascending", ascending: null };
  const direction = heading.ariaSort ? nextDirections[heading.ariaSort] : "descending";
  for (const table of heading.closest("[data-sortable]").querySelectorAll("table")) {
    sortRows(table, heading.cellIndex, direction);
  }
}

function addSortButtons(page) {
  for (const table of page.querySelectorAll("[data-sortable] table")) {
    for (const row of table.tBodies[0].rows) row.dataset.originalIndex = row.rowIndex;
    for (const heading of table.querySelectorAll("thead th:not(:first-child, .graphic-cell, .trend)")) {
      const button = createElement("button", ...heading.childNodes);
      button.type = "button";
      heading.append(button);
    }
  }
}

addSortButtons(document);
document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-sortable] th button")) cycleSortOrder(target.closest("th"));
});
document.addEventListener("tableschanged", ({ detail: sortOrder }) => {
  addSortButtons(document);
  if (!sortOrder) return;
  for (const table of document.querySelectorAll("[data-sortable] table")) {
    sortRows(table, sortOrder.columnIndex, sortOrder.direction);
  }
});

// An open dropdown closes on Escape, and on a click outside it.
document.addEventListener("click", ({ target }) => {
  const dropdown = document.querySelector(".dropdown[open]");
  if (dropdown && !dropdown.contains(target)) dropdown.open = false;
});
document.addEventListener("keydown", ({ key }) => {
  const dropdown = document.querySelector(".dropdown[open]");
  if (!dropdown || key !== "Escape") return;
  dropdown.open = false;
  dropdown.querySelector("summary").focus();
});
