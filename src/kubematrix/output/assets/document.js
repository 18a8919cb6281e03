// Shows the view that the address names: the filter (q, label, breaking), what is unfolded (open) and the place (at).

const all = (selector) => [...document.querySelectorAll(selector)];
const items = all(".changes > li").map((element) => ({ element, text: element.textContent.toLowerCase() }));
const labels = new Set(items.map(({ element }) => element.dataset.label));
const links = all("a[data-to]");

function show() {
  const view = state();
  const place = document.getElementById(view.get("at") ?? "");
  const label = labels.has(view.get("label")) ? view.get("label") : "";
  const unfolded = (view.get("open") ?? "").split(" ");
  for (const fold of all("details")) fold.open = unfolded.includes(fold.parentElement.id);
  for (const link of links) link.href = address({ at: link.dataset.to });
  if (form) filter({ q: view.get("q") ?? "", label, breaking: isOn(view.get("breaking")) && Boolean(form.elements.breaking) }, place);
  const lacking = [!label && view.get("label"), !place && view.get("at")].filter(Boolean);
  showFaults([...unknownKeys(["q", "label", "breaking", "open", "at"]), ...lacking.map((name) => `This page has no “${name}”.`)]);
  return place;
}

function filter({ q, label, breaking }, place) {
  showFilters({ q, label, breaking });
  const words = q.toLowerCase().split(/\s+/);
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

  const terms = [q.trim() && `“${q.trim()}”`, label, breaking && "what can break users"].filter(Boolean);
  const shown = items.filter(({ element }) => !element.hidden).length;
  form.classList.toggle("filtered", terms.length > 0);
  form.querySelector("[role=status]").textContent = terms.length
    ? `Showing ${shown} of ${items.length}: only ${terms.join(", ")}.`
    : `Showing all ${items.length}.`;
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
  if (history.state) return show(); // after Back or a reload, the browser knows how far the reader had scrolled
  const isAnchor = location.hash && !location.hash.includes("="); // as the links are without scripts
  goTo(visit(isAnchor ? `#at=${location.hash.slice(1)}` : location.hash || location.href, { replace: true }));
}

if (form) startFilters({ place: "at" });
for (const summary of all("summary")) {
  summary.onclick = (event) => {
    event.preventDefault();
    const folds = all("details").filter((fold) => fold.open !== (fold === summary.parentElement));
    go({ open: folds.map((fold) => fold.parentElement.id).join(" ") });
  };
}
for (const link of links) link.onclick = () => void (link.hash === location.hash && goTo(show()));
addEventListener("hashchange", arrive);
arrive();
