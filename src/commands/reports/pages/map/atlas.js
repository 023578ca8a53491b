// The data that src/commands/reports/map wrote, and the names of its parts.
import { blockText, counted } from "../page.js";

/** @typedef {[x: number, y: number]} Point */
/** @typedef {{width: number, height: number}} Size */
/**
 * @typedef {object} Group
 * @property {string} folder
 * @property {boolean} is_partial Set for a subsystem that leaves some of its folder to others.
 * @property {number} files
 * @property {number} asides
 * @property {number} lines
 * @property {number} routes
 * @property {number} tables
 * @property {string} purpose
 * @property {string[]} names
 */
/** @typedef {{role: "code" | "aside" | "neighbour"} & ({file: number} | {group: Group})} Card */
/** @typedef {"import" | "request"} Tie */
/** @typedef {[from: number, to: number, weight: number, tie: Tie]} Link */
/** @typedef {{card: number, tie: Tie, weight: number}} Total */
/** @typedef {Size & {centres: Record<number, Point>, routes: Record<number, Point[]>}} Layout */
/** @typedef {{side: string | null, cards: number[], layout: Layout | null}} Zone */
/** @typedef {Group & {cards: Card[], links: Link[], card_size: Size, zones: Zone[]}} View */
/** @typedef {[name: string, line: number]} Landmark */
/** @typedef {{title: string, path: string, is_folder: boolean, reason: string}} Start */
/**
 * @typedef {object} SourceFile
 * @property {string} path
 * @property {string} kind
 * @property {string} language
 * @property {number} lines
 * @property {string} purpose
 * @property {string[]} names
 * @property {number[]} imports
 * @property {number[]} [requests]
 * @property {Landmark[]} [routes]
 * @property {Landmark[]} [tables]
 * @property {string} [fault]
 */
/** @typedef {[string, string, number, number, number | null, string, string, number[], number[], number[], Spot[], Spot[], Spot[][]?]} Row */
/** @typedef {[file: number, row: number]} Spot */
/** @typedef {ReturnType<typeof symbolsFrom>[number]} FileSymbol */

/**
 * @typedef {object} Atlas
 * @property {SourceFile[]} files
 * @property {View} overview
 * @property {View[]} folders
 * @property {View[]} partial_subsystems
 * @property {Start[]} starts
 * @property {number} files_a_pack
 * @property {number} most_related
 */

/** @type {Atlas} */
export const atlas = JSON.parse(blockText("atlas"));

export const fileIds = new Map(atlas.files.map((file, id) => [file.path, id]));
const views = new Map(atlas.folders.map((view) => [view.folder, view]));
const HUES = [262, 185, 45, 330, 145, 230, 20, 295, 95, 205];
/** The folder of each, with its hue. */
export const subsystems = new Map(
  atlas.overview.cards.flatMap((card, at) => ("group" in card ? [[card.group.folder, HUES[at % HUES.length]]] : [])),
);

/** @type {number[][]} */
export const importers = atlas.files.map(() => []);
atlas.files.forEach((file, id) => file.imports.forEach((target) => importers[target].push(id)));
/** @type {number[][]} */
export const requesters = atlas.files.map(() => []);
atlas.files.forEach((file, id) => file.requests?.forEach((target) => requesters[target].push(id)));

/** @type {string[] | undefined} */
let packs;

/**
 * The symbols of the file with this id, and of each of the others that are packed with it.
 * @param {number} id
 */
export async function unpackSymbols(id) {
  const pack = Math.floor(id / atlas.files_a_pack);
  const text = atob((packs ??= blockText("symbols").split("\n"))[pack]);
  const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  /** @type {Row[][]} */
  const files = await new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream("deflate"))).json();
  return new Map(files.map((rows, at) => [pack * atlas.files_a_pack + at, symbolsFrom(rows)]));
}

/**
 * Each symbol with its file's path, in the same order.
 * @param {Spot[]} spots
 */
export async function symbolsAt(spots) {
  /** @type {Map<number, FileSymbol[]>} */
  const files = new Map();
  for (const [id] of spots)
    if (!files.has(id)) for (const [other, all] of await unpackSymbols(id)) files.set(other, all);
  return spots.flatMap(
    ([id, row]) =>
      files
        .get(id)
        ?.slice(row, row + 1)
        .map((symbol) => ({ path: atlas.files[id].path, symbol })) ?? [],
  );
}

