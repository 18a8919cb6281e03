// The report's data, and what the other scripts share.

const data = JSON.parse(document.getElementById("data").textContent);
const headings = [...document.querySelectorAll("#matrix th[data-label]")];
const labels = headings.map((heading) => heading.dataset.label);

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

const prose = (text) => text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? element("code", {}, part) : part));
const setHidden = (node, hidden) => node.hidden === hidden || (node.hidden = hidden);
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
