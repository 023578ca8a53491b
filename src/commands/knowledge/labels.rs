//! Domain labels: what is labelled, what is left to label, and storing an agent's choices.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io;
use std::io::Read;

use anyhow::{Result, anyhow, bail, ensure};
use serde::Serialize;

use crate::base::text;
use crate::commands::arguments::{Budget, Run, WITHIN};
use crate::commands::ask::{Reply, Request};
use crate::graph::{Context, select};
use crate::memory::anchor::Place;
use crate::memory::labels::{self, Domains, classifiable};
use crate::memory::target::SymbolOrPath;
use crate::memory::usage::Kind;
use crate::render::cite::Definition;
use crate::render::page::{clip, count, some_of};
use crate::render::{Answer, Page, outline};
use crate::snapshot::Symbol;

pub const USUAL_BATCH: usize = 50;
const LONGEST_DOC: usize = 100;
const NO_DOMAINS: &str =
    "the config lists no domains; `codegraph config set --project domains NAME...` sets them";

/// Tells whether a symbol is in a domain. One that is neither in the config nor on any label is a
/// slip.
pub fn members_of(cx: &Context<'_>, domain: &str) -> Result<impl Fn(Symbol<'_>) -> bool> {
    let (domains, known) = (Domains::load(cx.workspace, cx.graph), &cx.workspace.config.domains);
    if !known.iter().chain(domains.names()).any(|known| known.eq_ignore_ascii_case(domain)) {
        return Err(unknown_domain(domain, known));
    }
    Ok(move |symbol: Symbol<'_>| {
        domains.of(symbol).is_some_and(|own| own.eq_ignore_ascii_case(domain))
    })
}

fn unknown_domain(domain: &str, known: &[String]) -> anyhow::Error {
    match known {
        [] => anyhow!(NO_DOMAINS),
        _ => {
            anyhow!("`{domain}` is not among the config's domains, which are {}", known.join(", "))
        }
    }
}

#[derive(Serialize)]
pub struct Labels {
    /// From the config.
    domains: Vec<String>,
    labels: Vec<Entry>,
    unclassified: usize,
    problems: Vec<String>,
}

#[derive(Serialize)]
struct Entry {
    domain: String,
    on: String,
    gone: bool,
}

impl Labels {
    pub fn of(cx: &Context<'_>, within: Option<&str>) -> Result<Self> {
        let scope = within.map(|within| SymbolOrPath::of(cx, within)).transpose()?;
        let (labels, problems) = labels::load(cx.workspace);
        let entry = |label: &labels::Label| {
            let place = label.on.follow(cx.graph, &cx.workspace.root);
            let on = place.map_or_else(|| label.on.to_string(), |place| place.to_string());
            let is_inside = scope
                .as_ref()
                .is_none_or(|it| it.place().holds(place.unwrap_or(Place::Path(&label.on.path))));
            is_inside.then(|| Entry { domain: label.domain.clone(), on, gone: place.is_none() })
        };
        let mut labels: Vec<Entry> = labels.iter().filter_map(entry).collect();
        labels.sort_by(|a, b| (&a.domain, &a.on).cmp(&(&b.domain, &b.on)));
        let unclassified = Batch::of(cx, within, 0)?.unclassified;
        Ok(Self { domains: cx.workspace.config.domains.clone(), labels, unclassified, problems })
    }
}

impl Answer for Labels {
    fn write(&self, page: &mut Page) {
        self.problems.iter().for_each(|problem| page.keep(format_args!("Problem: {problem}")));
        write_domains(page, &self.domains);
        for labels in self.labels.chunk_by(|a, b| a.domain == b.domain) {
            let domain = &labels[0].domain;
            let standing =
                if self.domains.contains(domain) { "" } else { " (no longer in the config)" };
            page.line(format_args!("{domain}{standing}:"));
            labels.iter().for_each(|it| {
                page.line(format_args!("  {}{}", it.on, if it.gone { " [now gone]" } else { "" }))
            });
        }
        page.keep(format_args!(
            "{} without a label; --unclassified lists them.",
            count(self.unclassified, "symbol")
        ));
    }

    fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }
}

fn write_domains(page: &mut Page, domains: &[String]) {
    match domains {
        [] => page.keep(format_args!("Domains: {NO_DOMAINS}")),
        _ => page.keep(format_args!("Domains: {}", domains.join(", "))),
    }
}

/// Some symbols without a label, with what it takes to choose one.
#[derive(Serialize)]
pub struct Batch {
    domains: Vec<String>,
    unclassified: usize,
    /// The folders that hold the most of them, with their numbers.
    folders: Vec<(String, usize)>,
    /// The most used, in the order of their paths.
    symbols: Vec<Candidate>,
}

#[derive(Serialize)]
struct Candidate {
    #[serde(flatten)]
    definition: Definition,
    #[serde(skip)]
    heading: String,
}

