// Filters, the keyboard, and the address. The fragment is the only state: every control writes it, and `show` reads it.

const table = document.getElementById("matrix");
const form = document.getElementById("filters");
const frame = document.getElementById("frame");
const dialog = document.getElementById("details");
const headings = [...document.querySelectorAll("#matrix th[data-label]")];
const labels = headings.map((heading) => heading.dataset.label);
const rows = [...document.querySelectorAll("#matrix tr[data-id]")].map((tr, index) => ({
  tr,
  index,
  id: tr.dataset.id,
  words: `${tr.dataset.id} ${tr.dataset.gate} ${tr.cells[0].title} ${tr.cells[0].textContent}`.toLowerCase(),
  cells: [...tr.querySelectorAll("td")].map((td) => ({
    td,
    link: td.firstChild,
    key: td.classList[0],
    change: td.querySelector("em")?.textContent,
  })),
}));
let columns = labels.map((_, index) => index);
let tabStop = null;

const state = () => new URLSearchParams(location.hash.slice(1));
const setHidden = (node, hidden) => node.hidden === hidden || (node.hidden = hidden);

function address(changes, from = state()) {
  for (const [name, value] of Object.entries(changes)) value ? from.set(name, value) : from.delete(name);
  return `#${from}`.replaceAll("%2F", "/");
}

function go(changes, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", address(changes));
  show();
}

function hasOutcome(cell, outcome) {
  return outcome === "bad" ? ["fail", "error"].includes(cell.key) : [cell.key, cell.change].includes(outcome);
}

function filter() {
  const { q, area, outcome, differ, a, b } = form.elements;
  const pair = [a.value, b.value].map((label) => labels.indexOf(label));
  const comparing = !pair.includes(-1) && a.value !== b.value;
  columns = labels.map((_, index) => index).filter((index) => !comparing || pair.includes(index));
  headings.forEach((heading, index) => setHidden(heading, !columns.includes(index)));
  table.style.setProperty("--columns", columns.length);
  const words = q.value.toLowerCase().split(/\s+/);
  let differing = 0;
  for (const row of rows) {
    const cells = columns.map((index) => row.cells[index]);
    const differs = new Set(cells.map((cell) => (cell.key === "off" ? "absent" : cell.key))).size > 1;
    const shown =
      words.every((word) => row.words.includes(word)) &&
      (!area.value || row.tr.parentNode.dataset.area === area.value) &&
      (!outcome.value || cells.some((cell) => hasOutcome(cell, outcome.value))) &&
      (!differ.checked || differs);
    setHidden(row.tr, !shown);
    row.tr.classList.toggle("differs", comparing && differs);
    row.cells.forEach((cell, index) => setHidden(cell.td, !columns.includes(index)));
    differing += shown && differs;
  }
  for (const body of table.tBodies) setHidden(body, !body.querySelector("tr[data-id]:not([hidden])"));
  const visible = rows.filter((row) => !row.tr.hidden);
  const count = `${visible.length} of ${rows.length} behaviours.`;
  const advice = visible.length ? "Open a cell for its evidence." : "None matches: clear the filters.";
  const difference = `${differing} ${differing === 1 ? "differs" : "differ"} between ${a.value} and ${b.value}.`;
  document.getElementById("shown").textContent = `${count} ${comparing && visible.length ? difference : advice}`;
  if (visible.length && (!tabStop || tabStop.closest("[hidden]"))) setTabStop(visible[0].cells[columns[0]].link);
}

// The table is one stop for the Tab key. The arrow keys move within it.
function setTabStop(link) {
  if (tabStop) tabStop.tabIndex = -1;
  tabStop = link;
  link.tabIndex = 0;
}

function place(target) {
  const row = rows.find((row) => row.tr.contains(target));
  const column = row?.cells.findIndex((cell) => cell.link.contains(target));
  return column >= 0 ? { row, column } : null;
}

