// Where one can be on the map, and the links that lead there.
import { lineage, parentOf, pathOf, subsystems, viewOf } from "./atlas.js";

/** @typedef {{level: "overview" | "subsystem" | "folder" | "file", path: string, symbol?: string}} Place */

export const OVERVIEW_LINK = "#";

/** @param {string} text */
const escaped = (text) => encodeURIComponent(text).replaceAll("%2F", "/");

/** @param {string} path */
export const folderLink = (path) => `#d=${escaped(path)}`;

/** @type {(path: string, symbol?: string) => string} */
export const fileLink = (path, symbol) => `#f=${escaped(path)}${symbol ? `&s=${escaped(symbol)}` : ""}`;

/** @param {import("./atlas.js").Card} card */
export function cardLink(card) {
  if ("file" in card) return fileLink(pathOf(card));
  return card.group.is_partial ? `#m=${escaped(pathOf(card))}` : folderLink(pathOf(card));
}

/**
 * `URLSearchParams` would read the plus in `+page.ts` as a space.
 * @param {string} hash
 * @returns {Place}
 */
export function placeAt(hash) {
  const [, key, value, symbol] = /^#([dfm])=(.*?)(?:&s=(.*))?$/.exec(hash) ?? [];
  if (!key) return { level: "overview", path: "" };
  const path = unescaped(value).replace(/^\.(\/|$)|\/+$/g, "");
  return {
    level: key === "d" ? "folder" : key === "m" ? "subsystem" : "file",
    path,
    symbol: symbol && unescaped(symbol),
  };
}

/** @param {string} text */
function unescaped(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/**
 * The widest view that has this place as a card, within its subsystem.
 * @param {Place} place
 */
export function linkAbove({ path }) {
  const folders = lineage(parentOf(path));
  const top = folders.findIndex((folder) => subsystems.has(folder));
  const within = folders.slice(0, top + 1);
  if (!path || subsystems.has(path)) return OVERVIEW_LINK;
  /** @param {string} folder */
  const showsIt = (folder) => viewOf(folder)?.cards.some((card) => card.role !== "neighbour" && pathOf(card) === path);
  const above = viewOf(within.findLast(showsIt) ?? folders[0])?.folder ?? "";
  if (viewOf(path) && viewOf(path)?.folder === above) return linkAbove({ level: "folder", path: above });
  return above || showsIt("") ? folderLink(above) : OVERVIEW_LINK;
}
