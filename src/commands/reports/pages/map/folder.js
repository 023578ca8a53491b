// The overview and a folder: cards, and the imports between them.
import { html, icon, sum } from "../page.js";
import { aboutCard, atlas, cardName, hueOf, lineage, neighbours, parentOf, pathOf, sizeOf } from "./atlas.js";
import { cardPanel, folderPanel, overviewPanel } from "./folder-panels.js";
import { cardLink } from "./places.js";
import { caption, frame, standing } from "./scene.js";

/** @typedef {import("./atlas.js").View} View */
/** @typedef {import("./atlas.js").Point} Point */
/** @typedef {import("./atlas.js").Link} Link */
/** @typedef {import("./arrows.js").Arrow} Arrow */
/** @typedef {import("./scene.js").Box} Box */
/** @typedef {import("./scene.js").Scene} Scene */
/**
 * @typedef {object} Plan A scene in the making.
 * @property {View} view
 * @property {string} base The folder that holds all of its cards.
 * @property {Scene} scene
 * @property {number} width
 * @property {number} padding
 * @property {Map<number, Box>} sources Where the arrows of each card start.
 * @property {Map<number, Box>} targets Where they end, which differs for a neighbour.
 */

const GAP = 16;
const FRAME_PADDING = 22;
const PILL_HEIGHT = 30;
const PILL_DISTANCE = 44;
const LEAST_COLUMNS = 4;
/** More arrows would be one blot. The cards at the other ends are still marked, and listed. */
const MOST_TRACED = 30;

/** @type {(view: View, path: string, selected: string | undefined) => Scene} */
export function folderScene(view, path, selected) {
  const isOverview = view === atlas.overview;
  const padding = isOverview ? 0 : FRAME_PADDING;
  const width = Math.max(view.layout?.width ?? 0, LEAST_COLUMNS * (view.card_size.width + GAP) - GAP) + 2 * padding;
  /** @type {Scene} */
  const scene = { backdrop: [], boxes: [], arrows: [], panel: [] };
  const paths = view.cards.filter((card) => card.role !== "neighbour").map(pathOf);
  const base = lineage(paths[0] ?? "").find((it) => paths.every((other) => `${other}/`.startsWith(`${it}/`))) ?? "";
  /** @type {Plan} */
  const plan = { view, base, scene, width, padding, sources: new Map(), targets: new Map() };

  const top = neighbours(view, 0).length ? PILL_HEIGHT + PILL_DISTANCE : 0;
  addNeighbours(plan, 0, 0, top);
  const bottom = addShelves(plan, addPicture(plan, top + padding)) + padding;
  addNeighbours(plan, 1, bottom + PILL_DISTANCE, bottom);
  if (!isOverview) scene.backdrop.unshift(frame({ x: 0, y: top, width, height: bottom - top }, hueOf(path)));

  const chosen = selected === undefined ? undefined : parseInt(selected);
  if (chosen === undefined) scene.arrows.unshift(...linkArrows(plan, (_, at) => !!view.layout?.routes[at] && "plain"));
  else trace(plan, chosen);
  scene.panel = chosen !== undefined ? cardPanel(view, chosen) : isOverview ? overviewPanel() : folderPanel(view, path);
  return scene;
}

/** @type {(plan: Plan, top: number) => number} Gives its lower edge, as the next function does. */
function addPicture(plan, top) {
  const { layout, card_size: size } = plan.view;
  if (!layout) return top;
  for (const [card, [x, y]] of Object.entries(layout.centres)) {
    addCard(plan, Number(card), (plan.width - layout.width - size.width) / 2 + x, top + y - size.height / 2);
  }
  return top + layout.height;
}

/** @type {(plan: Plan, top: number) => number} */
function addShelves(plan, top) {
  const { view, scene, width, padding } = plan;
  const size = view.card_size;
  const columns = Math.floor((width - 2 * padding + GAP) / (size.width + GAP));
  const left = (width - columns * (size.width + GAP) + GAP) / 2;
  const others = view === atlas.overview ? "More subsystems" : "Also in this folder";
  let bottom = top;
  for (const [role, title] of Object.entries({
    code: view.layout ? others : "",
    aside: "Tests, examples and configs",
  })) {
    const cards = [...view.cards.keys()].filter((at) => view.cards[at].role === role && !plan.sources.has(at));
    if (!cards.length) continue;
    if (title) scene.backdrop.push(caption(title, left, bottom + 26, width - 2 * left));
    const first = bottom + (title ? 50 : 0);
    cards.forEach((card, at) => {
      const y = first + Math.floor(at / columns) * (size.height + GAP);
      addCard(plan, card, left + (at % columns) * (size.width + GAP), y);
      bottom = y + size.height;
    });
  }
  return bottom;
}