function moveFocus(event) {
  const here = place(event.target);
  const moves = {
    ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0],
    Home: [0, -Infinity], End: [0, Infinity], PageUp: [-10, 0], PageDown: [10, 0],
  };
  if (!here || !moves[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const shifted = (items, item, by) => items[Math.max(0, Math.min(items.length - 1, items.indexOf(item) + by))];
  const [down, right] = moves[event.key];
  const row = shifted(rows.filter((row) => !row.tr.hidden), here.row, down);
  row.cells[shifted(columns, here.column, right)].link.focus();
}

function panelTop(row, column) {
  const neighbour = (text, name, index) =>
    element("button", {
      type: "button",
      name,
      ariaLabel: `${name} version`,
      disabled: !labels[index],
      onclick: () => go({ on: labels[index] }, { replace: true }),
    }, text);
  return element(
    "div",
    { className: "top" },
    element("h2", { id: "details-title" }, `${row.id} on ${labels[column]}`),
    neighbour("←", "Previous", column - 1),
    neighbour("→", "Next", column + 1),
    element("button", { type: "button", name: "Close", onclick: closeCell }, "Close"),
  );
}

function closeCell() {
  go({ cell: "", on: "" }, { replace: true });
}

async function showCell() {
  const wanted = location.hash;
  const [id, label] = [state().get("cell"), state().get("on")];
  const row = rows.find((row) => row.id === id);
  // A link that names only the minor keeps working when a newer patch comes.
  const column = labels.includes(label) ? labels.indexOf(label) : labels.findLastIndex((l) => l.startsWith(`${label}.`));
  if (!row || column < 0) {
    if (id) document.getElementById("shown").textContent = `This report has no cell for ${id} on ${label}.`;
    if (dialog.open) {
      dialog.close();
      tabStop?.focus();
    }
    return;
  }
  const header = row.tr.cells[0];
  const content = await describeCell({
    rowIndex: row.index,
    column,
    key: row.cells[column].key,
    must: header.title,
    milestones: header.querySelector("small").textContent,
  });
  if (location.hash !== wanted) return;
  const focused = dialog.open && document.activeElement.name;
  dialog.replaceChildren(element("div", {}, panelTop(row, column), content));
  if (!row.cells[column].td.closest("[hidden]")) setTabStop(row.cells[column].link);
  if (!dialog.open) dialog.showModal();
  const buttons = [...dialog.querySelectorAll(".top button:enabled")];
  (buttons.find((button) => button.name === focused) ?? buttons.at(-1)).focus();
}

function show() {
  const wanted = state();
  for (const control of form.querySelectorAll("[name]")) {
    const value = wanted.get(control.name) ?? "";
    if (control.type === "checkbox") control.checked = Boolean(value);
    else if (control.value !== value) control.value = value;
    if (control.selectedIndex < 0) control.selectedIndex = 0;
  }
  filter();
  showCell();
}

function start() {
  for (const row of rows) {
    row.cells.forEach(({ link }, column) => {
      link.href = address({ cell: row.id, on: labels[column] }, new URLSearchParams());
      link.tabIndex = -1;
    });
  }
  form.hidden = false;
  frame.removeAttribute("tabindex");
  form.onsubmit = (event) => event.preventDefault();
  form.oninput = ({ target }) => {
    const value = target.type === "checkbox" && !target.checked ? "" : target.value;
    go({ [target.name]: value }, { replace: target.name === "q" && state().has("q") });
  };
  form.onreset = (event) => {
    event.preventDefault();
    go(Object.fromEntries([...state().keys()].map((name) => [name, ""])));
  };
  table.onclick = (event) => {
    const here = place(event.target);
    if (!here || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go({ cell: here.row.id, on: labels[here.column] });
  };
  table.onkeydown = moveFocus;
  table.addEventListener("focusin", (event) => setTabStop(event.target));
  dialog.oncancel = (event) => {
    event.preventDefault();
    closeCell();
  };
  dialog.onclick = (event) => {
    if (event.target === dialog && event.offsetX < 0) closeCell(); // the backdrop
  };
  document.onkeydown = (event) => {
    if (event.key !== "/" || event.target.matches("input, select") || dialog.open) return;
    event.preventDefault();
    form.elements.q.focus();
  };
  const fit = new ResizeObserver(() =>
    requestAnimationFrame(() => frame.classList.toggle("fits", table.offsetWidth <= frame.offsetWidth)),
  );
  fit.observe(frame);
  fit.observe(table);
  addEventListener("hashchange", show);
  show();
}

if (table) start();
