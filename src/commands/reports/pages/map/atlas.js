// The data that src/commands/reports/map wrote, and the names of its parts.
import { blockText, counted } from "../page.js";

/** @typedef {[x: number, y: number]} Point */
/** @typedef {{width: number, height: number}} Size */
/** @typedef {{folder: string, files: number, lines: number, purpose: string, names: string[]}} Group */
/** @typedef {{role: "code" | "aside" | "neighbour"} & ({file: number} | {group: Group})} Card */
/** @typedef {[from: number, to: number, weight: number]} Link */
/** @typedef {Size & {centres: Record<number, Point>, routes: Record<number, Point[]>}} Layout */
/** @typedef {Group & {cards: Card[], links: Link[], card_size: Size, layout: Layout | null}} View */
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
 * @property {string} [fault]
 */
/** @typedef {[string, string, number, number, number | null, string, string, number[], number[], number[], Spot[], Spot[]]} Row */
/** @typedef {[file: number, row: number]} Spot */
/** @typedef {ReturnType<typeof symbolsFrom>[number]} FileSymbol */

/** @type {{files: SourceFile[], overview: View, folders: View[], starts: Start[], files_a_pack: number, most_related: number}} */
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
    ([name, kind, start, end, owner, signature, doc, calls, uses, users, callers, callees], row) => {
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

/**
 * With their weights, the heaviest first.
 * @type {(view: View, end: number) => [card: number, weight: number][]} `end` is 0 for importers, 1 for imports.
 */
export function neighbours(view, end) {
  /** @type {Map<number, number>} */
  const weights = new Map();
  for (const link of view.links.filter((it) => view.cards[it[end]].role === "neighbour")) {
    weights.set(link[end], (weights.get(link[end]) ?? 0) + link[2]);
  }
  return [...weights].sort((a, b) => b[1] - a[1]);
}
