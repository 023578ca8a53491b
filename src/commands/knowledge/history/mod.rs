//! What git knows of a symbol, a file or a folder.

mod area;
mod log;

use anyhow::Result;
use area::Area;
pub use log::Commit;
use log::Log;
use serde::Serialize;

use crate::base::model::Lines;
use crate::commands::arguments::{Budget, Run};
use crate::commands::ask::{Reply, Request};
use crate::commands::versions::declarations;
use crate::graph::Context;
use crate::memory::target::SymbolOrPath;
use crate::render::cite::Definition;
use crate::render::page::count;
use crate::render::{Answer, Page};
use crate::snapshot::Symbol;

const MOST_COMMITS: usize = 50;
/// Beside what else is told of a folder.
const MOST_COMMITS_SHOWN: usize = 10;

#[derive(Serialize)]
pub struct History {
    of: String,
    /// The newest first.
    commits: Vec<Commit>,
    /// Whether there are older ones than these.
    is_cut: bool,
    /// Whether the symbol differs from its last commit.
    uncommitted: bool,
    /// Whether the clone lacks the older history.
    shallow: bool,
    #[serde(flatten)]
    area: Option<Area>,
}

impl History {
    /// With no argument, of the whole root.
    pub fn of(cx: &Context<'_>, argument: Option<&str>, since: Option<&str>) -> Result<Self> {
        let root = &cx.workspace.root;

        let target = match argument {
            Some(argument) => SymbolOrPath::of(cx, argument)
                .or_else(|miss| log::deleted(cx, argument).ok_or(miss))?,
            None => SymbolOrPath::Path(String::new()),
        };
        let log = log_of(cx, &target, since)?;
        let (mut of, mut uncommitted, mut area) = (target.place().to_string(), false, None);
        let mut commits = match &target {
            SymbolOrPath::Symbol(symbol) => {
                let (ranges, differs) = committed_lines(cx, &log, *symbol);
                (of, uncommitted) = (Definition::of(*symbol).to_string(), differs);
                log.of_lines(symbol.file().path(), &ranges, MOST_COMMITS + 1)?
            }
            SymbolOrPath::Path(path) if root.join(path).is_dir() => {
                let commits = log.of_folder(path, area::WINDOW)?;
                area = Some(Area::of(cx, &log, &commits));
                commits
            }
            SymbolOrPath::Path(path) => log.of_file(path, MOST_COMMITS + 1)?,
        };
        let is_cut = commits.len() > MOST_COMMITS;
        commits.truncate(MOST_COMMITS);
        Ok(Self { of, commits, is_cut, uncommitted, shallow: log.is_shallow(), area })
    }
}

fn log_of(cx: &Context<'_>, target: &SymbolOrPath<'_>, since: Option<&str>) -> Result<Log> {
    let path = match target {
        SymbolOrPath::Symbol(symbol) => symbol.file().path(),
        SymbolOrPath::Path(path) => path,
    };
    Log::holding(cx.workspace, path, since)
}

/// One line on the last change of a symbol or a file.
pub fn last_change(cx: &Context<'_>, target: &SymbolOrPath<'_>) -> Result<String> {
    let log = log_of(cx, target, None)?;
    let (commits, differs) = match target {
        SymbolOrPath::Symbol(symbol) => {
            let (ranges, differs) = committed_lines(cx, &log, *symbol);
            (log.of_lines(symbol.file().path(), &ranges, 1)?, differs)
        }
        SymbolOrPath::Path(path) => (log.of_file(path, 1)?, false),
    };
    Ok(match commits.first() {
        None => "not committed yet".into(),
        Some(commit) if differs => format!("not committed yet; before that {commit}"),
        Some(commit) => commit.to_string(),
    })
}

/// Git counts the lines of the last commit, which edits since may have shifted. With whether the
/// symbol has changed.
fn committed_lines(cx: &Context<'_>, log: &Log, symbol: Symbol<'_>) -> (Vec<Lines>, bool) {
    let file = symbol.file();
    let Some((old, new)) = log.text_at("HEAD", file.path()).zip(file.read(&cx.workspace.root))
    else {
        return (Vec::new(), true);
    };
    let twins = file
        .symbols()
        .filter(|it| it.name() == symbol.name() && it.qualified_name() == symbol.qualified_name());
    let now: Vec<Lines> = twins.map(Symbol::lines).collect();
    if old.lines().eq(new.lines()) {
        return (now, false);
    }
    let name = symbol.qualified_name();
    let before = declarations(file, &old).unwrap_or_default().into_iter();
    let then: Vec<Lines> =
        before.filter(|it| it.qualified_name == name).map(|it| it.lines).collect();
    let text = |text, ranges: &[Lines]| {
        Vec::from_iter(ranges.iter().flat_map(|&it| crate::render::source::slice(text, it)))
    };
    let differs = text(&old, &then) != text(&new, &now);
    (then, differs)
}

impl Answer for History {
    fn write(&self, page: &mut Page) {
        let newest = if self.is_cut { "the newest " } else { "" };
        page.keep(format_args!(
            "History of {}: {newest}{}",
            self.of,
            count(self.commits.len(), "commit")
        ));
        if self.uncommitted {
            page.keep("It has changes that are not committed.");
        }
        let shown = if self.area.is_some() { MOST_COMMITS_SHOWN } else { MOST_COMMITS };
        self.commits.iter().take(shown).for_each(|commit| page.line(commit));
        page.more(self.commits.len(), shown);
        self.area.iter().for_each(|area| area.write(page));
        if self.shallow {
            page.keep("This clone is shallow: its oldest commit stands for all before it.");
        }
    }

    fn is_empty(&self) -> bool {
        self.commits.is_empty()
    }
}

/// The commits that touched a symbol or a file; for a folder, also what changed and what changes
/// together
#[derive(clap::Args)]
pub struct Arguments {
    /// The whole root by default
    #[arg(value_name = "SYMBOL|PATH")]
    target: Option<String>,
    /// Only the commits after this git ref
    #[arg(long, value_name = "REF")]
    since: Option<String>,
    #[command(flatten)]
    budget: Budget,
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        let request = request.within(self.budget);
        request.ask(|cx| History::of(cx, self.target.as_deref(), self.since.as_deref()))
    }
}
