// Search, with its state in the fragment. A fragment that is a section's key only scrolls there.
"use strict";

const form = document.querySelector("form");
const changes = [...document.querySelectorAll(".changes li")];

function filter() {
  const words = form.q.value.toLowerCase().split(/\s+/);
  for (const change of changes) {
    const text = change.textContent.toLowerCase();
    change.hidden = !words.every((word) => text.includes(word)) || (form.breaking?.checked && !change.matches(".breaking"));
  }
  for (const section of document.querySelectorAll("section:has(.changes)")) section.hidden = !section.querySelector("li:not([hidden])");
  const shown = changes.filter((change) => !change.hidden).length;
  form.querySelector("[role=status]").textContent = `${shown} of ${changes.length}`;
}

function show() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  form.q.value = wanted.get("q") ?? "";
  if (form.breaking) form.breaking.checked = wanted.has("breaking");
  filter();
  document.getElementById(location.hash.slice(1))?.scrollIntoView();
}

if (form) {
  form.hidden = false;
  form.onsubmit = (event) => event.preventDefault();
  form.oninput = () => {
    history.replaceState(null, "", `#${new URLSearchParams(new FormData(form))}`);
    filter();
  };
  addEventListener("hashchange", show);
  show();
}