/** A link names a symbol by its `key`. Among namesakes in a file, the first with a body has the plain name. */
const SHAPES = ["interface", "type", "namespace"];

/** @param {Row[]} rows */
function symbolsFrom(rows) {
  /** @type {string[]} */
  const fullNames = [];
  const symbols = rows.map(
    ([name, kind, start, end, owner, signature, doc, calls, uses, users, callers, callees, requests], row) => {
      const fullName = (fullNames[row] = owner === null ? name : `${fullNames[owner]}.${name}`);
      return {
        row,
        name,
        fullName,
        key: fullName,
        kind,
        start,
        end,
        owner,
        signature,
        doc,
        calls,
        uses,
        users,
        callers,
        callees,
        requesters: requests?.[0] ?? [],
        requested: requests?.[1] ?? [],
      };
    },
  );
  const taken = new Set();
  for (const symbol of symbols
    .slice()
    .sort((a, b) => Number(SHAPES.includes(a.kind)) - Number(SHAPES.includes(b.kind)))) {
    if (taken.has(symbol.fullName)) symbol.key += `:${symbol.start}`;
    taken.add(symbol.fullName);
  }
  return symbols;
}

/** @param {string} path */
export const lastPart = (path) => path.slice(path.lastIndexOf("/") + 1);

/** @param {string} path */
export const parentOf = (path) => path.slice(0, Math.max(0, path.lastIndexOf("/")));

/** @type {(path: string) => string[]} The path, then each folder around it, and last the root. */
export const lineage = (path) => (path ? [path, ...lineage(parentOf(path))] : [""]);

/** @param {Card} card */
export const pathOf = (card) => ("file" in card ? atlas.files[card.file].path : card.group.folder);

/** @param {string} path */
export const subsystemOf = (path) => lineage(path).find((folder) => subsystems.has(folder));

/** @param {string} path */
export const hueOf = (path) => lineage(path).reduce((hue, it) => hue || (subsystems.get(it) ?? 0), 0) || HUES[0];

/**
 * A folder that is all there is in its parent shares that parent's view.
 * @param {string} folder
 */
export function viewOf(folder) {
  const exists = views.has(folder) || atlas.files.some((file) => file.path.startsWith(`${folder}/`));
  return exists ? views.get(lineage(folder).find((it) => views.has(it)) ?? "") : undefined;
}

/** @param {Card} card */
export const aboutCard = (card) => ("file" in card ? atlas.files[card.file] : card.group);

/** @param {Card} card */
export const cardName = (card) => lastPart(pathOf(card)) || "(top level)";

/** @type {(card: Card, isInFull: boolean) => string} */
export function sizeOf(card, isInFull) {
  const lines = counted(aboutCard(card).lines, "line");
  return "file" in card ? lines : counted(card.group.files, "file") + (isInFull ? ` · ${lines}` : "");
}

/** @type {(counts: {routes: number, tables: number}) => string[]} */
export const landmarkCounts = ({ routes, tables }) =>
  [routes ? counted(routes, "route") : "", tables ? counted(tables, "table") : ""].filter(Boolean);

/**
 * The links of a view's source with what lies outside, added up for each neighbour and tie, the heaviest first.
 * @type {(view: View, end: number) => Total[]} `end` is 0 for importers, 1 for imports.
 */
export function neighbours(view, end) {
  /** @type {Map<string, Total>} */
  const totals = new Map();
  for (const [from, to, weight, tie] of view.links) {
    const [card, inner] = end ? [to, from] : [from, to];
    if (view.cards[card].role !== "neighbour" || view.cards[inner].role !== "code") continue;
    totals.set(`${card} ${tie}`, { card, tie, weight: weight + (totals.get(`${card} ${tie}`)?.weight ?? 0) });
  }
  return [...totals.values()].sort((a, b) => b.weight - a.weight);
}

/** @type {(view: View, link: number) => boolean} */
export const isDrawn = (view, link) => view.zones.some((zone) => zone.layout?.routes[link]);
