// The table: its filters, its pages and its keys. Only one page of rows is in the document, so that the time of a
// filter or of opening a cell doesn't grow with the report.

const PAGE_ROWS = 50;
const table = document.getElementById("matrix");
const sets = new Map(data.sets);
const rowsById = new Map(data.rows);
const rows = [...document.querySelectorAll("#matrix tr[data-id]")].map((tr) => {
  const row = rowsById.get(tr.dataset.id);
  const cells = [...tr.cells].slice(1).map((td) => ({
    td,
    link: td.firstChild,
    key: td.classList[0],
    change: td.querySelector("em")?.textContent,
  }));
  const effects = data.effectTables[row.effects].map((line) => [...line].map((digit) => data.effects[digit]));
  return Object.assign(row, {
    id: tr.dataset.id,
    tr,
    cells,
    effects,
    group: tr.parentNode.rows[0].textContent,
    changes: effects.some((line) => line.some((effect) => effect.changed)),
    canBreak: Boolean(tr.querySelector(".chip")),
  });
});
let columns = [];
let listed = [];
let tabStop = null;
let drawn = null;

// What the address asks of the table. What this report can't give is left out, and named in `faults`.
function readFilters(wanted, faults) {
  const chosen = (name, noun, exists) => {
    const value = wanted.get(name) ?? "";
    if (!value || exists(value)) return value;
    faults.push(`This report has no ${noun} ${value}.`);
    return "";
  };
  const option = (name) => chosen(name, name, (value) => [...form.elements[name].options].some((o) => o.value === value));
  const release = (name) => labels[columnOf(chosen(name, "release", (value) => columnOf(value) >= 0))] ?? "";
  return {
    q: wanted.get("q") ?? "",
    kind: chosen("kind", "rows of the kind", (kind) => rows.some((row) => row.kind === kind)),
    among: chosen("among", "subject or cause", (name) => sets.has(name)),
    area: option("area"),
    outcome: option("outcome"),
    a: release("a"),
    b: release("b"),
    differ: isOn(wanted.get("differ")),
    breaking: isOn(wanted.get("breaking")),
    page: wanted.get("page") ?? "",
  };
}

