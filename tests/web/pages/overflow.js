// Lists the elements that are clipped or overflow their container. If `mustFitTables` is true, a
// table that scrolls horizontally counts as clipped.
(mustFitTables) => {
  const CONTAINER_SELECTOR = "li, td, th, label, .columns > *, .days > *, main";
  const isScrollable = (element) => getComputedStyle(element).overflowX === "auto";
  const getRight = (element) => element.getBoundingClientRect().right;
  const problems = new Set();
  const reportProblem = (kind, element) =>
    problems.add(`${kind}: <${element.localName} ${element.className}> ${element.innerText.replace(/\s+/g, " ").slice(0, 40)}`);
  const root = document.documentElement;
  if (root.scrollWidth > root.clientWidth) problems.add(`the page is ${root.scrollWidth} px wide`);

  const visibleElements = [...document.querySelectorAll("body *:not(svg, svg *, select, option, input)")].filter(
    (element) =>
      element.checkVisibility() &&
      !element.closest(".visually-hidden, .skip-link") &&
      // A media query can hide an element from all but screen readers, as `.visually-hidden` does.
      getComputedStyle(element).clipPath !== "inset(50%)",
  );
  for (const element of visibleElements) {
    const { overflowX } = getComputedStyle(element);
    const isClipped = overflowX !== "visible" && element.scrollWidth > element.clientWidth + 1;
    if (isClipped && (mustFitTables || overflowX === "hidden")) reportProblem("clipped", element);

    let container = element.parentElement;
    while (container && !container.matches(CONTAINER_SELECTOR) && !isScrollable(container)) {
      container = container.parentElement;
    }
    if (!container || isScrollable(container)) continue;
    if (getRight(element) > getRight(container) + 1) reportProblem("overflows", element);
  }
  return [...problems];
}
