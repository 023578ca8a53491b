// The overview and a folder: cards, and the imports and requests between them.
import { counted, html, icon, sum } from "../page.js";
import {
  aboutCard,
  atlas,
  cardName,
  hueOf,
  isDrawn,
  landmarkCounts,
  lineage,
  neighbours,
  parentOf,
  pathOf,
  sizeOf,
} from "./atlas.js";
import { ASIDES, cardPanel, folderPanel, overviewPanel } from "./folder-panels.js";
import { cardLink } from "./places.js";
import { caption, frame, standing } from "./scene.js";

/** @typedef {import("./atlas.js").View} View */
/** @typedef {import("./atlas.js").Point} Point */
/** @typedef {import("./atlas.js").Link} Link */
/** @typedef {import("./atlas.js").Zone} Zone */
/** @typedef {{x: number, width: number}} Strip */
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
const SIDE_TITLE = 26;
const SIDE_DISTANCE = 70;
const LEAST_COLUMNS = 4;
/** More arrows would be one blot. The cards at the other ends are still marked, and listed. */
const MOST_TRACED = 30;

/** @type {(view: View, path: string, selected: string | undefined) => Scene} */
export function folderScene(view, path, selected) {
  const isOverview = view === atlas.overview;
  const hasSides = view.zones.length > 1;
  const padding = isOverview && !hasSides ? 0 : FRAME_PADDING;
  /** @type {Scene} */
  const scene = { backdrop: [], boxes: [], arrows: [], panel: [] };
  const paths = view.cards.filter((card) => card.role !== "neighbour").map(pathOf);
  const base = lineage(paths[0] ?? "").find((it) => paths.every((other) => `${other}/`.startsWith(`${it}/`))) ?? "";
  const least = (LEAST_COLUMNS / view.zones.length) * (view.card_size.width + GAP) - GAP;
  const widths = view.zones.map((zone) => Math.max(zone.layout?.width ?? 0, least) + 2 * padding);
  /** @type {Plan} */
  const plan = { view, base, scene, width: widths[0], padding, sources: new Map(), targets: new Map() };

  const top = hasSides ? SIDE_TITLE : neighbours(view, 0).length ? PILL_HEIGHT + PILL_DISTANCE : 0;
  addNeighbours(plan, 0, 0, top);
  const areas = view.zones.map((zone, at) => {
    const strip = { x: sum(widths.slice(0, at)) + at * SIDE_DISTANCE, width: widths[at] };
    const bottom = addShelves(plan, zone, strip, addPicture(plan, zone, strip, top + padding)) + padding;
    const area = { ...strip, y: top, height: bottom - top };
    if (padding) scene.backdrop.unshift(frame(area, hueOf(path)));
    if (zone.side) scene.backdrop.push(caption(sideTitle(view, zone), strip.x, 0, strip.width));
    return area;
  });
  addNeighbours(plan, 1, top + areas[0].height + PILL_DISTANCE, top + areas[0].height);

  const chosen = selected === undefined ? undefined : parseInt(selected);
  if (chosen !== undefined) trace(plan, chosen);
  else scene.arrows.unshift(...crossings(view, areas), ...linkArrows(plan, (_, at) => isDrawn(view, at) && "plain"));
  scene.panel = chosen !== undefined ? cardPanel(view, chosen) : isOverview ? overviewPanel() : folderPanel(view, path);
  return scene;
}

/** @type {(view: View, zone: Zone) => string} */
function sideTitle(view, zone) {
  const groups = zone.cards.map((at) => view.cards[at]).flatMap((card) => ("group" in card ? [card.group] : []));
  /** @param {"files" | "routes" | "tables"} figure */
  const total = (figure) => sum(groups.map((group) => group[figure]));
  const landmarks = landmarkCounts({ routes: total("routes"), tables: total("tables") });
  return [zone.side, counted(total("files"), "file"), ...landmarks].join(" · ");
}

/**
 * The links between the sides of an application, as one arrow for each tie and direction.
 * @type {(view: View, areas: import("./arrows.js").Rectangle[]) => Arrow[]}
 */
function crossings({ zones, links }, areas) {
  /** @type {(card: number) => number} */
  const zoneOf = (card) => zones.findIndex((zone) => zone.cards.includes(card));
  /** @type {Map<string, Arrow & {weight: number}>} */
  const arrows = new Map();
  for (const [start, end, weight, tie] of zones.length > 1 ? links : []) {
    if (zoneOf(start) === zoneOf(end)) continue;
    const key = `${zoneOf(start)} ${tie}`;
    const y = areas[0].y + FRAME_PADDING + arrows.size * PILL_HEIGHT;
    const [from, to] = [start, end].map((card) => ({ ...areas[zoneOf(card)], y, height: PILL_HEIGHT }));
    const arrow = arrows.get(key) ?? { from, to, course: "right", tone: "plain", tie, weight: 0 };
    arrow.weight += weight;
    arrows.set(key, arrow);
  }
  return [...arrows.values()];
}

/** @type {(plan: Plan, zone: Zone, strip: Strip, top: number) => number} Gives its lower edge, as the next does. */
function addPicture(plan, { layout }, strip, top) {
  const size = plan.view.card_size;
  if (!layout) return top;
  const left = strip.x + (strip.width - layout.width - size.width) / 2;
  for (const [card, [x, y]] of Object.entries(layout.centres)) {
    addCard(plan, Number(card), left + x, top + y - size.height / 2);
  }
  return top + layout.height;
}

