// Shows the view that the address names, and sends the page's own links through the history.

const views = [...document.querySelectorAll(".view")];
const pageTitle = document.title;
const KEYS = ["view", "release", "part", "cell", "on", "q", "kind", "among", "area", "outcome", "a", "b", "differ", "breaking", "page"];

function wantedView(wanted, faults) {
  const release = wanted.get("release");
  const name = release ? String(columnOf(release)) : wanted.get("view") || "matrix";
  const view = views.find((view) => view.dataset.view === name);
  if (!view) faults.push(release ? `This report has no release ${release}.` : `This report has no view ${name}.`);
  return view ?? views[0];
}

function wantedPart(view, wanted, faults) {
  const name = wanted.get("part");
  const part = [...view.querySelectorAll("[data-part]")].find((part) => part.dataset.part === name);
  if (name && !part) faults.push(`This view has no part ${name}.`);
  return part;
}

function show() {
  const wanted = state();
  const faults = unknownKeys(KEYS);
  const view = wantedView(wanted, faults);
  for (const one of views) one.classList.toggle("current", one === view);
  for (const tab of document.querySelectorAll("header [data-view]")) {
    tab.ariaCurrent = tab.dataset.view === view.dataset.view ? "page" : null;
  }
  document.title = view === views[0] ? pageTitle : `${view.querySelector("h1").textContent} · kubematrix`;
  if (wanted.has("part")) wantedPart(view, wanted, faults);
  if (table) showTable(readFilters(wanted, faults));
  const cell = wantedCell(wanted, faults);
  if (faults.some((fault) => fault.includes("no release"))) faults.push(`It has ${labels.join(", ") || "none"}.`);
  showFaults(faults);
  return showCell(cell);
}

// Only for a new place. After Back or a reload, the browser knows where the reader was.
function bringIntoView(link) {
  const view = document.querySelector(".view.current");
  const part = state().has("part") && wantedPart(view, state(), []);
  if (link?.matches("[data-kind]")) return;
  if (part) {
    part.scrollIntoView();
    part.focus({ preventScroll: true });
  } else if (link && view === views[0] && table && location.hash) {
    form.scrollIntoView();
    tabStop?.focus({ preventScroll: true });
  } else if (!link && view === views[0] && table?.matches(".comparing") && document.getElementById("notice").hidden) {
    if (table.getBoundingClientRect().top > innerHeight * 0.75) form.scrollIntoView(); // or the address would seem ignored
  } else if (link) {
    scrollTo(0, 0);
    if (!link.closest("header")) view.focus({ preventScroll: true });
  }
}

function follow(event) {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  const fragment = link.getAttribute("href");
  const target = new URLSearchParams(fragment.slice(1));
  if (target.has("cell")) return openCell(target.get("cell"), target.get("on"), link);
  visit(fragment);
  bringIntoView(link);
}

if (table) startTable();
startPanel();
document.addEventListener("click", follow);
addEventListener("popstate", show);
addEventListener("resize", fitTables);
document.body.classList.add("scripted");
show();
fitTables();
if (performance.getEntriesByType("navigation")[0]?.type === "navigate") bringIntoView();
