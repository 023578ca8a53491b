// The parts of the side panel.
import { figure, html } from "../page.js";

/** @typedef {import("../page.js").Child} Child */
/** @typedef {{name: string, link: string, detail?: string, value?: number}} Item */

const FIRST_ITEMS = 8;

/** @type {(kind: string, title: string, facts: string[], purpose: string) => HTMLElement} */
export function heading(kind, title, facts, purpose) {
  const known = html("p", "muted", facts.filter(Boolean).join(" · "));
  return html(
    "section",
    "heading",
    html("h2", {}, kind),
    html("h1", {}, title),
    known,
    purpose && html("p", {}, purpose),
  );
}

/** @type {(text: string) => HTMLElement} */
export const remark = (text) => html("p", "remark", text);

/** @type {(text: string, link: string) => HTMLElement} */
export const action = (text, link) => html("a", { class: "action", href: link }, text);

/** @type {(title: string, tone: string, items: Item[]) => Child} */
export function listing(title, tone, items) {
  if (!items.length) return null;
  /** @param {Item} item */
  const line = ({ name, link, detail = "", value }) =>
    html(
      "a",
      { class: "item", href: link, title: `${name}\n${detail}`.trim() },
      html("span", "clip", name),
      html("span", "detail clip", detail),
      value !== undefined && html("span", "value", figure(value)),
    );
  const rest = items.slice(FIRST_ITEMS);
  const more = html("details", {}, html("summary", {}, `${figure(rest.length)} more`));
  more.addEventListener("toggle", () => rest.forEach((item) => more.append(line(item))), { once: true });
  return html(
    "section",
    {},
    html("h2", tone, title),
    ...items.slice(0, FIRST_ITEMS).map(line),
    rest.length > 0 && more,
  );
}
