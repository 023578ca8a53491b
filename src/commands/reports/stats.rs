//! How codegraph was used on this repository, and what that came to.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::saving::{Saving, tokens};
use crate::commands::arguments::{Budget, Run};
use crate::commands::ask::{Reply, Request};
use crate::graph::Context;
use crate::memory::traffic::Traffic;
use crate::memory::usage::{self, Kind, Log, Record};
use crate::render::page::{count, some_of};
use crate::render::{Answer, Page};
use crate::snapshot::Graph;
use crate::summary;

const MOST_IMPORTED: usize = 10;
const SECONDS_A_DAY: u64 = 24 * 60 * 60;

#[derive(Serialize)]
pub struct Stats {
    pub is_logging: bool,
    /// From the first record to the last.
    pub days: u64,
    pub unreadable_lines: usize,
    pub estimated_saving: Saving,
    /// The days on which something was logged, oldest first.
    pub activity: Vec<Day>,
    /// The most used first, as are the rules.
    pub commands: Vec<Tally>,
    pub denials: Vec<Tally>,
    pub added_context: Vec<Tally>,
    pub languages: Vec<(String, usize)>,
    /// With the number of files that import each.
    pub most_imported: Vec<(String, usize)>,
    /// Of all projects.
    pub proxy: Option<Traffic>,
}

#[derive(Default, Serialize)]
pub struct Day {
    /// Counted from 1970, in UTC.
    pub day: u64,
    pub queries: usize,
    pub denials: usize,
    pub added_context: usize,
}

#[derive(Serialize)]
pub struct Tally {
    pub name: String,
    pub calls: usize,
    /// For a denial, how many were overridden.
    pub failures: usize,
    pub tokens: i64,
    pub median_ms: f64,
}

impl Stats {
    pub fn of(cx: &Context<'_>) -> Self {
        Self {
            is_logging: usage::is_on(),
            proxy: Traffic::stored(),
            ..Self::of_log(cx.graph, &Log::of(cx.workspace))
        }
    }

    fn of_log(graph: Graph<'_>, Log { records, unreadable }: &Log) -> Self {
        let times = || records.iter().map(|record| record.time);
        let overrides = records.iter().filter(|record| record.kind == Kind::Override);
        let overridden: FxHashSet<&String> =
            overrides.filter_map(|record| record.denial.as_ref()).collect();
        let has_failed =
            |it: &Record| it.failed || it.denial.as_ref().is_some_and(|id| overridden.contains(id));
        let tally = |kinds: &[Kind]| {
            tallies(records.iter().filter(|it| kinds.contains(&it.kind)), has_failed)
        };
        Self {
            is_logging: true,
            days: times()
                .max()
                .zip(times().min())
                .map_or(0, |(last, first)| (last - first) / SECONDS_A_DAY + 1),
            unreadable_lines: *unreadable,
            estimated_saving: Saving::of(records),
            activity: activity(records),
            commands: tally(&[Kind::Person, Kind::Shell, Kind::Mcp]),
            denials: tally(&[Kind::DeniedRead, Kind::DeniedSearch]),
            added_context: tally(&[Kind::Context]),
            languages: summary::languages(graph),
            most_imported: most_imported(graph),
            proxy: None,
        }
    }

    /// What the figures cover, and what they leave out.
    pub fn coverage(&self) -> String {
        let mut text = match self.days {
            0 => "Nothing is logged for this repository yet.".into(),
            days => format!("The usage log covers {}.", count(days as usize, "day")),
        };
        if self.unreadable_lines > 0 {
            text += &format!(" Left out: {}.", count(self.unreadable_lines, "unreadable line"));
        }
        text + if self.is_logging {
            ""
        } else {
            " CODEGRAPH_NO_LOG is set, so nothing is being added."
        }
    }
}

fn activity(records: &[Record]) -> Vec<Day> {
    let mut days: BTreeMap<u64, Day> = BTreeMap::new();
    for record in records {
        let day = days
            .entry(record.time / SECONDS_A_DAY)
            .or_insert_with_key(|&day| Day { day, ..Day::default() });
        match record.kind {
            Kind::Person | Kind::Shell | Kind::Mcp => day.queries += 1,
            Kind::DeniedRead | Kind::DeniedSearch => day.denials += 1,
            Kind::Context => day.added_context += 1,
            Kind::Override | Kind::FollowUp => {}
        }
    }
    days.into_values().collect()
}

fn tallies<'a>(
    records: impl Iterator<Item = &'a Record>,
    has_failed: impl Fn(&Record) -> bool,
) -> Vec<Tally> {
    let mut groups: BTreeMap<String, Vec<&Record>> = BTreeMap::new();
    for record in records {
        let name = if record.kind == Kind::Mcp {
            format!("mcp {}", record.name)
        } else {
            record.name.clone()
        };
        groups.entry(name).or_default().push(record);
    }
    let tally = |(name, mut records): (String, Vec<&Record>)| {
        records.sort_unstable_by_key(|record| record.micros);
        Tally {
            name,
            calls: records.len(),
            failures: records.iter().filter(|record| has_failed(record)).count(),
            tokens: records.iter().map(|record| tokens(record.bytes)).sum(),
            median_ms: records[records.len() / 2].micros as f64 / 1000.0,
        }
    };
    let mut tallies: Vec<Tally> = groups.into_iter().map(tally).collect();
    tallies.sort_by_key(|tally| Reverse(tally.calls));
    tallies
}