impl Batch {
    pub fn of(cx: &Context<'_>, within: Option<&str>, most: usize) -> Result<Self> {
        let domains = Domains::load(cx.workspace, cx.graph);
        let all = select::files(cx, within)?.into_iter().flat_map(classifiable);
        let mut symbols: Vec<Symbol<'_>> =
            all.filter(|&symbol| domains.of(symbol).is_none()).collect();
        symbols.dedup_by_key(|symbol| (symbol.file(), symbol.qualified_name()));
        let mut folders: BTreeMap<&str, usize> = BTreeMap::new();
        for symbol in &symbols {
            *folders
                .entry(symbol.file().path().rsplit_once('/').map_or(".", |it| it.0))
                .or_default() += 1;
        }
        let mut folders: Vec<(String, usize)> =
            folders.into_iter().map(|(name, size)| (name.into(), size)).collect();
        folders.sort_by_key(|&(_, size)| Reverse(size));
        let unclassified = symbols.len();
        symbols.sort_by_key(|symbol| Reverse(symbol.incoming_count()));
        symbols.truncate(most);
        symbols.sort_unstable();
        let candidate = |symbol| {
            let definition = Definition::of(symbol);
            Candidate { heading: outline::heading(symbol, &definition.name), definition }
        };
        let symbols = symbols.into_iter().map(candidate).collect();
        Ok(Self { domains: cx.workspace.config.domains.clone(), unclassified, folders, symbols })
    }
}

impl Answer for Batch {
    fn write(&self, page: &mut Page) {
        write_domains(page, &self.domains);
        if self.unclassified == 0 {
            return page.keep("No symbol is left without a label.");
        }
        let folders =
            some_of(self.folders.iter().map(|(folder, size)| format!("{folder} {size}")), 12);
        page.keep(format_args!(
            "{} without a label, by folder: {folders}",
            count(self.unclassified, "symbol")
        ));
        for Candidate { definition, heading } in &self.symbols {
            let dash = if definition.doc.is_empty() { "" } else { " — " };
            page.line(format_args!(
                "{} {heading}{dash}{}",
                definition.selector(),
                clip(&definition.doc, LONGEST_DOC)
            ));
        }
        page.keep(
            "Next: `codegraph label set DOMAIN TARGET...`. A folder or a file labels all that is \
             in it.",
        );
    }

    fn is_empty(&self) -> bool {
        self.unclassified == 0
    }
}

/// Labels that were just stored or removed.
#[derive(Serialize)]
pub struct Labelled {
    stored: usize,
    /// Or replaced.
    removed: usize,
    unclassified: usize,
}

impl Labelled {
    /// Each choice is a domain and a SYMBOL, a FILE or a folder. If one is wrong, none is stored.
    pub fn by_setting(cx: &Context<'_>, choices: &[(String, String)]) -> Result<Self> {
        let known = &cx.workspace.config.domains;
        ensure!(
            !choices.is_empty(),
            "there is nothing to label; pass a domain and what belongs to it"
        );
        let mut targets = Vec::new();
        for (domain, target) in choices {
            let spelt = known.iter().find(|known| known.eq_ignore_ascii_case(domain));
            let domain = spelt.ok_or_else(|| unknown_domain(domain, known))?;
            targets.push((SymbolOrPath::of(cx, target)?, Some(domain.as_str())));
        }
        Self::by_storing(cx, &targets)
    }

    /// What is gone from the code is named as `label list` names it.
    pub fn by_removing(cx: &Context<'_>, targets: &[String]) -> Result<Self> {
        let (labels, _) = labels::load(cx.workspace);
        let target =
            |typed: &String| match labels.iter().any(|label| label.on.to_string() == *typed) {
                true => Ok((SymbolOrPath::Path(typed.clone()), None)),
                false => SymbolOrPath::of(cx, typed).map(|target| (target, None)),
            };
        Self::by_storing(cx, &targets.iter().map(target).collect::<Result<Vec<_>, _>>()?)
    }

    fn by_storing(cx: &Context<'_>, targets: &[(SymbolOrPath<'_>, Option<&str>)]) -> Result<Self> {
        let choices: Vec<_> =
            targets.iter().map(|(target, domain)| (target.place(), *domain)).collect();
        let removed = labels::set(cx.workspace, cx.graph, &choices)?;
        let stored = choices.iter().filter(|(_, domain)| domain.is_some()).count();
        Ok(Self { stored, removed, unclassified: Batch::of(cx, None, 0)?.unclassified })
    }
}

/// Reads lines of `DOMAIN TARGET`.
pub fn choices(text: &str) -> Result<Vec<(String, String)>> {
    let choice = |(line, number): (&str, usize)| match line.trim().split_once(char::is_whitespace) {
        Some((domain, target)) => Ok((domain.into(), target.trim().trim_matches('\'').into())),
        None => bail!("line {number} is not a domain and a target"),
    };
    text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()).map(choice).collect()
}

