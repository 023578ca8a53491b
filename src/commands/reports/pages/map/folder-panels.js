// What the side panel says of the overview, a folder and a selected card.
import { counted, html, project } from "../page.js";
import { aboutCard, atlas, cardName, lastPart, neighbours, parentOf, pathOf, sizeOf, subsystems } from "./atlas.js";
import { action, heading, listing, remark } from "./panel.js";
import { cardLink, fileLink, folderLink } from "./places.js";

/** @typedef {import("./atlas.js").View} View */
/** @typedef {import("./scene.js").Scene} Scene */

/** @type {(view: View, weights: number[][]) => import("./panel.js").Item[]} */
function cardItems(view, weights) {
  return weights.map(([at, value]) => {
    const card = view.cards[at];
    return { name: cardName(card), detail: parentOf(pathOf(card)), link: cardLink(card), value };
  });
}

/** @param {View} view */
function legend(view) {
  const inner = view.links.filter(([from, to]) => [from, to].every((at) => view.cards[at].role !== "neighbour")).length;
  const drawn = Object.keys(view.layout?.routes ?? {}).length;
  const left = drawn < inner ? ` ${drawn} of ${inner} links are drawn, the heaviest first.` : "";
  return remark(
    `An arrow points to what is imported, and its number counts the imports.${left} Select a card to trace all of its own.`,
  );
}

/** @param {View} view */
const keyNames = (view) => (view.names.length ? `Key symbols: ${view.names.join(", ")}` : "");

export function overviewPanel() {
  const view = atlas.overview;
  const facts = [
    subsystems.size > 0 ? counted(subsystems.size, "subsystem") : "",
    counted(view.files, "file"),
    counted(view.lines, "line"),
  ];
  const starts = atlas.starts.map(({ title, path, is_folder, reason }) =>
    html(
      "a",
      { class: "start", href: (is_folder ? folderLink : fileLink)(path), title: path },
      html("span", "muted clip", `${title} · ${reason}`),
      html("strong", "clip", lastPart(path) || "(top level)"),
      html("span", "muted clip", parentOf(path)),
    ),
  );
  const hidden = atlas.files.length - view.files;
  return [
    heading("Overview", project.name, facts, view.purpose || keyNames(view)),
    starts.length > 0 && html("section", {}, html("h2", {}, "Start here"), ...starts),
    view.files
      ? legend(view)
      : remark("No source files are indexed here. The status command says what was passed over."),
    hidden > 0 && remark(`Tests, examples and configs (${counted(hidden, "file")}) are shown in their folders only.`),
    view.files > 0 && action("Browse all folders", folderLink("")),
  ];
}

/** @type {(view: View, path: string) => Scene["panel"]} */
export function folderPanel(view, path) {
  const facts = [parentOf(path), counted(view.files, "file"), counted(view.lines, "line")];
  return [
    heading(
      subsystems.has(path) ? "Subsystem" : "Folder",
      lastPart(path) || project.name,
      facts,
      view.purpose || keyNames(view),
    ),
    listing("Used by", "dependent", cardItems(view, neighbours(view, 0))),
    listing("Uses", "dependency", cardItems(view, neighbours(view, 1))),
    legend(view),
  ];
}

/** @type {(view: View, chosen: number) => Scene["panel"]} */
export function cardPanel(view, chosen) {
  const card = view.cards[chosen];
  const { purpose, names } = aboutCard(card);
  const isOutside = card.role === "neighbour";
  /** @param {number} end */
  const others = (end) => view.links.filter((link) => link[1 - end] === chosen).map((link) => [link[end], link[2]]);
  const facts = [parentOf(pathOf(card)), isOutside ? "" : sizeOf(card, true)];
  return [
    heading(isOutside ? "Neighbour" : "Selected", cardName(card), facts, purpose),
    names.length > 0 && html("p", "source", names.join(", ")),
    action("file" in card ? "Open the file" : "Open the folder", cardLink(card)),
    listing("Dependents", "dependent", cardItems(view, others(0))),
    listing("Dependencies", "dependency", cardItems(view, others(1))),
  ];
}
