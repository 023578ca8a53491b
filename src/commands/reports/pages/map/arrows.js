// Draws the arrows of a scene: where each meets its boxes, its curve, its head and its weight.
import { rounded, svg } from "../page.js";

/** @typedef {import("./atlas.js").Point} Point */
/** @typedef {{x: number, y: number, width: number, height: number}} Rectangle */
/**
 * @typedef {object} Arrow
 * @property {Rectangle} from
 * @property {Rectangle} to
 * @property {"down" | "right" | "arc"} course An arc leaves and enters on the right.
 * @property {"plain" | "faint" | "dependent" | "dependency"} tone
 * @property {import("./atlas.js").Tie} [tie] A request is dashed.
 * @property {number} [weight]
 * @property {number} [hue]
 * @property {Point[]} [via] Where it enters and leaves each row of cards that it crosses.
 */
/** @typedef {{box: Rectangle, side: number, towards: number, point: Point}} Port `side` is 1 at the far edge, else -1. */
/** @typedef {{arrow: Arrow, along: number, via: Point[], start: Port, end: Port}} Route `along` is 0 for x, 1 for y. */

const HEAD = 7;
const PORT_SPACING = 16;
const LABEL_HEIGHT = 15;
/** An arrow down a long grid has hundreds, and its label belongs near its start. */
const LABELLED_CURVES = 15;

/** @type {(box: Rectangle) => Point} */
const centreOf = (box) => [box.x + box.width / 2, box.y + box.height / 2];
/** @type {(box: Rectangle, axis: number) => number} */
const extent = (box, axis) => (axis ? box.height : box.width);
/** @type {(point: Point, axis: number, by: number) => Point} */
const moved = ([x, y], axis, by) => (axis ? [x, y + by] : [x + by, y]);
/** @type {(a: Rectangle, b: Rectangle) => boolean} */
const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/**
 * @param {Arrow[]} arrows
 * @param {Rectangle[]} obstacles What no label may lie on.
 */
export function drawArrows(arrows, obstacles) {
  const routes = arrows.map(routeOf);
  spreadPorts(routes);
  const heaviest = arrows.reduce((most, arrow) => Math.max(most, arrow.weight ?? 1), 8);
  const taken = [...obstacles];
  const shapes = routes.map(curvesOf);
  const spots = shapes.map((curves, at) =>
    arrows[at].tone === "faint" || !arrows[at].weight ? [] : curves.slice(0, LABELLED_CURVES).flatMap(spotsOn),
  );
  const drawn = routes.map((route, at) => {
    const { tone, hue, tie = "", weight = 1 } = route.arrow;
    const curves = shapes[at];
    const line = `M${route.start.point}${curves.map(([, ...rest]) => `C${rest.join(" ")}`).join("")}`;
    const width = 1.1 + 3 * Math.sqrt((weight - 1) / heaviest);
    const shape = [svg("path", { d: line, "stroke-width": width }), svg("polygon", { points: headOf(route, width) })];
    const label = weight > 1 && labelOf(rounded(weight), spots[at], spots.toSpliced(at, 1).flat(), taken);
    /** @type {(kind: string) => import("../page.js").Attributes} */
    const look = (kind) =>
      hue ? { class: `${kind} tinted ${tie}`, style: `--hue: ${hue}` } : { class: `${kind} ${tone} ${tie}` };
    return [svg("g", look("arrow"), ...shape), label && svg("g", look("weight"), ...label)];
  });
  // The first arrows matter most, so they lie on top.
  drawn.reverse();
  return svg(
    "svg",
    { class: "arrows", "aria-hidden": "true" },
    ...drawn.map(([it]) => it),
    ...drawn.map(([, it]) => it),
  );
}

/** @type {(arrow: Arrow) => Route} */
function routeOf(arrow) {
  const { from, to, course, via = [] } = arrow;
  const along = course === "down" ? 1 : 0;
  /** @type {(box: Rectangle, next: Point) => Port} */
  const port = (box, next) => {
    const side = course === "arc" || next[along] >= centreOf(box)[along] - 1 ? 1 : -1;
    return { box, side, towards: next[1 - along], point: moved(centreOf(box), along, (side * extent(box, along)) / 2) };
  };
  return { arrow, along, via, start: port(from, via[0] ?? centreOf(to)), end: port(to, via.at(-1) ?? centreOf(from)) };
}

