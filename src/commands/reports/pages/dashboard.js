// The dashboard: `codegraph stats` as figures, bars and tables.
import { blockText, counted, figure, html, pageHeader, project, rounded, sum } from "./page.js";

/** @typedef {import("./page.js").Child} Child */
/** @typedef {{name: string, calls: number, failures: number, tokens: number, median_ms: number}} Tally */
/** @typedef {{day: number, queries: number, denials: number, added_context: number}} Day */
/** @typedef {Record<"requests" | "bytes_in" | "bytes_out" | "duplicates" | "rewrites" | "retries" | "failures", number>} Traffic */
/**
 * @typedef {object} Stats
 * @property {string} coverage
 * @property {string} written
 * @property {{net_tokens: number, method: string, items: {what: string, count: number, tokens: number}[]}} estimated_saving
 * @property {Day[]} activity
 * @property {Tally[]} commands
 * @property {Tally[]} denials
 * @property {Tally[]} added_context
 * @property {[string, number][]} languages
 * @property {[string, number][]} most_imported
 * @property {Traffic | null} proxy
 */

const DAYS_SHOWN = 30;
const MILLISECONDS_A_DAY = 86_400_000;
const SERIES = /** @type {const} */ (["queries", "denials", "added_context"]);

/** @type {Stats} */
const stats = JSON.parse(blockText("stats"));

/** @param {number} value */
const signed = (value) => (value > 0 ? "+" : value < 0 ? "−" : "") + figure(Math.abs(value));

/** @param {number} value */
const outcome = (value) => (value < 0 ? "loss" : value > 0 ? "gain" : "");

/** @type {(title: string, ...content: Child[]) => HTMLElement} */
const section = (title, ...content) => html("section", {}, html("h2", {}, title), ...content);

/** @type {(title: string, value: string, note: string, tone?: string) => HTMLElement} */
const headline = (title, value, note, tone = "") =>
  section(title, html("p", `headline ${tone}`, value), html("p", "muted", note));

/** @type {(share: number, tone: string, start?: number) => HTMLElement} */
const bar = (share, tone, start = 0) =>
  html(
    "div",
    "track",
    html("div", { class: `bar ${tone}`, style: `margin-left: ${start * 100}%; width: ${share * 100}%` }),
  );

/** @type {(titles: string[], rows: [name: string, bar: HTMLElement, ...figures: string[]][], ifEmpty?: string) => HTMLElement} */
function table([first, ...titles], rows, ifEmpty = "None yet.") {
  if (!rows.length) return html("p", "muted", ifEmpty);
  const head = html("tr", {}, html("th", { colspan: 2 }, first), ...titles.map((title) => html("th", "figure", title)));
  const lines = rows.map(([name, drawn, ...figures]) =>
    html(
      "tr",
      {},
      html("td", "name", name),
      html("td", "drawn", drawn),
      ...figures.map((text) => html("td", "figure", text)),
    ),
  );
  return html("table", {}, head, ...lines);
}

/** Each bar starts where the one above ends, so the last shows what is left. */
function account() {
  const { items, net_tokens: net, method } = stats.estimated_saving;
  const ends = items.map((_, at) => sum(items.slice(0, at + 1).map((item) => item.tokens)));
  const least = Math.min(0, ...ends);
  const span = Math.max(0, ...ends) - least || 1;
  /** @type {(end: number, tokens: number) => HTMLElement} */
  const step = (end, tokens) =>
    bar(Math.abs(tokens) / span, outcome(tokens), (Math.min(end, end - tokens) - least) / span);
  /** @type {Parameters<typeof table>[1]} */
  const rows = items.map(({ what, count, tokens }, at) => [
    what,
    step(ends[at], tokens),
    figure(count),
    signed(tokens),
  ]);
  rows.push([net < 0 ? "net loss" : "net saving", step(net, net), "", signed(net)]);
  const lines = table(["Gain or cost", "Times", "Tokens"], rows);
  lines.classList.add("account");
  return section("The account (an estimate)", lines, html("p", "method", `Method: ${method}`));
}