fn most_imported(graph: Graph<'_>) -> Vec<(String, usize)> {
    let counted = graph.files().map(|file| {
        let mut importers: Vec<_> = file.importers().map(|import| import.from).collect();
        importers.dedup();
        (file, importers.len())
    });
    let mut files: Vec<_> = counted.filter(|&(_, importers)| importers > 0).collect();
    files.sort_by_key(|&(_, importers)| Reverse(importers));
    files
        .into_iter()
        .take(MOST_IMPORTED)
        .map(|(file, importers)| (file.path().into(), importers))
        .collect()
}

impl Answer for Stats {
    fn write(&self, page: &mut Page) {
        page.keep(self.coverage());
        let Saving { net_tokens, items, method } = &self.estimated_saving;
        if items.iter().any(|item| item.count > 0) {
            let outcome = if *net_tokens < 0 { "loss" } else { "saving" };
            page.keep(format_args!("Estimated net {outcome}: {} tokens", net_tokens.abs()));
            for item in items.iter().filter(|item| item.count > 0) {
                page.line(format_args!("  {:>+9}  {} ({})", item.tokens, item.what, item.count));
            }
            page.keep(format_args!("Method: {method}"));
        }
        write_tallies(page, ["Queries", "failed"], &self.commands);
        write_tallies(page, ["Denials", "overridden"], &self.denials);
        write_tallies(page, ["Added context", ""], &self.added_context);
        if let Some(traffic) = self.proxy {
            let Traffic { requests, bytes_in, duplicates, rewrites, retries, failures, .. } =
                traffic;
            page.line(format_args!(
                "Proxy, all projects: requests {requests}, bytes removed {} of {bytes_in}, \
                 duplicates {duplicates}, rewrites {rewrites}, retries {retries}, failures \
                 {failures}",
                traffic.bytes_removed()
            ));
        }
        if !self.languages.is_empty() {
            let languages =
                self.languages.iter().map(|(language, files)| format!("{language} {files}"));
            page.line(format_args!("Languages (files): {}", some_of(languages, usize::MAX)));
        }
        if !self.most_imported.is_empty() {
            page.line("Most imported (importers):");
            self.most_imported
                .iter()
                .for_each(|(path, importers)| page.line(format_args!("  {importers:>5} {path}")));
        }
    }
}

fn write_tallies(page: &mut Page, [title, failed]: [&str; 2], tallies: &[Tally]) {
    let mut row = |name: &str, [calls, tokens, time, failures]: [&str; 4]| {
        page.line(format!("{name:22}{calls:>7}{tokens:>9}{time:>11}{failures:>12}").trim_end());
    };
    if !tallies.is_empty() {
        row(title, ["calls", "tokens", "median ms", failed]);
    }
    for Tally { name, calls, failures, tokens, median_ms } in tallies {
        let failures = if failed.is_empty() { String::new() } else { failures.to_string() };
        row(
            &format!("  {name}"),
            [&calls.to_string(), &tokens.to_string(), &format!("{median_ms:.1}"), &failures],
        );
    }
}

/// Calls, failures and denials from the usage log, and the estimated net saving
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    budget: Budget,
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        let request = request.within(self.budget);
        request.ask(|cx| Ok(Stats::of(cx)))
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::testing::{Repo, answer};

    fn stats(log: &str) -> String {
        let repo = Repo::new("//- a.ts\nimport './b';\nimport './b';\n//- b.ts\n");
        let text = answer(&repo, |cx| Ok(Stats::of_log(cx.graph, &Log::parse(log))));
        text.lines().filter(|line| !line.starts_with("Method: ")).collect::<Vec<_>>().join("\n")
    }

    #[test]
    fn every_cost_is_set_against_the_gains() {
        expect![[r#"
            The usage log covers 2 days.
            Estimated net saving: 9900 tokens
                 +20100  results that denials replaced (2)
                  -1200  answers given in their place (2)
                   -300  denials that were overridden (1)
                  -1000  reads and queries after a denial (2)
                  -7200  extra requests for those two (3)
                   -500  summaries at the start (1)
            Queries                 calls   tokens  median ms      failed
              show                      2      400        8.0           1
              find                      1       75        6.0           0
              mcp explore               1     1400       20.0           0
            Denials                 calls   tokens  median ms  overridden
              large-read                2     1300        0.7           1
              identifier-search         1      200       30.0           0
            Added context           calls   tokens  median ms
              summary                   1      500        9.0
            Languages (files): typescript 2
            Most imported (importers):
                  1 b.ts"#]]
        .assert_eq(&stats(include_str!("../../../fixtures/usage/v1.jsonl")));
    }

    #[test]
    fn an_overridden_denial_is_a_loss() {
        let denial = r#"{"v":1,"kind":"denied-read","name":"large-read","bytes":400,"denial":"a","displaced":90000}"#;
        assert!(stats(denial).contains("net saving: 22400 tokens"));
        let again = r#"{"v":1,"kind":"override","denial":"a"}"#;
        assert!(stats(&format!("{denial}\n{again}")).contains("net loss: 2500 tokens"));
    }
}
