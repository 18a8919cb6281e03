// The fragment is a page's only state, so Back, reload and a copied link all give the same view.
// Every control writes it, and the page's own `show` reads it.
"use strict";

const form = document.forms.filters;
const state = () => new URLSearchParams(location.hash.slice(1));
const isOn = (value) => !["", "0", "false"].includes(value ?? "");

function address(changes, from = state()) {
  for (const [name, value] of Object.entries(changes)) value ? from.set(name, value) : from.delete(name);
  return `#${from}`.replaceAll("%2F", "/");
}

// `mark` becomes history.state, which is null only in an entry that the browser has just made.
function visit(fragment, { replace = false, mark = (replace && history.state) || "seen" } = {}) {
  const isHere = fragment === (location.hash || "#");
  history[replace || isHere ? "replaceState" : "pushState"](mark, "", fragment);
  return show();
}

const go = (changes, options) => visit(address(changes), options);

const unknownKeys = (known) =>
  [...state().keys()].filter((key) => !known.includes(key)).map((key) => `This page doesn't know “${key}”.`);

// What the address asks for and the page can't give.
function showFaults(faults) {
  const notice = document.getElementById("notice");
  if (notice.textContent === faults.join(" ")) return;
  notice.textContent = faults.join(" ");
  notice.hidden = !faults.length;
}

function showFilters(values) {
  for (const control of form.querySelectorAll("[name]")) {
    const property = control.type === "checkbox" ? "checked" : "value";
    if (control[property] !== values[control.name]) control[property] = values[control.name];
  }
}

// `place` is the key that any new filter makes stale. `others` are the filters that have no control.
function startFilters({ place, others = [], bringBack = () => {} }) {
  const search = form.elements.q;
  let searched = null; // the address that typing last led to: a whole search is one step in the history
  form.hidden = false;
  form.onsubmit = (event) => event.preventDefault();
  form.oninput = ({ target }) => {
    const value = target.type === "checkbox" && !target.checked ? "" : target.value;
    go({ [target.name]: value, [place]: "" }, { replace: target === search && searched === location.hash });
    searched = target === search ? location.hash : null;
  };
  search.onblur = () => (searched = null);
  form.onreset = (event) => {
    event.preventDefault();
    const names = [...form.querySelectorAll("[name]")].map((control) => control.name);
    go(Object.fromEntries([...names, ...others, place].map((name) => [name, ""])));
  };
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === search || event.ctrlKey || event.metaKey) return;
    if (document.querySelector("dialog[open]")) return;
    event.preventDefault();
    bringBack();
    search.focus();
  });
}