/** @type {(plan: Plan, at: number, x: number, y: number) => void} */
function addCard({ view, base, scene, sources, targets }, at, x, y) {
  const card = view.cards[at];
  const { purpose, names } = aboutCard(card);
  const path = pathOf(card);
  const place = parentOf(path).slice(base.length).replace(/^\//, "");
  const isLarge = view === atlas.overview;
  const content = [
    html("span", "title", icon("file" in card ? "file" : "folder"), html("span", "clip", cardName(card))),
    purpose ? html("span", "purpose", purpose) : html("span", "purpose names", names.join(", ")),
    html(
      "span",
      "facts",
      html("span", "size", sizeOf(card, isLarge && !place)),
      place && html("span", "clip", `in ${place}`),
    ),
  ];
  const classes = `card ${card.role} ${"file" in card ? "" : "group"} ${isLarge ? "large" : ""}`;
  const tip = `${path}\n${purpose}`.trim();
  const box = {
    x,
    y,
    ...view.card_size,
    classes,
    content,
    key: String(at),
    link: cardLink(card),
    tip,
    hue: hueOf(path),
  };
  scene.boxes.push(box);
  sources.set(at, box);
  targets.set(at, box);
}

/**
 * One row of pills, each with an arrow to the frame's edge. Those that do not fit share the last.
 * @type {(plan: Plan, end: number, y: number, edge: number) => void}
 */
function addNeighbours({ view, scene, width, sources, targets }, end, y, edge) {
  const waiting = neighbours(view, end);
  if (waiting.length) scene.backdrop.push(caption(end ? "Uses" : "Used by", 0, y + 7, 70));
  for (let x = 76; waiting.length;) {
    const card = view.cards[waiting[0][0]];
    const label = "file" in card ? pathOf(card).split("/").slice(-2).join("/") : cardName(card);
    const needed = Math.min(220, 50 + 7 * label.length);
    const isLast = x + needed + (waiting.length > 1 ? 110 : 0) > width;
    const members = waiting.splice(0, isLast ? waiting.length : 1);
    const tip = members.map(([at]) => pathOf(view.cards[at])).join("\n");
    const own = { key: `${members[0][0]} ${end}`, link: cardLink(card), hue: hueOf(pathOf(card)) };
    const name = [icon("file" in card ? "file" : "folder"), html("span", "clip", label)];
    const look = isLast ? { width: 96, content: [`${members.length} more`] } : { ...own, width: needed, content: name };
    const box = { x, y, height: PILL_HEIGHT, classes: "pill", tip, ...look };
    scene.boxes.push(box);
    members.forEach(([at]) => (end ? targets : sources).set(at, box));
    const border = { x, y: edge, width: box.width, height: 0 };
    const [from, to] = end ? [border, box] : [box, border];
    scene.arrows.push({ from, to, course: "down", tone: "plain", weight: sum(members.map(([, weight]) => weight)) });
    x += box.width + 10;
  }
}

/** @type {(plan: Plan, toneOf: (link: Link, at: number) => Arrow["tone"] | false) => Arrow[]} */
function linkArrows({ view: { links, layout, card_size: size }, scene, sources, targets }, toneOf) {
  /** @type {Map<string, Arrow & {weight: number}>} */
  const arrows = new Map();
  links.forEach((link, at) => {
    const [tone, from, to] = [toneOf(link, at), sources.get(link[0]), targets.get(link[1])];
    if (!tone || !from || !to) return;
    const [x, y] = layout?.centres[link[0]] ?? [0, 0];
    const route = layout?.routes[at]?.map((it) => [it[0] - x + from.x + size.width / 2, it[1] - y + from.y]);
    const edges = from.y < to.y ? [0, size.height] : [size.height, 0];
    const gaps = route ?? detour(from, to, scene.boxes, arrows.size);
    const via = gaps.flatMap(([gap, top]) => edges.map((it) => /** @type {Point} */ ([gap, top + it])));
    const hue = tone === "plain" && to.classes.includes("large") ? to.hue : undefined;
    // Neighbours that share a pill share its arrow.
    const key = [from.x, from.y, to.x, to.y].join();
    arrows.set(key, { from, to, via, tone, weight: link[2] + (arrows.get(key)?.weight ?? 0), course: "down", hue });
  });
  return [...arrows.values()];
}

/**
 * For a link that has no route: a gap in each row of cards on the way, as its place and the row's top.
 * @type {(from: Box, to: Box, boxes: Box[], serial: number) => number[][]}
 */
function detour(from, to, boxes, serial) {
  /** @type {Map<number, Box[]>} */
  const rows = new Map();
  for (const box of boxes.filter(({ y }) => (y - from.y) * (to.y - y) > 0))
    rows.set(box.y, [...(rows.get(box.y) ?? []), box]);
  const tops = [...rows.keys()].sort((a, b) => Math.abs(a - from.y) - Math.abs(b - from.y));
  // Arrows that take the same gap run side by side.
  const lane = ((serial % 5) - 2) * 2.5;
  const goal = to.x + to.width / 2;
  let x = from.x + from.width / 2;
  return tops.map((top, at) => {
    const row = rows.get(top) ?? [];
    const wish = x + (goal - x) / (tops.length - at + 1);
    const sides = row.flatMap((box) => [box.x - GAP / 2 + lane, box.x + box.width + GAP / 2 + lane]);
    const free = [wish, ...sides].filter((it) => row.every((box) => it < box.x - 2 || it > box.x + box.width + 2));
    x = free.reduce((best, it) => (Math.abs(it - wish) < Math.abs(best - wish) ? it : best));
    return [x, top];
  });
}

/** @type {(plan: Plan, chosen: number) => void} */
function trace(plan, chosen) {
  const { view, scene, sources, targets } = plan;
  const own = view.links.filter(([from, to]) => from === chosen || to === chosen);
  /** @param {Link} link */
  const length = ([from, to]) => Math.abs((sources.get(from)?.y ?? 0) - (targets.get(to)?.y ?? 0));
  const drawn = new Set(own.toSorted((a, b) => b[2] - a[2] || length(a) - length(b)).slice(0, MOST_TRACED));
  scene.arrows = [
    ...linkArrows(plan, (link) => drawn.has(link) && (link[0] === chosen ? "dependency" : "dependent")),
    ...linkArrows(plan, (link, at) => !drawn.has(link) && !!view.layout?.routes[at] && "faint"),
  ];
  const [starts, ends] = [new Set(own.map(([it]) => sources.get(it))), new Set(own.map(([, it]) => targets.get(it)))];
  for (const box of scene.boxes) {
    const isSelected = box === sources.get(chosen) || box === targets.get(chosen);
    box.classes += ` ${standing(isSelected, starts.has(box), ends.has(box))}`;
  }
}
