// The panel behind a cell.

const MOST_LOGS = 12;
const dialog = document.getElementById("details");
const logs = new Map(data.logs);
let cameFrom = null; // where the focus returns to
let inPanel = null;

async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

// Only the white space changes: parsing and printing again would round large numbers.
function indented(text) {
  if (!/^[[{]\s*["[{]/.test(text)) return text;
  try {
    JSON.parse(text);
  } catch {
    return text;
  }
  let depth = 0;
  const newLine = () => "\n" + "  ".repeat(depth);
  return text.replace(/"(?:[^"\\]|\\.)*"|\{\}|\[\]|[[\]{},:]|\s+/g, (token) => {
    if (token === "{" || token === "[") return depth++, token + newLine();
    if (token === "}" || token === "]") return depth--, newLine() + token;
    if (token === ",") return token + newLine();
    return token === ":" ? ": " : token.trim();
  });
}

function chip(key) {
  const state = data.states[key];
  return element("span", { className: `chip ${state.tone}` }, `${state.symbol} ${state.word}`);
}

function outsideLink(href, text = href) {
  return element("a", { href, rel: "noreferrer" }, text);
}

function step(entry, wentWrong) {
  const line = [
    element("span", { className: "at" }, `${(entry.at ?? 0).toFixed(1)} s · ${entry.kind}`),
    " ",
    element(entry.kind === "request" || entry.kind === "command" ? "code" : "span", {}, entry.title),
  ];
  const block = (label, text) => (text ? [label && element("h4", {}, label), element("pre", {}, indented(text))] : []);
  const blocks = [...block("Sent", entry.sent), ...block(entry.kind === "request" && "Reply", entry.detail)];
  const open = wentWrong && (entry.kind === "log" || entry.kind === "event");
  return element(
    "li",
    {},
    blocks.length
      ? element("details", { open }, element("summary", {}, line), blocks)
      : element("p", { className: "step" }, line),
    (entry.warnings ?? []).map((warning) => element("p", { className: "warning warn" }, `Warning: ${warning}`)),
  );
}

function verdict(cell, key) {
  const state = data.states[key];
  // The reason for a known failure comes from the list of known failures, and holds the bug's address.
  const [before, link, ...after] = key === "known" ? cell.sentence.split(/(https:\/\/[^\s<>()]*[\w/])/) : [cell.sentence];
  return element(
    "div",
    { className: `answer ${state.tone}` },
    element("b", {}, `${state.symbol} ${state.word}`),
    ` · ${state.meaning}`,
    cell.sentence && element("p", {}, before, link && outsideLink(link), after),
    cell.reason && element("details", {}, element("summary", {}, "As the test reported it"), element("pre", {}, cell.reason)),
  );
}

function logLinks(files) {
  const links = files.map(([href, name]) => element("a", { href, className: "log" }, name));
  if (links.length <= MOST_LOGS) return links;
  const rest = links.splice(MOST_LOGS);
  return [...links, element("details", {}, element("summary", {}, `${rest.length} more`), rest)];
}

function facts(row, about, cell, key) {
  const lines = (items) => items.map((item) => element("div", {}, item));
  const hasVerdict = !["not-run", "error", "missing"].includes(key);
  const depths = { api: "only the API server's replies", effect: "the work of a component besides the API server" };
  const entries = {
    Expected: cell.expected,
    Observed: hasVerdict && cell.observed,
    "The test sees": depths[cell.depth],
    "Stand-ins": lines(cell.standIns ?? []),
    Releases: row.tr.querySelector("small").textContent,
    "Feature gate": about.gate,
    "Other gates": about.alsoGates.join(", "),
    Needs: about.needs.join(", "),
    Tags: about.tags.join(", "),
    Unverified: about.unverified,
    Took: cell.seconds && `${cell.seconds} s`,
    Earlier: lines(cell.past.map(([date, version, key]) => [chip(key), ` ${date} on ${version}`])),
    Links: lines(about.links.map(([href, kep]) => outsideLink(href, kep ? `KEP-${kep}` : href))),
    Logs: logLinks(logs.get(cell.cluster) ?? []),
  };
  const given = Object.entries(entries).filter(([, value]) => value?.length);
  return element("dl", { className: "facts" }, given.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
}

function command(text) {
  const shown = element("pre", {}, text);
  const copy = element("button", { type: "button" }, "Copy");
  copy.onclick = async () => {
    try {
      await navigator.clipboard.writeText(text);
      copy.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(shown); // a page on plain HTTP has no clipboard
    }
  };
  return element("div", { className: "command" }, shown, copy);
}

function describeCell(row, about, column) {
  const [cell, { key }] = [about.cells[column], row.cells[column]];
  const evidence = cell.evidence ?? [];
  const wentWrong = ["fail", "error", "known"].includes(key);
  return [
    element("p", { className: "must" }, [...row.tr.querySelector(".sentence").cloneNode(true).childNodes]),
    element("div", { className: "strip", role: "group", ariaLabel: "Versions" }, labels.map((_, index) => versionButton(row, index, column))),
    verdict(cell, key),
    about.remedy && element("p", { className: "remedy" }, element("b", {}, "If this change affects you"), " ", prose(about.remedy)),
    facts(row, about, cell, key),
    about.description.split("\n\n").filter(Boolean).map((text) => element("p", { className: "muted" }, prose(text))),
    element("h3", {}, "Run this cell again"),
    command(cell.command),
    evidence.length > 0 && element("h3", {}, "Evidence"),
    cell.shortened && element("p", { className: "muted" }, "Shortened to keep this page small. results.json has it all."),
    element("ol", {}, evidence.map((entry) => step(entry, wentWrong))),
  ].flat();
}

function versionButton(row, index, column) {
  const { key, tone, symbol, word } = data.states[row.cells[index].key];
  const onclick = () => go({ on: labels[index] }, { replace: true });
  const ariaCurrent = index === column ? "true" : null;
  const properties = { type: "button", name: labels[index], className: `key ${key} ${tone}`, ariaCurrent, onclick };
  return element("button", properties, element("b", {}, labels[index]), ` ${symbol} ${word}`);
}

// Without a release, the newest of the row's worst cells.
function wantedCell(wanted, faults) {
  const [id, label] = [wanted.get("cell"), wanted.get("on")];
  if (!id) return null;
  const row = rowsById.get(id);
  const newest = (key) => row.cells.findLastIndex((cell) => !key || cell.key === key);
  const column = row && (label ? columnOf(label) : ["fail", "error", "known", ""].map(newest).find((index) => index >= 0));
  if (column >= 0) return { row, column };
  faults.push(`This report has no cell for ${id}${label ? ` on ${label}` : ""}.`);
  return null;
}

async function showCell(cell) {
  inPanel = cell;
  if (!cell) {
    if (dialog.open) dialog.close();
    cameFrom?.focus({ preventScroll: true });
    cameFrom = null;
    return;
  }
  const { row, column } = cell;
  const about = await unpack(row.details);
  if (inPanel !== cell) return;
  const focused = dialog.open && document.activeElement.name;
  const close = element("button", { type: "button", onclick: closeCell }, "Close");
  const top = element("div", { className: "top" }, element("h2", { id: "details-title" }, `${row.id} on ${labels[column]}`), close);
  dialog.replaceChildren(element("div", {}, top, describeCell(row, about, column)));
  if (!cameFrom || cameFrom.closest("#matrix")) cameFrom = row.cells[column].link;
  if (!dialog.open) dialog.showModal();
  (focused ? dialog.querySelector(".strip [aria-current]") : close).focus();
}

// The panel opens over the view that the reader has, and closing it is the same as Back.
function openCell(cell, on, link) {
  cameFrom = link;
  return go({ cell, on }, { mark: "opened here" });
}

function closeCell() {
  if (!inPanel) return;
  inPanel = null;
  history.state === "opened here" ? history.back() : go({ cell: "", on: "" }, { replace: true });
}

function startPanel() {
  dialog.oncancel = (event) => {
    event.preventDefault();
    closeCell();
  };
  dialog.onclick = (event) => {
    if (event.target === dialog && event.offsetX < 0) closeCell(); // the backdrop
  };
  dialog.onkeydown = (event) => {
    const label = labels[inPanel?.column + { ArrowLeft: -1, ArrowRight: 1 }[event.key]];
    if (label && !event.altKey && !event.metaKey && !event.shiftKey) go({ on: label }, { replace: true });
  };
}
