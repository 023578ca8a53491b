// Shows the place that the address names, and turns clicks and keys into selections and moves.
import { html, pageHeader, project } from "../page.js";
import { atlas, fileIds, lastPart, lineage, unpackSymbols, viewOf } from "./atlas.js";
import { Camera } from "./camera.js";
import { fileScene } from "./file.js";
import { folderScene } from "./folder.js";
import { OVERVIEW_LINK, fileLink, folderLink, linkAbove, placeAt } from "./places.js";
import { boundsOf, drawScene } from "./scene.js";
import { searchBox } from "./search.js";

/** @typedef {import("./atlas.js").FileSymbol} FileSymbol */
/** @typedef {import("./places.js").Place} Place */
/** @typedef {{place: Place, sceneOf: (selected?: string) => import("./scene.js").Scene, symbols?: FileSymbol[]}} Level */

const ZOOM_STEP = 1.25;
const PAN_STEP = 90;

const world = html("div", "world");
const viewport = html("div", { class: "viewport", tabindex: -1 }, world);
const panel = html("aside", { "aria-label": "Details", tabindex: -1 });
const crumbs = html("nav", { "aria-label": "Location" });
const more = html("button", "more");
const camera = new Camera(viewport, world, countBoxesBelow);
const search = searchBox();

/** @type {Level} */
let level;
/** @type {string | undefined} */
let selection;
/** @type {Map<HTMLElement, import("./scene.js").Box>} */
let drawnBoxes = new Map();

/** @type {Map<string, import("./camera.js").Position>} Where the camera stood when each level was left. */
const cameraPositions = new Map();

/** @param {string} text */
const notice = (text) => html("p", { class: "notice", role: "alert" }, text);

/** @type {(place: Place) => Promise<Level>} */
async function levelAt(place) {
  const id = place.level === "file" ? fileIds.get(place.path) : undefined;
  if (id !== undefined) {
    const symbols = (await unpackSymbols(id)).get(id) ?? [];
    return { place, sceneOf: (key) => fileScene(id, symbols, key), symbols };
  }
  const view =
    place.level === "subsystem"
      ? atlas.partial_subsystems.find((it) => it.folder === place.path)
      : place.level === "folder" && viewOf(place.path);
  if (view) return { place, sceneOf: (key) => folderScene(view, place.path, key) };
  /** @type {Level["sceneOf"]} */
  const sceneOf = (key) => {
    const scene = folderScene(atlas.overview, "", key);
    if (place.path) scene.panel.unshift(notice(`This map has no ${place.level} ${place.path}.`));
    return scene;
  };
  return { place: { level: "overview", path: "" }, sceneOf };
}

/** @param {string} key */
const isLine = (key) => /^:\d+$/.test(key);

/** @type {(symbols: FileSymbol[], key: string) => number} A key such as `:12` means the innermost symbol on that line. */
function rowOf(symbols, key) {
  if (!isLine(key)) return symbols.findIndex((symbol) => symbol.key === key);
  const line = Number(key.slice(1));
  const table = symbols.findIndex(({ kind, start }) => kind === "table" && start === line);
  return table >= 0 ? table : symbols.findLastIndex(({ start, end }) => start <= line && line <= end);
}

async function arrive() {
  const { hash } = location;
  const next = await levelAt(placeAt(hash));
  if (hash !== location.hash) return;
  if (level) cameraPositions.set(`${level.place.level} ${level.place.path}`, camera.position());
  level = next;
  const { place } = level;
  const row = rowOf(level.symbols ?? [], place.symbol ?? "");
  show(row < 0 ? undefined : String(row));
  if (row < 0 && place.symbol && !isLine(place.symbol))
    panel.firstElementChild?.prepend(notice(`This file has no symbol ${place.symbol}.`));
  const left = cameraPositions.get(`${place.level} ${place.path}`);
  if (left) camera.restore(left);
  else fit();
  document.title = `${place.path || project.name} · map`;
  const folders = lineage(place.path).reverse().slice(1);
  /** @type {(text: string, href: string) => HTMLElement} */
  const crumb = (text, href) => html("a", { class: "clip", href }, text);
  /** @param {string} path */
  const linkTo = (path) => (path === place.path && place.level === "file" ? fileLink : folderLink)(path);
  crumbs.replaceChildren(
    crumb(project.name, OVERVIEW_LINK),
    ...folders.flatMap((it) => ["/", crumb(lastPart(it), linkTo(it))]),
  );
  revealSelection();
}

