// What both pages share. Strings become text nodes or attribute values, and never markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number>} Attributes */

const ICONS = {
  logo: "M8 5.5v2M8 7.5l-3.5 3M8 7.5l3.5 3M6 1.5h4v4H6zM1.5 10.5h4v4h-4zM10.5 10.5h4v4h-4z",
  theme: "M8 2a6 6 0 1 0 6 6.5A4.5 4.5 0 0 1 8 2z",
  folder: "M1.8 4a1 1 0 0 1 1-1h3.4l1.5 1.8h5.5a1 1 0 0 1 1 1V12a1 1 0 0 1-1 1H2.8a1 1 0 0 1-1-1z",
  file: "M3.5 2h5.5l3.5 3.5V14h-9zM9 2v3.5h3.5",
};

/** @param {string} id */
export const blockText = (id) => document.getElementById(id)?.textContent ?? "";

/** @type {{name: string, commit: string | null}} */
export const project = JSON.parse(blockText("project"));

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Attributes} attributes A string is the class.
 * @param {Child[]} children
 */
export function html(tag, attributes, ...children) {
  return filled(
    document.createElement(tag),
    typeof attributes === "string" ? { class: attributes } : attributes,
    children,
  );
}

/** @type {(tag: string, attributes: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {keyof typeof ICONS} name */
export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));

/** @param {number} value */
export const figure = (value) => value.toLocaleString("en-US");

/** @param {number} value */
export const rounded = (value) => value.toLocaleString("en-US", { notation: "compact" }).replace("K", "k");

/** @type {(value: number, noun: string) => string} */
export const counted = (value, noun) =>
  `${value < 10000 ? figure(value) : rounded(value)} ${noun}${value === 1 ? "" : "s"}`;

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

const THEME_KEY = "codegraph-theme";

/** @param {(storage: Storage) => void} use */
function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    // A browser may deny storage to a local file. The choice of theme then lasts until the page is closed.
  }
}

/** @param {Child[]} children */
export function pageHeader(...children) {
  withStorage((storage) => (document.documentElement.style.colorScheme = storage.getItem(THEME_KEY) ?? ""));
  const toggle = html(
    "button",
    { title: "Light or dark", "aria-label": "Switch between light and dark" },
    icon("theme"),
  );
  toggle.addEventListener("click", () => {
    const { style } = document.documentElement;
    const isDark = style.colorScheme
      ? style.colorScheme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    style.colorScheme = isDark ? "light" : "dark";
    withStorage((storage) => storage.setItem(THEME_KEY, style.colorScheme));
  });
  const commit =
    project.commit && html("span", { class: "commit", title: "The working tree on this commit" }, project.commit);
  return html("header", {}, icon("logo"), ...children, commit, toggle);
}
