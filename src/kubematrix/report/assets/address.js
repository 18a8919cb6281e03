// The fragment is the page's only state: every control writes it, and `show` in page.js reads it.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const headings = [...document.querySelectorAll("#matrix th[data-label]")];
const labels = headings.map((heading) => heading.dataset.label);

const state = () => new URLSearchParams(location.hash.slice(1));

function address(changes, from = state()) {
  for (const [name, value] of Object.entries(changes)) value ? from.set(name, value) : from.delete(name);
  return `#${from}`.replaceAll("%2F", "/");
}

function visit(fragment, { replace = false, mark = replace ? history.state : null } = {}) {
  const isHere = fragment === (location.hash || "#");
  history[replace || isHere ? "replaceState" : "pushState"](mark, "", fragment);
  return show();
}

const go = (changes, options) => visit(address(changes), options);

// A link that names only the minor keeps working when a newer patch comes. -1 if there is no such column.
function columnOf(name) {
  const wanted = (name ?? "").replace(/^v/, "");
  if (labels.includes(wanted)) return labels.indexOf(wanted);
  if (!/^\d+\.\d/.test(wanted)) return -1;
  return labels.findLastIndex((label) => label.startsWith(wanted) && !/\d/.test(label[wanted.length]));
}

// Text from a cluster or a user only ever becomes a text node.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

const setHidden = (node, hidden) => node.hidden === hidden || (node.hidden = hidden);
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
