// One file: its symbols in source order with the calls between them, its importers on the left and its imports on the right.
import { counted, html, icon } from "../page.js";
import { atlas, hueOf, importers, lastPart, parentOf, requesters, symbolsAt } from "./atlas.js";
import { landmarkListings } from "./folder-panels.js";
import { heading, listing, remark } from "./panel.js";
import { fileLink } from "./places.js";
import { caption, frame, standing } from "./scene.js";

/** @typedef {import("./atlas.js").FileSymbol} FileSymbol */
/** @typedef {import("./scene.js").Box} Box */
/** @typedef {import("./scene.js").Scene} Scene */

const COLUMN = { width: 220, height: 44, pitch: 52, most: 12 };
const SYMBOL = { width: 350, height: 28, pitch: 33, indent: 16 };
const SHEET = { x: 276, y: 26, width: 510, padding: 16 };
const RIGHT_COLUMN = SHEET.x + SHEET.width + SHEET.x - COLUMN.width;
/** With more calls than this, only those to a nearby symbol are drawn until one is selected. */
const MOST_ARCS = 70;
const NEARBY_ROWS = 12;
/** @type {Record<string, [letter: string, hue: number]>} */
const BADGES = {
  function: ["ƒ", 262],
  method: ["m", 295],
  constructor: /** @type {[string, number]} */ (["m", 295]),
  macro: ["!", 330],
  class: ["C", 45],
  struct: ["S", 45],
  enum: ["E", 95],
  interface: ["I", 185],
  trait: ["T", 185],
  type: ["T", 205],
  namespace: ["N", 20],
  table: ["▦", 95],
};

/** @type {(id: number, symbols: FileSymbol[], selected: string | undefined) => Scene} */
export function fileScene(id, symbols, selected) {
  const file = atlas.files[id];
  const chosen = selected === undefined ? undefined : symbols[Number(selected)];
  const rows = symbols.map((symbol) => symbolBox(symbol, symbols, chosen));
  /** @type {Scene} */
  const scene = { backdrop: [], boxes: [...rows], arrows: callArrows(symbols, rows, chosen), panel: [] };

  const requested = file.requests ?? [];
  const users = [...new Set([...importers[id], ...requesters[id]])];
  const used = [...new Set([...file.imports, ...requested])];
  const longest = Math.min(COLUMN.most, Math.max(users.length, used.length, 1));
  const height = 2 * SHEET.padding + Math.max(rows.length * SYMBOL.pitch - 5, longest * COLUMN.pitch - 8);
  const title = rows.length ? "Symbols and calls" : "It declares no symbols";
  scene.backdrop.push(frame({ ...SHEET, height }, hueOf(file.path)), caption(title, SHEET.x, 0, SHEET.width));
  if (chosen) {
    addColumn(
      scene,
      "Used in",
      chosen.users,
      chosen.requesters.map(([it]) => it),
      false,
      rows[chosen.row],
    );
    addColumn(
      scene,
      "Uses",
      chosen.uses,
      chosen.requested.map(([it]) => it),
      true,
      rows[chosen.row],
    );
  } else {
    addColumn(scene, requesters[id].length ? "Imported or requested by" : "Imported by", users, requesters[id], false);
    addColumn(scene, requested.length ? "Imports and requests" : "Imports", used, requested, true);
  }
  scene.panel = chosen ? symbolPanel(file.path, chosen) : filePanel(id, symbols, scene);
  return scene;
}

/** @type {(symbol: FileSymbol, symbols: FileSymbol[], chosen: FileSymbol | undefined) => Box} */
function symbolBox(symbol, symbols, chosen) {
  const { row, name, kind, start, end, owner, signature, doc, calls } = symbol;
  const indent = owner === null ? 0 : SYMBOL.indent * (symbols[owner].owner === null ? 1 : 2);
  const [letter, hue] = BADGES[kind] ?? ["=", 145];
  const state = chosen ? standing(symbol === chosen, calls.includes(chosen.row), chosen.calls.includes(row)) : "";
  return {
    x: SHEET.x + SHEET.padding + indent,
    y: SHEET.y + SHEET.padding + row * SYMBOL.pitch,
    width: SYMBOL.width - indent,
    height: SYMBOL.height,
    classes: `symbol ${owner === null ? "outer" : ""} ${state}`,
    content: [html("span", "badge", letter), html("span", "clip", name), html("span", "value", lineRange(start, end))],
    key: String(row),
    tip: `${signature || name}\n${doc}`.trim(),
    hue,
  };
}

/** @type {(start: number, end: number) => string} */
const lineRange = (start, end) => (start === end ? `${start}` : `${start}–${end}`);

/** @type {(symbols: FileSymbol[], rows: Box[], chosen: FileSymbol | undefined) => Scene["arrows"]} */
function callArrows(symbols, rows, chosen) {
  const calls = symbols.flatMap((symbol) => symbol.calls.map((to) => [symbol.row, to]));
  /** @param {number[]} call */
  const isDrawn = ([from, to]) =>
    chosen ? from === chosen.row || to === chosen.row : calls.length <= MOST_ARCS || Math.abs(from - to) <= NEARBY_ROWS;
  return calls.filter(isDrawn).map(([from, to]) => {
    const tone = !chosen ? "plain" : from === chosen.row ? "dependency" : "dependent";
    return { from: rows[from], to: rows[to], course: "arc", tone };
  });
}

/** @param {number[]} ids */
const byImportance = (ids) => {
  /** @param {number} id */
  const isAside = (id) => Number(atlas.files[id].kind !== "source");
  return [...ids].sort((a, b) => isAside(a) - isAside(b) || importers[b].length - importers[a].length);
};

