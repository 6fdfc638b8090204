// Stores the fan's team in the browser, and marks it on every page.
// The marks are CSS rules, so they apply before the first paint and survive in-place updates.

const TEAM_STORAGE_KEY = "pennant-team";
const teamStyleSheet = new CSSStyleSheet();
let chosenTeamCode = "";

// Storage throws if the user has disabled it. The choice then lasts only for this page.
function loadTeamCode() {
  try {
    return localStorage.getItem(TEAM_STORAGE_KEY) ?? "";
  } catch {
    return chosenTeamCode;
  }
}

function chooseTeam(teamCode) {
  applyTeam(teamCode);
  try {
    localStorage.setItem(TEAM_STORAGE_KEY, teamCode);
  } catch {
    // See `loadTeamCode`.
  }
}

// Marks the team `teamCode`, or no team if it is "".
function applyTeam(teamCode) {
  chosenTeamCode = teamCode;
  const team = `.team-${CSS.escape(teamCode)}`;
  teamStyleSheet.replaceSync(`
    .team-panel${team} { display: grid; }
    .team${team} { --team-marker: "\\a0★" / " (your team)"; }
    :is(tbody tr, .series p):has(.team${team}) { --row-background: var(--chosen); }
    .strip-game:has(${team}) { --row-background: var(--chosen); --strip-order: 0; }
  `);
  syncTeamControls(document);
}

// Makes the team controls of the document `page` show the chosen team.
function syncTeamControls(page) {
  for (const select of page.querySelectorAll("#team-picker")) {
    select.value = chosenTeamCode;
    if (select.selectedIndex < 0) select.selectedIndex = 0;
  }
  for (const button of page.querySelectorAll("[data-team-toggle]")) {
    button.ariaPressed = button.dataset.teamToggle === chosenTeamCode;
  }
}

document.adoptedStyleSheets.push(teamStyleSheet);
applyTeam(loadTeamCode());
for (const eventName of ["DOMContentLoaded", "pageshow", "storage"]) {
  addEventListener(eventName, () => applyTeam(loadTeamCode()));
}
document.addEventListener("change", ({ target }) => {
  if (target.id === "team-picker") chooseTeam(target.value);
});
document.addEventListener("click", ({ target }) => {
  const teamCode = target.closest("[data-team-toggle]")?.dataset.teamToggle;
  if (teamCode) chooseTeam(teamCode === chosenTeamCode ? "" : teamCode);
});
