// What the side panel says of the overview, a folder and a selected card.
import { counted, html, project } from "../page.js";
import {
  aboutCard,
  atlas,
  cardName,
  isDrawn,
  lastPart,
  neighbours,
  parentOf,
  pathOf,
  sizeOf,
  subsystemOf,
  subsystems,
} from "./atlas.js";
import { action, heading, listing, remark } from "./panel.js";
import { cardLink, fileLink, folderLink } from "./places.js";

/** @typedef {import("./atlas.js").View} View */
/** @typedef {import("./scene.js").Scene} Scene */

export const ASIDES = "Tests, examples, configs and translations";

/** @type {(view: View, totals: import("./atlas.js").Total[]) => import("./panel.js").Item[]} */
function cardItems(view, totals) {
  return totals.map(({ card: at, weight: value }) => {
    const card = view.cards[at];
    return { name: cardName(card), detail: parentOf(pathOf(card)), link: cardLink(card), value };
  });
}

/** @type {(view: View, titles: string[], totalsAt: (end: number) => import("./atlas.js").Total[]) => Scene["panel"]} */
function linkListings(view, [users, used], totalsAt) {
  /** @type {(end: number, tie: string) => import("./panel.js").Item[]} */
  const items = (end, tie) =>
    cardItems(
      view,
      totalsAt(end).filter((total) => total.tie === tie),
    );
  return [
    listing(users, "dependent", items(0, "import")),
    listing("Requested by", "dependent", items(0, "request")),
    listing(used, "dependency", items(1, "import")),
    listing("Sends requests to", "dependency", items(1, "request")),
  ];
}

/** @type {(files: import("./atlas.js").SourceFile[]) => Scene["panel"]} */
export function landmarkListings(files) {
  /** @param {"routes" | "tables"} kind */
  const items = (kind) =>
    files.flatMap(({ path, [kind]: all = [] }) =>
      all.map(([name, line]) => ({ name, detail: lastPart(path), link: fileLink(path, `:${line}`) })),
    );
  return [listing("Routes", "", items("routes")), listing("Tables", "", items("tables"))];
}

/** @param {import("./atlas.js").Group} group */
function filesOf({ folder, is_partial }) {
  const inside = atlas.files.filter(({ path }) => !folder || path.startsWith(`${folder}/`));
  return inside.filter(({ path, kind }) => kind === "source" && (!is_partial || subsystemOf(path) === folder));
}

/** @param {View} view */
function legend(view) {
  const inner = view.links.filter(([from, to]) => [from, to].every((at) => view.cards[at].role !== "neighbour")).length;
  const drawn = view.links.filter((_, at) => isDrawn(view, at)).length;
  const dashed = view.links.some((link) => link[3] === "request") ? " A dashed one stands for requests." : "";
  const left = drawn < inner ? ` ${drawn} of ${inner} links are drawn, the heaviest first.` : "";
  return remark(
    `An arrow points to what is imported, and its number counts pairs of files.${dashed}${left} Select a card to trace all of its own.`,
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
    ...landmarkListings(atlas.files.filter((file) => file.kind !== "test")),
    view.files
      ? legend(view)
      : remark("No source files are indexed here. The status command says what was passed over."),
    hidden > 0 && remark(`${ASIDES} (${counted(hidden, "file")}) are shown in their folders only.`),
    view.files > 0 && action("Browse all folders", folderLink("")),
  ];
}

/** @type {(view: View, path: string) => Scene["panel"]} */
export function folderPanel(view, path) {
  const isSplit = atlas.partial_subsystems.some((it) => it.folder === path);
  const facts = [parentOf(path), counted(view.files, "file"), counted(view.lines, "line")];
  return [
    heading(
      view.is_partial || (subsystems.has(path) && !isSplit) ? "Subsystem" : "Folder",
      lastPart(path) || project.name,
      facts,
      view.purpose || keyNames(view),
    ),
    view.is_partial && action("Open the whole folder", folderLink(path)),
    ...linkListings(view, ["Used by", "Uses"], (end) => neighbours(view, end)),
    ...landmarkListings(filesOf(view)),
    view.asides > 0 && remark(`${ASIDES} (${counted(view.asides, "file")}) are not counted above.`),
    legend(view),
  ];
}

/** @type {(view: View, chosen: number) => Scene["panel"]} */
export function cardPanel(view, chosen) {
  const card = view.cards[chosen];
  const { purpose, names } = aboutCard(card);
  const isOutside = card.role === "neighbour";
  /** @param {number} end */
  const others = (end) =>
    view.links
      .filter((link) => link[1 - end] === chosen)
      .map(([from, to, weight, tie]) => ({ card: end ? to : from, weight, tie }));
  const facts = [parentOf(pathOf(card)), isOutside ? "" : sizeOf(card, true)];
  return [
    heading(isOutside ? "Neighbour" : "Selected", cardName(card), facts, purpose),
    names.length > 0 && html("p", "source", names.join(", ")),
    action("file" in card ? "Open the file" : "Open the folder", cardLink(card)),
    ...linkListings(view, ["Dependents", "Dependencies"], others),
    ...landmarkListings(isOutside ? [] : "file" in card ? [atlas.files[card.file]] : filesOf(card.group)),
  ];
}