/**
 * Beside the selected symbol if there is one, and else at the top.
 * @type {(scene: Scene, title: string, ids: number[], byRequest: number[], isRight: boolean, anchor?: Box) => void}
 */
function addColumn(scene, title, ids, byRequest, isRight, anchor) {
  const x = isRight ? RIGHT_COLUMN : 0;
  const shown = byImportance(ids).slice(0, ids.length > COLUMN.most ? COLUMN.most - 1 : COLUMN.most);
  const looks = shown.map((id) => fileLook(atlas.files[id].path));
  if (shown.length < ids.length)
    looks.push({ classes: "pill", content: [`${ids.length - shown.length} more in the panel`] });
  const centred = anchor ? anchor.y + (anchor.height - looks.length * COLUMN.pitch + 8) / 2 : 0;
  const top = Math.max(SHEET.y + SHEET.padding, centred);
  scene.backdrop.push(caption(`${title} · ${ids.length}`, x, anchor ? top - 24 : 0, COLUMN.width));
  const tone = !anchor ? "plain" : isRight ? "dependency" : "dependent";
  looks.forEach((look, at) => {
    const y = top + at * COLUMN.pitch;
    const box = { ...look, x, y, width: COLUMN.width, height: COLUMN.height, classes: `${look.classes} ${tone}` };
    // Arrows stop at the sheet's edge, where they cross no call.
    const edge = { x: SHEET.x, y: anchor?.y ?? y, width: SHEET.width, height: anchor?.height ?? COLUMN.height };
    scene.boxes.push(box);
    const tie = byRequest.includes(shown[at]) ? "request" : "import";
    scene.arrows.push({ from: isRight ? edge : box, to: isRight ? box : edge, course: "right", tone, tie });
  });
  if (anchor && isRight)
    scene.backdrop.push({ ...SHEET, y: anchor.y - 2, height: anchor.height + 4, classes: "band", content: [] });
}

/** @type {(path: string) => import("./scene.js").Look} */
function fileLook(path) {
  const name = html("span", "title", icon("file"), html("span", "clip", lastPart(path)));
  const folder = html("span", "facts", html("span", "clip", parentOf(path).split("/").slice(-3).join("/")));
  return { classes: "card", content: [name, folder], link: fileLink(path), tip: path, hue: hueOf(path) };
}

/** @param {number[]} ids */
const fileItems = (ids) =>
  byImportance(ids)
    .map((id) => atlas.files[id].path)
    .map((path) => ({ name: lastPart(path), detail: parentOf(path), link: fileLink(path) }));

/** @type {(path: string, symbols: FileSymbol[]) => import("./panel.js").Item[]} */
const symbolItems = (path, symbols) =>
  symbols.map(({ fullName, key }) => ({ name: fullName, link: fileLink(path, key) }));

/** @type {(id: number, symbols: FileSymbol[], scene: Scene) => Scene["panel"]} */
function filePanel(id, symbols, scene) {
  const { path, kind, language, lines, purpose, imports, requests = [], fault } = atlas.files[id];
  const used = symbols.filter((symbol) => symbol.users.length).sort((a, b) => b.users.length - a.users.length);
  const calls = symbols.flatMap((symbol) => symbol.calls).length;
  const drawn = scene.arrows.filter((arrow) => arrow.course === "arc").length;
  const left = drawn < calls ? ` Of ${calls}, the ${drawn} shortest are drawn.` : "";
  return [
    heading(
      kind === "test" ? "Test file" : "File",
      lastPart(path),
      [parentOf(path), language, counted(lines, "line")],
      purpose,
    ),
    fault && remark(`Only partly parsed: ${fault}`),
    listing(
      "Most used, by files",
      "",
      symbolItems(path, used).map((item, at) => ({ ...item, value: used[at].users.length })),
    ),
    listing("Imported by", "dependent", fileItems(importers[id])),
    listing("Requested by", "dependent", fileItems(requesters[id])),
    listing("Imports", "dependency", fileItems(imports)),
    listing("Sends requests to", "dependency", fileItems(requests)),
    ...landmarkListings([atlas.files[id]]),
    symbols.length > 0 && remark(`An arc is a call within the file.${left} Select a symbol to trace all of its own.`),
  ];
}

/**
 * The names lie in other files' packs, so the list fills in once those are unpacked.
 * @type {(title: string, tone: string, spots: import("./atlas.js").Spot[]) => HTMLElement}
 */
function relatedListing(title, tone, spots) {
  const holder = html("div", { hidden: "" });
  symbolsAt(spots).then((related) => {
    const items = related.map(({ path, symbol }) => ({
      name: symbol.fullName,
      detail: path,
      link: fileLink(path, symbol.key),
    }));
    const isCut = spots.length >= atlas.most_related;
    holder.replaceWith(listing(isCut ? `${title}, the first ${spots.length}` : title, tone, items) || "");
  });
  return holder;
}

/** @type {(path: string, chosen: FileSymbol) => Scene["panel"]} */
function symbolPanel(path, chosen) {
  const { kind, fullName, start, end, signature, doc, uses, users, callers, callees } = chosen;
  return [
    heading(kind, fullName, [`${lastPart(path)}:${lineRange(start, end)}`], doc),
    signature && html("p", "source", signature),
    relatedListing("Called by", "dependent", callers),
    relatedListing("Requested by", "dependent", chosen.requesters),
    relatedListing("Calls", "dependency", callees),
    relatedListing("Sends requests to", "dependency", chosen.requested),
    listing("Used in", "dependent", fileItems(users)),
    listing("Uses", "dependency", fileItems(uses)),
    remark("Calls whose target is unknown are not drawn. The callers command lists them."),
  ];
}
