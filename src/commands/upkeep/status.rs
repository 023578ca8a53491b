//! The state of the index, and what it leaves out.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::Result;
use serde::Serialize;

use super::trust::TrustedRoots;
use crate::commands::arguments::{Budget, Run};
use crate::commands::ask::{Reply, Request, Session};
use crate::render::page::{count, some_of};
use crate::render::{Answer, Page};
use crate::snapshot::Graph;
use crate::workspace::Workspace;
use crate::{index, summary};

const MOST_EXTENSIONS_SHOWN: usize = 20;

#[derive(Serialize)]
pub struct Status {
    root: String,
    state: State,
    /// Why the index is not simply fresh.
    detail: Option<String>,
    commit: Option<String>,
    cache: String,
    data: String,
    #[serde(flatten)]
    contents: Option<Contents>,
    mode: &'static str,
    deny_rules: usize,
    trusted_roots: Vec<String>,
    config_problems: Vec<String>,
    last_failure: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Fresh,
    /// The refresh could not be made or saved.
    Doubtful,
    Missing,
    Failed,
}

/// What an index holds.
#[derive(Serialize)]
pub struct Contents {
    files: usize,
    symbols: usize,
    bytes: usize,
    /// Since the index last had to change.
    age_seconds: u64,
    /// The files that this refresh parsed, and those that it linked.
    parsed: usize,
    linked: usize,
    languages: Vec<(String, usize)>,
    /// Those of the languages that are in the light tier.
    outlined_languages: Vec<String>,
    /// Extensions of files in no indexed language, the commonest first.
    unindexed: Vec<(String, u32)>,
    skipped: Vec<Omission>,
    partial: Vec<Omission>,
    /// The lines of `.gitattributes` that name a language which is not read.
    unknown_attributes: Vec<String>,
}

#[derive(Serialize)]
struct Omission {
    path: String,
    reason: String,
}

impl Status {
    /// Refreshes an index that exists, and builds none.
    pub fn of(workspace: Workspace) -> Self {
        let refresh = || -> Result<(Contents, Option<String>)> {
            let session = Session::open(workspace.clone(), index::Options::default())?;
            Ok((Contents::of(&session)?, session.refreshed.caveat))
        };
        let (state, detail, contents) = match workspace.snapshot_path().exists().then(refresh) {
            None => (State::Missing, None, None),
            Some(Err(error)) => (State::Failed, Some(format!("{error:#}")), None),
            Some(Ok((contents, None))) => (State::Fresh, None, Some(contents)),
            Some(Ok((contents, caveat))) => (State::Doubtful, caveat, Some(contents)),
        };
        Self {
            root: workspace.root.display().to_string(),
            state,
            detail,
            commit: workspace.head_commit(),
            cache: workspace.cache_dir().display().to_string(),
            data: workspace.data_dir().display().to_string(),
            contents,
            mode: workspace.config.mode.name(),
            deny_rules: workspace.deny_rules().count(),
            trusted_roots: TrustedRoots::of(&workspace.config).trusted_roots,
            last_failure: index::last_failure(&workspace),
            config_problems: workspace.config.problems,
        }
    }
}

impl Contents {
    fn of(session: &Session) -> Result<Self> {
        let graph: Graph<'_> = session.context()?.graph;
        let omission =
            |(path, reason): (&str, &str)| Omission { path: path.into(), reason: reason.into() };
        let mut unindexed: Vec<(String, u32)> =
            graph.unindexed().map(|(end, files)| (end.into(), files)).collect();
        unindexed.sort_by_key(|&(_, files)| std::cmp::Reverse(files));
        let age =
            SystemTime::now().duration_since(UNIX_EPOCH + Duration::from_nanos(graph.swept_at()));
        Ok(Self {
            files: graph.file_count(),
            symbols: graph.symbol_count(),
            bytes: session.refreshed.snapshot.size(),
            age_seconds: age.unwrap_or_default().as_secs(),
            parsed: session.refreshed.parsed,
            linked: session.refreshed.linked,
            languages: summary::languages(graph),
            outlined_languages: outlined_languages(graph),
            unindexed,
            skipped: graph.skipped().map(omission).collect(),
            partial: graph
                .files()
                .filter_map(|file| Some((file.path(), file.fault()?)))
                .map(omission)
                .collect(),
            unknown_attributes: session.refreshed.unknown_attributes.clone(),
        })
    }

    fn size(&self) -> String {
        format!(
            "{}, {}, {}",
            count(self.files, "file"),
            count(self.symbols, "symbol"),
            megabytes(self.bytes as u64)
        )
    }

