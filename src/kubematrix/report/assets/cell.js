// The panel behind a cell. Text from a cluster or a user only ever becomes a text node.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

async function unpack(rowIndex) {
  const bytes = Uint8Array.from(atob(data.rows[rowIndex]), (character) => character.charCodeAt(0));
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

function outsideLink(href) {
  return element("a", { href, rel: "noreferrer" }, href);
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
  const parts = key === "known" ? (cell.reason ?? "").split(/(https:\/\/[^\s<>()]*[\w/])/) : [cell.reason];
  return element(
    "div",
    { className: `answer ${state.tone}` },
    element("b", {}, `${state.symbol} ${state.word}`),
    ` · ${state.meaning}`,
    cell.reason && element("p", {}, parts.map((part, index) => (index % 2 ? outsideLink(part) : part))),
  );
}

function facts(row, cell, milestones) {
  const lines = (items) => items.map((item) => element("div", {}, item));
  const entries = {
    Expected: cell.expected,
    Observed: cell.expected && (cell.observed ?? "neither side"),
    Seen: { api: "only the API server's replies", effect: "the work of a component besides the API server" }[cell.depth],
    "Stand-ins": lines(cell.standIns ?? []),
    Timeline: milestones,
    "Feature gate": row.gate,
    Needs: row.needs.join(", "),
    Took: cell.seconds && `${cell.seconds} s`,
    Earlier: lines(cell.past.map(([date, version, key]) => [chip(key), ` ${date} on ${version}`])),
    Links: lines(row.links.map(outsideLink)),
    Logs: cell.logs && [element("a", { href: `${cell.logs}/` }, cell.logs)],
  };
  const given = Object.entries(entries).filter(([, value]) => value?.length);
  return element("dl", {}, given.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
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

async function describeCell({ rowIndex, column, key, must, milestones }) {
  const row = await unpack(rowIndex);
  const cell = row.cells[column];
  const evidence = cell.evidence ?? [];
  const wentWrong = ["fail", "error", "known"].includes(key);
  return [
    element("p", { className: "must" }, must),
    verdict(cell, key),
    facts(row, cell, milestones),
    row.description.split("\n\n").filter(Boolean).map((text) => element("p", { className: "muted" }, text)),
    element("h3", {}, "Run this cell again"),
    command(cell.command),
    evidence.length > 0 && element("h3", {}, "Evidence"),
    cell.shortened && element("p", { className: "muted" }, "Shortened to keep this page small. results.json has it all."),
    element("ol", {}, evidence.map((entry) => step(entry, wentWrong))),
  ].flat();
}
