// Finds folders, files and symbols by name.
import { figure, html } from "../page.js";
import { atlas, importers, lastPart, parentOf, unpackSymbols } from "./atlas.js";
import { fileLink, folderLink } from "./places.js";

/** @typedef {{kind: string, path: string, symbol?: string, key?: string, name: string, whole: string, uses: number, isMinor?: boolean}} Entry */

const MOST_RESULTS = 100;
/** @type {Entry[]} */
const entries = [];
/** @type {Promise<void> | undefined} */
let gathered;

/** Pack by pack, so that typing stays smooth meanwhile. */
async function gather() {
  /** @type {(kind: string, path: string, uses: number) => number} */
  const addPlace = (kind, path, uses) =>
    entries.push({ kind, path, name: lastPart(path).toLowerCase(), whole: path.toLowerCase(), uses });
  atlas.folders.forEach((view) => view.folder && addPlace("folder", view.folder, view.files));
  atlas.files.forEach((file, id) => addPlace("file", file.path, importers[id].length));
  for (let first = 0; first < atlas.files.length; first += atlas.files_a_pack) {
    for (const [id, symbols] of await unpackSymbols(first)) {
      for (const { kind, fullName, key, users, start, end } of symbols) {
        const whole = fullName.toLowerCase();
        const name = whole.slice(whole.lastIndexOf(".") + 1);
        const { path, kind: fileKind } = atlas.files[id];
        // Tests, generated stubs and bodiless signatures go after the code that does the work.
        const isMinor = fileKind !== "source" || (kind === "method" && start === end);
        entries.push({ kind, path, symbol: fullName, key, name, whole, uses: users.length, isMinor });
      }
    }
  }
}

/**
 * Whole names first, then beginnings, then parts. Within each, what is used most.
 * Any word but the last may also be a part of the path.
 * @param {string} query
 */
function matches(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const last = words.at(-1);
  if (!last) return [];
  /** @param {Entry} entry */
  const rank = ({ name, whole }) => {
    if (name === last || whole === last || name.startsWith(`${last}.`)) return 0;
    return name.startsWith(last) ? 1 : name.includes(last) ? 2 : 3;
  };
  const found = entries.filter(
    ({ whole, path }) =>
      whole.includes(last) && words.every((word) => whole.includes(word) || path.toLowerCase().includes(word)),
  );
  const ranked = found.map((entry) => ({ entry, rank: rank(entry) }));
  ranked.sort(
    (a, b) => a.rank - b.rank || Number(!!a.entry.isMinor) - Number(!!b.entry.isMinor) || b.entry.uses - a.entry.uses,
  );
  return ranked.map(({ entry }) => entry);
}

/** @type {(entry: Entry, at: number) => HTMLAnchorElement} */
function resultOf({ kind, path, symbol, key }, at) {
  const href = kind === "folder" ? folderLink(path) : fileLink(path, key);
  return html(
    "a",
    { class: "item", id: `result-${at}`, role: "option", tabindex: -1, href },
    html("span", "clip", symbol ?? lastPart(path)),
    html("span", "detail clip", symbol ? path : parentOf(path)),
    html("span", "value", kind),
  );
}

export function searchBox() {
  const label = "Search folders, files and symbols";
  const input = html("input", {
    role: "combobox",
    placeholder: label,
    "aria-label": label,
    "aria-controls": "results",
    spellcheck: "false",
  });
  const list = html("div", { id: "results", role: "listbox" });
  /** @type {HTMLAnchorElement[]} */
  let results = [];
  let active = 0;
  /** @param {number} at */
  const activate = (at) => {
    active = (at + results.length) % results.length;
    results.forEach((result, other) => result.setAttribute("aria-selected", String(other === active)));
    input.setAttribute("aria-activedescendant", results[active]?.id ?? "");
    results[active]?.scrollIntoView({ block: "nearest" });
  };
  const update = () => {
    const found = matches(input.value);
    results = found.slice(0, MOST_RESULTS).map(resultOf);
    const left = found.length - results.length;
    const isOpen = input.value.trim() !== "";
    list.replaceChildren(
      ...(isOpen && !results.length ? [html("p", "item muted", "Nothing has that name.")] : results),
      ...(left > 0 ? [html("p", "item muted", `${figure(left)} more; add a word of the path before the name.`)] : []),
    );
    input.setAttribute("aria-expanded", String(isOpen));
    activate(0);
  };
  input.addEventListener("focus", () => (gathered ??= gather().then(update)));
  input.addEventListener("input", update);
  input.addEventListener("blur", () => {
    input.value = "";
    update();
  });
  input.addEventListener("keydown", (event) => {
    event.stopPropagation();
    if (event.key === "ArrowDown" || event.key === "ArrowUp") activate(active + (event.key === "ArrowUp" ? -1 : 1));
    else if (event.key === "Enter") gathered?.then(() => results[active]?.click());
    else if (event.key === "Escape") input.blur();
    else return;
    event.preventDefault();
  });
  // The field must keep the focus until the click has landed.
  list.addEventListener("pointerdown", (event) => event.preventDefault());
  list.addEventListener("click", () => setTimeout(() => input.blur()));
  update();
  return { input, element: html("div", "search", input, html("kbd", {}, "/"), list) };
}