impl Answer for Labelled {
    fn write(&self, page: &mut Page) {
        let left = count(self.unclassified, "symbol");
        match self.stored {
            0 => page.keep(format_args!(
                "Removed {}; {left} without one.",
                count(self.removed, "label")
            )),
            stored => {
                page.keep(format_args!("Stored {}; {left} without one.", count(stored, "label")))
            }
        }
    }

    fn is_empty(&self) -> bool {
        self.stored + self.removed == 0
    }
}

/// Which domain of the project each symbol belongs to
#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// The stored labels
    List {
        /// Give instead a batch of symbols without one, with path, signature and doc
        #[arg(long)]
        unclassified: bool,
        /// The size of that batch
        #[arg(long, value_name = "N", default_value_t = USUAL_BATCH)]
        limit: usize,
        #[arg(long = "in", value_name = "PATH", help = WITHIN)]
        within: Option<String>,
        #[command(flatten)]
        budget: Budget,
    },
    /// Put symbols, files or folders in a domain
    Set {
        /// One of the config's `domains`, or `-` to read lines of `DOMAIN TARGET` from standard
        /// input
        domain: String,
        #[arg(value_name = "SYMBOL|PATH")]
        targets: Vec<String>,
    },
    /// Take labels away
    Remove {
        #[arg(required = true, value_name = "SYMBOL|PATH")]
        targets: Vec<String>,
    },
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        match self.action {
            Action::List { unclassified: true, limit, within, budget } => {
                request.within(budget).ask(|cx| Batch::of(cx, within.as_deref(), limit))
            }
            Action::List { within, budget, .. } => {
                request.within(budget).ask(|cx| Labels::of(cx, within.as_deref()))
            }
            Action::Set { domain, targets } => {
                // The standard input of an MCP server is its client.
                let choices = if domain == "-" && request.invocation.kind != Kind::Mcp {
                    ensure!(
                        targets.is_empty(),
                        "with `-`, the targets come from standard input alone"
                    );
                    let mut bytes = Vec::new();
                    io::stdin().read_to_end(&mut bytes)?;
                    choices(
                        &text::decode(&bytes)
                            .ok_or_else(|| anyhow!("standard input is not text"))?,
                    )?
                } else {
                    targets.into_iter().map(|target| (domain.clone(), target)).collect()
                };
                request.ask(|cx| Labelled::by_setting(cx, &choices))
            }
            Action::Remove { targets } => request.ask(|cx| Labelled::by_removing(cx, &targets)),
        }
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::commands::navigate::find::{Matches, NameQuery};
    use crate::testing::{Repo, answer};

    #[test]
    fn the_innermost_label_counts_and_one_wrong_choice_stores_none() {
        let mut repo = Repo::new(
            "
//- pay/card.ts
export class Card { charge() {} }
export function logIn() {}
//- mail.ts
/** Sends a letter. */
export function send(to: string) {}
",
        );
        repo.workspace.config.domains = vec!["billing".into(), "auth".into()];
        let set = |lines| answer(&repo, |cx| Labelled::by_setting(cx, &choices(lines)?));
        let find = |domain| {
            let search = NameQuery {
                name: None,
                kinds: &[],
                exported: false,
                within: None,
                domain: Some(domain),
            };
            answer(&repo, |cx| Matches::of(cx, &search))
        };
        let steps = [
            set("billing mail.ts\npost send"),
            set("auth pay\n"),
            set("Billing pay\r\n\r\nauth logIn\r\n"),
            answer(&repo, |cx| Labels::of(cx, None)),
            answer(&repo, |cx| Batch::of(cx, None, USUAL_BATCH)),
            find("billing"),
            answer(&repo, |cx| Labelled::by_removing(cx, &["logIn".into()])),
            find("auth"),
        ];
        expect![[r#"
            error: `post` is not among the config's domains, which are billing, auth
            Stored 1 label; 1 symbol without one.
            Stored 2 labels; 1 symbol without one.
            Domains: billing, auth
            auth:
              pay/card.ts:logIn
            billing:
              pay
            1 symbol without a label; --unclassified lists them.
            Domains: billing, auth
            1 symbol without a label, by folder: . 1
            mail.ts:send send(to: string) — Sends a letter.
            Next: `codegraph label set DOMAIN TARGET...`. A folder or a file labels all that is in it.
            2 symbols
            pay/card.ts:1 class Card
            pay/card.ts:1 Card.charge()
            Removed 1 label; 1 symbol without one.
            0 symbols
        "#]]
        .assert_eq(&steps.map(|step| format!("{}\n", step.trim_end())).concat());
    }
}