/** @type {(plan: Plan, zone: Zone, strip: Strip, top: number) => number} */
function addShelves(plan, zone, { x, width }, top) {
  const { view, scene, padding } = plan;
  const size = view.card_size;
  const columns = Math.floor((width - 2 * padding + GAP) / (size.width + GAP));
  const left = (width - columns * (size.width + GAP) + GAP) / 2;
  const others = view === atlas.overview ? "More subsystems" : "Also in this folder";
  let bottom = top;
  for (const [role, title] of Object.entries({ code: zone.layout ? others : "", aside: ASIDES })) {
    const cards = zone.cards.filter((at) => view.cards[at].role === role && !plan.sources.has(at));
    if (!cards.length) continue;
    if (title) scene.backdrop.push(caption(title, x + left, bottom + 26, width - 2 * left));
    const first = bottom + (title ? 50 : 0);
    cards.forEach((card, at) => {
      const y = first + Math.floor(at / columns) * (size.height + GAP);
      addCard(plan, card, x + left + (at % columns) * (size.width + GAP), y);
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
  const landmarks = "group" in card ? landmarkCounts(card.group) : [];
  const content = [
    html("span", "title", icon("file" in card ? "file" : "folder"), html("span", "clip", cardName(card))),
    purpose ? html("span", "purpose", purpose) : html("span", "purpose names", names.join(", ")),
    html(
      "span",
      "facts",
      html("span", "size", [sizeOf(card, isLarge && !place && !landmarks.length), ...landmarks].join(" · ")),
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
  const totals = neighbours(view, end);
  const waiting = [...new Set(totals.map((total) => total.card))];
  if (waiting.length) scene.backdrop.push(caption(end ? "Uses" : "Used by", 0, y + 7, 70));
  for (let x = 76; waiting.length;) {
    const card = view.cards[waiting[0]];
    const label = "file" in card ? pathOf(card).split("/").slice(-2).join("/") : cardName(card);
    const needed = Math.min(220, 50 + 7 * label.length);
    const isLast = x + needed + (waiting.length > 1 ? 110 : 0) > width;
    const members = waiting.splice(0, isLast ? waiting.length : 1);
    const tip = members.map((at) => pathOf(view.cards[at])).join("\n");
    const own = { key: `${members[0]} ${end}`, link: cardLink(card), hue: hueOf(pathOf(card)) };
    const name = [icon("file" in card ? "file" : "folder"), html("span", "clip", label)];
    const look = isLast ? { width: 96, content: [`${members.length} more`] } : { ...own, width: needed, content: name };
    const box = { x, y, height: PILL_HEIGHT, classes: "pill", tip, ...look };
    scene.boxes.push(box);
    members.forEach((at) => (end ? targets : sources).set(at, box));
    const border = { x, y: edge, width: box.width, height: 0 };
    const [from, to] = end ? [border, box] : [box, border];
    for (const tie of /** @type {const} */ (["import", "request"])) {
      const weight = sum(totals.filter((it) => it.tie === tie && members.includes(it.card)).map((it) => it.weight));
      if (weight) scene.arrows.push({ from, to, course: "down", tone: "plain", tie, weight });
    }
    x += box.width + 10;
  }
}

/** @type {(plan: Plan, toneOf: (link: Link, at: number) => Arrow["tone"] | false) => Arrow[]} */
function linkArrows({ view: { links, zones, card_size: size }, scene, sources, targets }, toneOf) {
  /** @type {Map<string, Arrow & {weight: number}>} */
  const arrows = new Map();
  links.forEach((link, at) => {
    const [tone, from, to] = [toneOf(link, at), sources.get(link[0]), targets.get(link[1])];
    if (!tone || !from || !to) return;
    const zone = zones.find(({ cards }) => cards.includes(link[0]));
    const isAcross = zones.length > 1 && !zone?.cards.includes(link[1]);
    const obstacles = zone?.side ? zone.cards.flatMap((card) => sources.get(card) ?? []) : scene.boxes;
    const layout = zone?.layout;
    const [x, y] = layout?.centres[link[0]] ?? [0, 0];
    const route = layout?.routes[at]?.map((it) => [it[0] - x + from.x + size.width / 2, it[1] - y + from.y]);
    const edges = from.y < to.y ? [0, size.height] : [size.height, 0];
    const gaps = route ?? (isAcross ? [] : detour(from, to, obstacles, arrows.size));
    const via = gaps.flatMap(([gap, top]) => edges.map((it) => /** @type {Point} */ ([gap, top + it])));
    const hue = tone === "plain" && to.classes.includes("large") ? to.hue : undefined;
    // Neighbours that share a pill share its arrow.
    const key = [from.x, from.y, to.x, to.y, link[3]].join();
    const weight = link[2] + (arrows.get(key)?.weight ?? 0);
    arrows.set(key, { from, to, via, tone, weight, tie: link[3], course: isAcross ? "right" : "down", hue });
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
    ...linkArrows(plan, (link, at) => !drawn.has(link) && isDrawn(view, at) && "faint"),
  ];
  const [starts, ends] = [new Set(own.map(([it]) => sources.get(it))), new Set(own.map(([, it]) => targets.get(it)))];
  for (const box of scene.boxes) {
    const isSelected = box === sources.get(chosen) || box === targets.get(chosen);
    box.classes += ` ${standing(isSelected, starts.has(box), ends.has(box))}`;
  }
}