function revealSelection() {
  const chosen = [...drawnBoxes.values()].find((box) => box.key && box.key === selection);
  if (chosen) camera.reveal(chosen);
}

/**
 * Selecting a symbol is a step that Back undoes. Going on to another one is not.
 * @param {string | undefined} key
 */
function select(key) {
  const isStep = selection === undefined && key !== undefined;
  show(key);
  if (!level.symbols) return;
  const link = fileLink(level.place.path, key && level.symbols[Number(key)].key);
  if (isStep) history.pushState(null, "", link);
  else history.replaceState(null, "", link);
}

/** @param {string | undefined} key */
function show(key) {
  selection = key;
  const scene = level.sceneOf(key);
  const { layers, elements } = drawScene(scene);
  drawnBoxes = elements;
  world.replaceChildren(...layers);
  panel.replaceChildren(html("div", {}, ...scene.panel));
  panel.scrollTop = 0;
  const chosen = [...elements].find(([, box]) => box.key && box.key === key);
  (chosen?.[0] ?? viewport).focus({ preventScroll: true });
}

function fit() {
  camera.fit(boundsOf(level.sceneOf()));
}

/** A scene may end just at the window's edge, and then look whole. */
function countBoxesBelow() {
  const hidden = [...drawnBoxes.values()].filter((box) => box.key && camera.isBelow(box)).length;
  more.hidden = hidden === 0;
  more.textContent = `↓ ${hidden} more below`;
}

function goUp() {
  if (selection !== undefined) select(undefined);
  else if (level.place.level !== "overview") location.hash = linkAbove(level.place);
}

/** @param {Event} event */
function boxAt({ target }) {
  const element = target instanceof Element && target.closest(".box");
  return element instanceof HTMLElement ? drawnBoxes.get(element) : undefined;
}

viewport.addEventListener("click", (event) => {
  const box = boxAt(event);
  const isFollowed = box?.link && (!box.key || box.key === selection || event.ctrlKey || event.metaKey);
  if (isFollowed) return;
  event.preventDefault();
  select(box?.key === selection ? undefined : box?.key);
});

viewport.addEventListener("focusin", (event) => {
  const box = boxAt(event);
  if (box && viewport.querySelector(".box:focus-visible")) camera.reveal(box);
});

/** @type {Record<string, () => void>} */
const KEYS = {
  "/": () => search.input.focus(),
  Escape: goUp,
  p: () => panel.focus(),
  "+": () => camera.zoom(ZOOM_STEP),
  "=": () => camera.zoom(ZOOM_STEP),
  "-": () => camera.zoom(1 / ZOOM_STEP),
  0: fit,
  ArrowLeft: () => camera.pan(PAN_STEP, 0),
  ArrowRight: () => camera.pan(-PAN_STEP, 0),
  ArrowUp: () => camera.pan(0, PAN_STEP),
  ArrowDown: () => camera.pan(0, -PAN_STEP),
  PageUp: () => camera.pan(0, viewport.clientHeight - PAN_STEP),
  PageDown: () => camera.pan(0, PAN_STEP - viewport.clientHeight),
};

addEventListener("keydown", (event) => {
  const scrollsPanel = /^(Arrow|Page)/.test(event.key) && panel.contains(document.activeElement);
  if (event.ctrlKey || event.metaKey || event.altKey || scrollsPanel || !KEYS[event.key]) return;
  event.preventDefault();
  KEYS[event.key]();
});

/** @type {(text: string, label: string, key: string) => HTMLElement} */
function control(text, label, key) {
  const button = html("button", { "aria-label": label, title: `${label} (${key})` }, text);
  button.addEventListener("click", KEYS[key]);
  return button;
}

const hints = html(
  "p",
  "hints clip",
  "Click to trace, again to open · Esc goes up · P goes to the panel · Drag to pan, wheel to zoom",
);
const controls = [control("−", "Zoom out", "-"), control("+", "Zoom in", "+"), control("Fit", "Fit", "0")];
document.body.append(
  pageHeader(crumbs, search.element),
  html("main", {}, viewport, html("footer", {}, hints, more, ...controls)),
  panel,
);
more.addEventListener("click", KEYS.PageDown);
addEventListener("hashchange", arrive);
addEventListener("resize", () => {
  cameraPositions.clear();
  fit();
  revealSelection();
});
await arrive();
