// The fragment holds the whole view: the filter (q, label, breaking), what is unfolded (open) and the place (at).
// Every control only changes the fragment, so Back, reload and a copied link all give the same view.
"use strict";

const all = (selector) => [...document.querySelectorAll(selector)];
const form = document.querySelector("form");
const controls = form?.elements ?? {};
const items = all(".changes > li").map((element) => ({ element, text: element.textContent.toLowerCase() }));
const labels = new Set(items.map(({ element }) => element.dataset.label));
const links = all("a[data-to]");
const FILTERS = ["q", "label", "breaking"];
let isTyping = false;

function currentView() {
  const fragment = location.hash.slice(1);
  return new URLSearchParams(fragment.includes("=") ? fragment : fragment && `at=${fragment}`);
}

function fragmentWith(changes) {
  const view = currentView();
  for (const [name, value] of Object.entries(changes)) value ? view.set(name, value) : view.delete(name);
  return `#${view}`;
}

function change(changes, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"]("seen", "", fragmentWith(changes));
  show();
}

function show() {
  const view = currentView();
  const place = document.getElementById(view.get("at") ?? "");
  const unfolded = (view.get("open") ?? "").split(" ");
  for (const fold of all("details")) fold.open = unfolded.includes(fold.parentElement.id);
  for (const link of links) link.href = fragmentWith({ at: link.dataset.to });
  if (form) filter(view, place);
  return place;
}

function filter(view, place) {
  const query = view.get("q") ?? "";
  const label = labels.has(view.get("label")) ? view.get("label") : "";
  const breaking = view.has("breaking") && Boolean(controls.breaking);
  if (controls.q.value !== query) controls.q.value = query;
  if (controls.label) controls.label.value = label;
  if (controls.breaking) controls.breaking.checked = breaking;

  const words = query.toLowerCase().split(/\s+/);
  for (const { element, text } of items) {
    const matches =
      words.every((word) => text.includes(word)) &&
      (!label || element.dataset.label === label) &&
      (!breaking || "breaking" in element.dataset);
    element.hidden = !matches && element !== place; // a link always leads somewhere
    element.classList.toggle("chosen", element === place);
  }
  for (const list of all(".changes")) {
    const isEmpty = !list.querySelector("li:not([hidden])");
    list.nextElementSibling.hidden = !isEmpty;
    list.parentElement.hidden = isEmpty && list.parentElement !== place;
  }

  const terms = [query.trim() && `“${query.trim()}”`, label, breaking && "what can break users"].filter(Boolean);
  const shown = items.filter(({ element }) => !element.hidden).length;
  const unknown = [!label && view.get("label"), !place && view.get("at")].filter(Boolean);
  form.classList.toggle("filtered", terms.length > 0);
  form.querySelector("[role=status]").textContent = [
    terms.length ? `Showing ${shown} of ${items.length}: only ${terms.join(", ")}.` : `Showing all ${items.length}.`,
    ...unknown.map((name) => `This page has no “${name}”.`),
  ].join(" ");
  const covered = getComputedStyle(form).position === "sticky" ? form.offsetHeight : 0;
  document.documentElement.style.setProperty("--covered", `${covered}px`);
}

function goTo(place) {
  if (!place) return;
  place.tabIndex = -1;
  place.focus({ preventScroll: true });
  place.scrollIntoView();
}

function arrive() {
  isTyping = false;
  const place = show();
  if (history.state) return; // after Back or a reload, the browser knows how far the reader had scrolled
  history.replaceState("seen", "");
  goTo(place);
}

if (form) {
  form.hidden = false;
  form.onsubmit = (event) => event.preventDefault();
  form.oninput = ({ target }) => {
    const value = target.type === "checkbox" ? target.checked && "on" : target.value;
    change({ [target.name]: value, at: "" }, { replace: isTyping && target === controls.q }); // one step for a search
    isTyping = target === controls.q;
  };
  controls.q.onblur = () => (isTyping = false);
  controls.clear.onclick = () => change(Object.fromEntries([...FILTERS, "at"].map((name) => [name, ""])));
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === controls.q || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    controls.q.focus();
  });
}
for (const summary of all("summary")) {
  summary.onclick = (event) => {
    event.preventDefault();
    const folds = all("details").filter((fold) => fold.open !== (fold === summary.parentElement));
    change({ open: folds.map((fold) => fold.parentElement.id).join(" ") });
  };
}
for (const link of links) link.onclick = () => void (link.hash === location.hash && goTo(show()));
addEventListener("hashchange", arrive);
arrive();