    fn write(&self, page: &mut Page) {
        page.keep(format_args!("Contents: {}", self.size()));
        let languages = self.languages.iter().map(|(name, files)| format!("{name} {files}"));
        page.keep(format_args!("Languages: {}", or_none(some_of(languages, usize::MAX))));
        if !self.outlined_languages.is_empty() {
            page.keep(format_args!(
                "Light tier, with symbols but no resolved uses: {}",
                self.outlined_languages.join(", ")
            ));
        }
        if !self.unindexed.is_empty() {
            let extensions =
                self.unindexed.iter().map(|(extension, files)| format!(".{extension} {files}"));
            page.keep(format_args!(
                "In no indexed language: {}",
                some_of(extensions, MOST_EXTENSIONS_SHOWN)
            ));
        }
        self.unknown_attributes.iter().for_each(|line| page.line(line));
        for (title, omissions) in [("Skipped", &self.skipped), ("Partly parsed", &self.partial)] {
            page.keep(format_args!("{title}: {}", omissions.len()));
            page.part(40, |page| {
                omissions
                    .iter()
                    .for_each(|it| page.line(format_args!("  {}: {}", it.path, it.reason)))
            });
        }
    }
}

impl Answer for Status {
    fn write(&self, page: &mut Page) {
        page.keep(format_args!("Root: {}", self.root));
        let detail = self.detail.as_deref().unwrap_or_default();
        let age = age(self.contents.as_ref().map_or(0, |contents| contents.age_seconds));
        page.keep(match self.state {
            State::Fresh => format!("Index: fresh, last changed {age} ago"),
            State::Doubtful => format!("Index: last changed {age} ago; {detail}"),
            State::Missing => "Index: none yet; `codegraph index` builds it".into(),
            State::Failed => format!("Index: cannot be refreshed: {detail}"),
        });
        page.keep(format_args!("Commit: {}", self.commit.as_deref().unwrap_or("none")));
        page.keep(format_args!("Cache: {}", self.cache));
        page.keep(format_args!("Data: {}", self.data));
        if let Some(contents) = &self.contents {
            contents.write(page);
        }
        page.keep(format_args!("Hook mode: {}", self.mode));
        if self.deny_rules > 0 {
            page.keep(format_args!(
                "Hidden: what {} of Claude Code's settings cover",
                count(self.deny_rules, "Read pattern")
            ));
        }
        page.keep(format_args!("Trusted roots: {}", or_none(self.trusted_roots.join(", "))));
        self.config_problems
            .iter()
            .for_each(|problem| page.keep(format_args!("Config problem: {problem}")));
        page.keep(format_args!(
            "Newest failure: {}",
            self.last_failure.as_deref().unwrap_or("none")
        ));
    }

    fn is_empty(&self) -> bool {
        self.state == State::Failed
    }
}

/// The outcome of a refresh that was asked for.
#[derive(Serialize)]
pub struct Indexed {
    #[serde(flatten)]
    contents: Contents,
    milliseconds: u128,
    caveat: Option<String>,
    /// How many symbols got a new vector, when that was asked for.
    pub embedded: Option<usize>,
}

impl Indexed {
    pub fn of(session: &Session, took: Duration) -> Result<Self> {
        let caveat = session.refreshed.caveat.clone();
        Ok(Self {
            contents: Contents::of(session)?,
            milliseconds: took.as_millis(),
            caveat,
            embedded: None,
        })
    }
}

impl Answer for Indexed {
    fn write(&self, page: &mut Page) {
        let Contents { parsed, skipped, partial, .. } = &self.contents;
        page.keep(format_args!(
            "Indexed {}; parsed {parsed} in {} ms",
            self.contents.size(),
            self.milliseconds
        ));
        if !(skipped.is_empty() && partial.is_empty()) {
            page.keep(format_args!(
                "{} skipped, {} partly parsed; `codegraph status` says why",
                skipped.len(),
                partial.len()
            ));
        }
        self.contents.unknown_attributes.iter().for_each(|line| page.line(line));
        self.embedded.inspect(|&symbols| {
            page.keep(format_args!("Embedded {}", count(symbols, "new symbol")))
        });
        self.caveat.iter().for_each(|caveat| page.keep(format_args!("Note: {caveat}")));
    }

    /// An index that was not saved is not what was asked for.
    fn is_empty(&self) -> bool {
        self.caveat.is_some()
    }
}

pub fn megabytes(bytes: u64) -> String {
    format!("{:.1} MB", bytes as f64 / 1e6)
}

fn age(seconds: u64) -> String {
    let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
    let (length, unit) =
        units.into_iter().find(|&(length, _)| seconds >= length).unwrap_or((1, "second"));
    count((seconds / length) as usize, unit)
}

fn or_none(list: String) -> String {
    if list.is_empty() { "none".into() } else { list }
}

/// The state of the index, and what it leaves out
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    budget: Budget,
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        let request = request.within(self.budget);
        request.tell(&Status::of(request.workspace()?))
    }
}

fn outlined_languages(graph: crate::snapshot::Graph<'_>) -> Vec<String> {
    let outlined = graph.files().map(|file| file.language()).filter(|it| it.is_outlined);
    let names: BTreeSet<&str> = outlined.map(|language| language.name).collect();
    names.into_iter().map(String::from).collect()
}