function activity() {
  const last = stats.activity.at(-1)?.day;
  if (last === undefined) return section("Calls by day", html("p", "muted", "None yet."));
  const days = Array.from({ length: DAYS_SHOWN }, (_, at) => last - DAYS_SHOWN + 1 + at);
  const counts = days.map((day) => SERIES.map((name) => stats.activity.find((it) => it.day === day)?.[name] ?? 0));
  const most = Math.max(1, ...counts.map(sum));
  /** @param {number} day */
  const date = (day) =>
    new Date(day * MILLISECONDS_A_DAY).toLocaleDateString("en-US", { month: "short", day: "numeric", timeZone: "UTC" });
  const names = SERIES.map((name) => name.replace("_", " "));
  const columns = counts.map((own, at) => {
    const title = `${date(days[at])}: ${own.map((count, kind) => `${names[kind]} ${count}`).join(", ")}`;
    const parts = own.map((count, kind) =>
      html("div", { class: SERIES[kind], style: `height: ${(100 * count) / most}%` }),
    );
    return html("div", { title, role: "img", "aria-label": title }, ...parts);
  });
  const keys = SERIES.map((name, kind) => html("span", `key ${name}`, names[kind]));
  return section(
    "Calls by day (UTC)",
    html("p", "axis", html("span", {}, `Up to ${figure(most)} a day`), html("span", {}, ...keys)),
    html("div", "chart", ...columns),
    html("p", "axis", html("span", {}, date(days[0])), html("span", {}, date(last))),
  );
}

/** @type {(tallies: Tally[], tone: string, subject: string, failed?: string) => HTMLElement} */
function tallyTable(tallies, tone, subject, failed) {
  return table(
    [subject, "Calls", ...(failed ? [failed] : []), "Tokens", "Median ms"],
    tallies.map(({ name, calls, failures, tokens, median_ms }) => {
      const figures = [figure(calls), ...(failed ? [figure(failures)] : []), rounded(tokens), median_ms.toFixed(1)];
      return [name, bar(calls / tallies[0].calls, tone), ...figures];
    }),
  );
}

/** @type {(titles: string[], counts: [string, number][]) => HTMLElement} */
const ranking = (titles, counts) =>
  table(
    titles,
    counts.map(([name, count]) => [name, bar(count / counts[0][1], "queries"), figure(count)]),
    "None.",
  );

/** @param {Traffic} traffic */
function proxy({ requests, bytes_in, bytes_out, duplicates, rewrites, retries, failures }) {
  const removed = `${((100 * Math.max(0, bytes_in - bytes_out)) / (bytes_in || 1)).toFixed(1)}%`;
  const counts = Object.entries({ requests, duplicates, rewrites, retries, failures }).map(([name, count]) => [
    name,
    figure(count),
  ]);
  const figures = [[`of ${figure(Math.round(bytes_in / 1e6))} MB removed`, removed], ...counts];
  const cells = figures.map(([name, value]) => html("p", "muted", html("strong", {}, value), name));
  return section("The proxy, in all projects", html("div", "figures", ...cells));
}

/** @type {(tallies: Tally[], field: "calls" | "failures" | "tokens") => number} */
const total = (tallies, field) => sum(tallies.map((tally) => tally[field]));

const { commands, denials, added_context: added } = stats;
const netTokens = stats.estimated_saving.net_tokens;
const headlines = [
  headline(
    `Estimated net ${netTokens < 0 ? "loss" : "saving"}`,
    signed(netTokens),
    "tokens, after all costs",
    outcome(netTokens),
  ),
  headline("Queries", figure(total(commands, "calls")), `${figure(total(commands, "failures"))} failed`),
  headline("Denials", figure(total(denials, "calls")), `${figure(total(denials, "failures"))} overridden`),
  headline("Added context", figure(total(added, "calls")), `${counted(total(added, "tokens"), "token")} in all`),
];
const usage = [
  html("div", "stack", section("Queries", tallyTable(commands, "queries", "Command", "Failed"))),
  html(
    "div",
    "stack",
    section("Denials", tallyTable(denials, "denials", "Rule", "Overridden")),
    section("Added context", tallyTable(added, "added_context", "Rule")),
  ),
];
const repository = [
  section("Most imported files", ranking(["File", "Importers"], stats.most_imported)),
  html(
    "div",
    "stack",
    section("Languages", ranking(["Language", "Files"], stats.languages)),
    stats.proxy && proxy(stats.proxy),
  ),
];
document.title = `${project.name} · dashboard`;
document.body.append(
  pageHeader(html("nav", {}, html("span", "clip", project.name), "/", html("span", {}, "dashboard"))),
  html(
    "main",
    {},
    html(
      "div",
      {},
      html("h1", {}, "Usage and savings"),
      html("p", "muted", stats.coverage),
      html("p", "muted", `Written ${new Date(stats.written).toLocaleString()}`),
    ),
    html("div", "row headlines", ...headlines),
    html("div", "row wide", account(), activity()),
    html("div", "row", ...usage),
    html("div", "row wide", ...repository),
  ),
);