function matching({ q, kind, among, area, outcome }) {
  const words = q.toLowerCase().split(/\s+/).map((word) => word.replace(/^(--|#)/, ""));
  const outcomes = outcome === "bad" ? ["fail", "error"] : [outcome];
  const hasOutcome = (cell) => outcomes.includes(cell.key) || cell.change === outcome;
  return rows.filter(
    (row) =>
      (!kind || row.kind === kind) &&
      (!area || row.area === area) &&
      (!among || sets.get(among).includes(row.id)) &&
      (!outcome || columns.some((index) => hasOutcome(row.cells[index]))) &&
      words.every((word) => row.words.includes(word)),
  );
}

// In the words of kubematrix diff.
function comparison(effects) {
  const count = (test) => effects.filter(test).length;
  const [changes, gates, unseen] = [(e) => e.changed, (e) => e.key === "gates", (e) => e.key === "unseen"].map(count);
  const breaking = `, of which ${count((effect) => effect.breaking) || "none"} can break users`;
  const retired = gates ? `, and ${gates} only those who set a retired gate` : "";
  const summary = changes ? `${counted(changes, "change")}${breaking}${retired}.` : "No change.";
  return unseen ? `${summary} ${unseen} could not be compared.` : summary;
}

// Paper has no controls to tell this.
function narrowing({ q, kind, among, area, outcome, differ, breaking }) {
  const terms = [
    q.trim() && `“${q.trim()}”`,
    kind && document.querySelector(`[data-kind="${kind}"] b`).firstChild.data.trim().toLowerCase(),
    among && `“${among}”`,
    area && `the area ${area}`,
    outcome === "bad" ? "fail or error" : outcome,
    differ && "what changes",
    breaking && "what can break users",
  ].filter(Boolean);
  return terms.length ? ` (only ${terms.join(", ")})` : "";
}

function showTable(filters) {
  showFilters(filters);
  if (drawn === (drawn = JSON.stringify(filters))) return;
  for (const card of document.querySelectorAll("[data-kind]")) {
    card.ariaCurrent = card.dataset.kind === filters.kind ? "true" : null;
    card.href = address({ kind: card.ariaCurrent ? "" : card.dataset.kind, page: "", cell: "", on: "" });
  }
  const [a, b] = [filters.a, filters.b].map((label) => labels.indexOf(label));
  const comparing = a >= 0 && b >= 0 && a !== b;
  columns = comparing ? [a, b] : labels.map((_, index) => index);
  const effectOf = (row) => row.effects[a][b];
  const candidates = matching(filters);
  const found = candidates.filter(
    (row) =>
      (!filters.differ || (comparing ? effectOf(row).changed : row.changes)) &&
      (!filters.breaking || (comparing ? effectOf(row).breaking : row.canBreak)),
  );
  if (comparing) found.sort((one, other) => data.effects.indexOf(effectOf(one)) - data.effects.indexOf(effectOf(other)));
  const pages = Math.max(Math.ceil(found.length / PAGE_ROWS), 1);
  const page = filters.page === "all" ? 0 : Math.min(Math.max(parseInt(filters.page) || 1, 1), pages);
  listed = page ? found.slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS) : found;
  table.classList.toggle("comparing", comparing);
  const breaks = (row) => comparing && effectOf(row).breaking;
  drawRows((row) => (comparing ? `${breaks(row) ? "Can break · " : ""}${effectOf(row).title}` : row.group), breaks);
  drawPages(page, pages);
  const part = listed.length < found.length ? `, page ${page} of ${pages}` : "";
  const advice = a >= 0 || b >= 0 ? "Choose two different versions to compare." : "Open a cell for its evidence.";
  document.getElementById("shown").replaceChildren(
    comparing ? element("b", {}, `${filters.a} to ${filters.b}: ${comparison(candidates.map(effectOf))} `) : "",
    `${found.length} of ${counted(rows.length, "behaviour")}${narrowing(filters)}${part}. `,
    found.length ? (comparing ? "" : element("span", { className: "screen-only" }, advice)) : "None matches: clear the filters.",
  );
}

function drawRows(titleOf, needsRemedy) {
  const head = table.tHead.rows[0];
  head.replaceChildren(head.cells[0], ...columns.map((index) => headings[index]));
  table.style.setProperty("--columns", columns.length);
  const bodies = new Map();
  for (const row of listed) {
    const title = titleOf(row);
    if (!bodies.has(title)) {
      const heading = element("th", { scope: "rowgroup", colSpan: columns.length + 1 }, title);
      bodies.set(title, element("tbody", {}, element("tr", { className: "group" }, heading)));
    }
    if (row.columns !== String(columns)) fitRow(row);
    row.tr.classList.toggle("breaks", needsRemedy(row));
    bodies.get(title).append(row.tr);
  }
  for (const body of [...table.tBodies]) body.remove();
  table.append(...bodies.values());
  fitTables();
  if (listed.length && !tabStop?.isConnected) setTabStop(listed[0].cells[columns[0]].link);
}

function fitRow(row) {
  if (!row.columns) {
    const linkTo = (link, on) =>
      Object.assign(link, { href: address({ cell: row.id, on }, new URLSearchParams()), tabIndex: -1 });
    linkTo(row.tr.querySelector(".name"), "");
    row.cells.forEach(({ link, key }, column) => (linkTo(link, labels[column]).title = `${labels[column]}: ${data.states[key].word}`));
  }
  row.columns = String(columns);
  row.tr.replaceChildren(row.tr.cells[0], ...columns.map((index) => row.cells[index].td));
}

function drawPages(page, pages) {
  const link = (text, to, isHere) =>
    element("a", { href: address({ page: to === 1 ? "" : to, cell: "", on: "" }), ariaCurrent: isHere ? "page" : null }, text);
  const numbers = Array.from({ length: pages }, (_, index) => link(String(index + 1), index + 1, index + 1 === page));
  const nav = document.getElementById("pages");
  nav.replaceChildren(page && page < pages ? link("Next page", page + 1) : "", ...numbers, link("All", "all", !page));
  setHidden(nav, pages === 1);
}

// No table scrolls sideways, where a failure would be out of sight. Where columns are narrow, cells show symbols only.
function fitTables() {
  for (const grid of document.querySelectorAll(".grid")) {
    const room = (innerWidth <= 720 ? innerWidth : innerWidth * 0.6) / grid.style.getPropertyValue("--columns");
    grid.classList.toggle("tight", room < 78);
    grid.classList.toggle("tightest", room < 31);
  }
}

// The table is one stop for the Tab key. The arrow keys move within it.
function setTabStop(link) {
  if (tabStop) tabStop.tabIndex = -1;
  tabStop = link;
  link.tabIndex = 0;
}

function moveFocus(event) {
  const row = listed.find((row) => row.tr.contains(event.target));
  const moves = {
    ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0],
    Home: [0, -Infinity], End: [0, Infinity], PageUp: [-10, 0], PageDown: [10, 0],
  };
  if (!row || !moves[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const shifted = (items, item, by) => items[Math.max(0, Math.min(items.length - 1, items.indexOf(item) + by))];
  const [down, right] = moves[event.key];
  const column = row.cells.findIndex((cell) => cell.link === event.target);
  shifted(listed, row, down).cells[shifted(columns, column, right)].link.focus();
}

// Paper has no next page.
function showAllRows() {
  showTable({ ...readFilters(state(), []), page: "all" });
}

function startTable() {
  const bringBack = () => table.closest(".current") || visit("#");
  startFilters({ place: "page", others: ["kind", "among"], bringBack });
  table.onkeydown = moveFocus;
  table.addEventListener("focusin", ({ target }) => target.matches("td a") && setTabStop(target));
  addEventListener("beforeprint", showAllRows);
  addEventListener("afterprint", () => showTable(readFilters(state(), [])));
}