/**
 * The arrows at one edge of a box meet it side by side, in an order in which they do not cross.
 * @param {Route[]} routes
 */
function spreadPorts(routes) {
  /** @type {Map<string, {port: Port, across: number}[]>} */
  const edges = new Map();
  for (const { start, end, along } of routes) {
    for (const port of [start, end]) {
      const key = `${port.point} ${along}`;
      if (!edges.has(key)) edges.set(key, []);
      edges.get(key)?.push({ port, across: 1 - along });
    }
  }
  for (const ports of edges.values()) {
    ports.sort((a, b) => a.port.towards - b.port.towards);
    ports.forEach(({ port, across }, at) => {
      const spacing = Math.min(PORT_SPACING, (extent(port.box, across) * 0.8) / ports.length);
      port.point = moved(port.point, across, (at - (ports.length - 1) / 2) * spacing);
    });
  }
}

/** @type {(route: Route) => Point[][]} Cubic curves, each of four points. */
function curvesOf({ arrow, along, via, start, end }) {
  const last = moved(end.point, along, end.side * (HEAD - 1));
  if (start.side === end.side && !via.length) {
    const span = Math.abs(last[1 - along] - start.point[1 - along]);
    const bulge = arrow.course === "arc" ? Math.min(150, 10 + 4.5 * Math.sqrt(span)) : 36;
    return [[start.point, moved(start.point, along, bulge), moved(last, along, bulge), last]];
  }
  const points = [start.point, ...via, last];
  return points.slice(1).map((next, at) => {
    const half = (next[along] - points[at][along]) / 2;
    return [points[at], moved(points[at], along, half), moved(next, along, -half), next];
  });
}

/** @type {(route: Route, width: number) => string} */
function headOf({ along, end }, width) {
  const base = moved(end.point, along, end.side * HEAD);
  const half = 2.8 + width / 2;
  return [end.point, moved(base, 1 - along, half), moved(base, 1 - along, -half)].join(" ");
}

/**
 * At a free spot on the arrow, clear of the other arrows. Where there is none, the panel still gives the weight.
 * @type {(text: string, spots: Point[], foreign: Point[], taken: Rectangle[]) => SVGElement[] | undefined}
 */
function labelOf(text, spots, foreign, taken) {
  const width = 9 + 6 * text.length;
  const choices = spots.map(([x, y]) => ({
    box: { x: x - width / 2, y: y - LABEL_HEIGHT / 2, width, height: LABEL_HEIGHT },
    clearance: foreign.reduce((least, other) => Math.min(least, Math.hypot(other[0] - x, other[1] - y)), width / 2 + 4),
  }));
  choices.sort((a, b) => b.clearance - a.clearance);
  /** @param {Rectangle} box */
  const isFree = (box) => !taken.some((it) => overlap({ ...box, y: box.y - HEAD, height: box.height + 2 * HEAD }, it));
  const free = choices.find(({ box, clearance }) => clearance >= LABEL_HEIGHT / 3 && isFree(box))?.box;
  if (!free) return undefined;
  taken.push(free);
  const [x, y] = centreOf(free);
  return [svg("rect", { ...free, rx: LABEL_HEIGHT / 2 }), svg("text", { x, y }, text)];
}

/** @type {(curve: Point[]) => Point[]} From its middle outwards. */
function spotsOn([a, b, c, d]) {
  const steps = 2 * Math.ceil(Math.min(40, Math.hypot(d[0] - a[0], d[1] - a[1]) / 16) + 0.5);
  const times = Array.from({ length: steps + 1 }, (_, step) => step / steps);
  times.sort((first, second) => Math.abs(first - 0.5) - Math.abs(second - 0.5));
  /** @type {(t: number, axis: number) => number} */
  const at = (t, axis) =>
    (1 - t) ** 3 * a[axis] + 3 * (1 - t) * t * ((1 - t) * b[axis] + t * c[axis]) + t ** 3 * d[axis];
  return times.map((t) => [at(t, 0), at(t, 1)]);
}
