// A scene is all that one level shows. It is made anew from a place and a selection, and then drawn.
import { html } from "../page.js";
import { drawArrows } from "./arrows.js";

/** @typedef {import("./arrows.js").Rectangle} Rectangle */
/** @typedef {import("../page.js").Child} Child */
/**
 * @typedef {object} Look
 * @property {string} classes
 * @property {Child[]} content
 * @property {string} [key] Set when a click selects it.
 * @property {string} [link] Where a click leads, or a second one if the first selects it.
 * @property {string} [tip]
 * @property {number} [hue]
 */
/** @typedef {Rectangle & Look} Box */
/** @typedef {{backdrop: Box[], boxes: Box[], arrows: import("./arrows.js").Arrow[], panel: Child[]}} Scene */

const CAPTION_HEIGHT = 16;

/** @type {(text: string, x: number, y: number, width: number) => Box} */
export const caption = (text, x, y, width) => ({
  x,
  y,
  width,
  height: CAPTION_HEIGHT,
  classes: "caption clip",
  content: [text],
});

/** @type {(area: Rectangle, hue: number) => Box} */
export const frame = (area, hue) => ({ ...area, classes: "frame", content: [], hue });

/**
 * The class of a box, by how it stands to the selected one.
 * @type {(isSelected: boolean, isDependent: boolean, isDependency: boolean) => string}
 */
export function standing(isSelected, isDependent, isDependency) {
  if (isSelected) return "selected";
  return `${isDependent ? "dependent" : ""} ${isDependency ? "dependency" : ""}`.trim() || "dimmed";
}

/** @type {(scene: Scene) => Rectangle} */
export function boundsOf({ backdrop, boxes }) {
  const all = [...backdrop, ...boxes];
  const width = all.reduce((most, box) => Math.max(most, box.x + box.width), 1);
  return { x: 0, y: 0, width, height: all.reduce((most, box) => Math.max(most, box.y + box.height), 1) };
}

/**
 * @param {Scene} scene
 * @returns {{layers: Element[], elements: Map<HTMLElement, Box>}}
 */
export function drawScene({ backdrop, boxes, arrows }) {
  const elements = new Map(boxes.map((box) => [drawBox(box), box]));
  return { layers: [...backdrop.map(drawBox), drawArrows(arrows, boxes), ...elements.keys()], elements };
}

/** @type {(box: Box) => HTMLElement} */
function drawBox({ x, y, width, height, classes, content, key, link, tip, hue }) {
  const element = html(link ? "a" : key ? "button" : "div", `box ${classes}`, ...content);
  Object.assign(element.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
  if (hue) element.style.setProperty("--hue", String(hue));
  if (link) Object.assign(element, { href: link, draggable: false });
  if (tip) element.title = tip;
  if (classes.includes("selected")) element.setAttribute("aria-current", "true");
  return element;
}
