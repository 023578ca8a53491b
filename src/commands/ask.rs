//! What every front end does around a question: settle the root, refresh, fit the answer and sign
//! it.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde::Serialize;
use serde_json::Value;

use super::several::Several;
use crate::graph::Context;
use crate::graph::miss::Miss;
use crate::index::{self, Refreshed};
use crate::memory::usage::{Invocation, Record};
use crate::render::page::CHARS_PER_TOKEN;
use crate::render::{Answer, Page};
use crate::workspace::Workspace;
use crate::workspace::trust::{self, Caller};

/// Ends every failure that an agent sees.
pub const FALLBACK: &str = "Use your built-in read and search tools instead.";
/// Kept free for the lines that an answer may not drop, and for the footer.
const RESERVE: usize = 240;
const SHORT_HASH: usize = 9;

/// Who asks, about which folder, and in what form they want the answer.
pub struct Request<'a> {
    pub root: Option<PathBuf>,
    /// Where the caller stands.
    pub working_directory: PathBuf,
    pub caller: Caller,
    pub json: bool,
    /// In tokens, and 0 for no limit. Without one, text gets the answer's usual budget and JSON is
    /// whole.
    pub budget: Option<usize>,
    pub observer: &'a dyn Observer,
    /// For the usage log.
    pub invocation: Invocation,
}

/// Hears from a command while it runs.
pub trait Observer: Sync {
    /// It may be called from several threads, so `done` need not rise.
    fn progress(&self, task: &'static str, done: usize, total: usize);

    fn warn(&self, message: &str);
}

#[derive(Default)]
pub struct Reply {
    pub text: String,
    /// Whether nothing was found, or a check failed.
    pub is_negative: bool,
    /// For the user and not for a pipe.
    pub warnings: Vec<String>,
}

/// A workspace with its index brought up to date.
pub struct Session {
    pub workspace: Workspace,
    pub refreshed: Refreshed,
}

/// What an answer describes.
#[derive(Serialize)]
struct Provenance {
    /// Set when the root is not the project that the caller stands in.
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<String>,
    commit: Option<String>,
    /// Why the answer may be stale.
    #[serde(skip_serializing_if = "Option::is_none")]
    caveat: Option<String>,
}

impl Request<'_> {
    pub fn workspace(&self) -> Result<Workspace> {
        let root = self.root.as_deref();
        let mut workspace = trust::open(root, &self.working_directory, self.caller, index::HOST)?;
        index::assignments::check(&mut workspace.config);
        Ok(workspace)
    }

    /// Refreshes the index, and builds it if there is none.
    pub fn session(&self) -> Result<Session> {
        self.session_in(self.workspace()?)
    }

    fn session_in(&self, workspace: Workspace) -> Result<Session> {
        if !workspace.config.auto_index && !workspace.snapshot_path().exists() {
            bail!(
                "{} has no index, and auto_index is off; `codegraph index` builds one",
                workspace.root.display()
            );
        }
        self.refresh(workspace, index::Options::default())
    }

    /// Refreshes the index of a workspace, and tells the observer how far it has got.
    pub fn refresh(&self, workspace: Workspace, options: index::Options<'_>) -> Result<Session> {
        let progress = |done, total| self.observer.progress("Indexing files", done, total);
        Session::open(workspace, index::Options { progress: Some(&progress), ..options })
    }

    /// With the budget that a command's own flag sets, if it sets one.
    pub fn within(self, budget: impl Into<Option<usize>>) -> Self {
        Self { budget: budget.into().or(self.budget), ..self }
    }

    pub fn ask<A: Answer>(
        &self,
        question: impl FnOnce(&Context<'_>) -> Result<A>,
    ) -> Result<Reply> {
        let (began, workspace) = (Instant::now(), self.workspace());
        let asked_about = workspace.as_ref().ok().cloned();
        let reply =
            workspace.and_then(|workspace| self.answer(self.session_in(workspace)?, question));
        self.log(asked_about, began.elapsed(), reply.as_ref().ok());
        reply
    }

    /// Asks the same about each argument, and about each of a few namesakes that one may mean.
    pub fn ask_each<A: Answer>(
        &self,
        arguments: &[String],
        question: impl Fn(&Context<'_>, &str) -> Result<A>,
    ) -> Result<Reply> {
        self.ask(|cx| Several::of(cx, arguments, question))
    }

    /// In bytes, for an answer that chooses what to hold by its room. `usual` is in tokens.
    pub fn room(&self, usual: usize) -> usize {
        room_within(limit(self.budget.unwrap_or(usual)))
    }

    /// Without a reply, it is a failure. Without a workspace, it is logged where the caller stands.
    pub fn log(&self, workspace: Option<Workspace>, took: Duration, reply: Option<&Reply>) {
        let Invocation { kind, name, arguments } = &self.invocation;
        let record = Record::new(*kind, name, reply.map_or(0, |reply| reply.text.len()), took);
        if let Some(workspace) =
            workspace.or_else(|| Workspace::around(&self.working_directory, index::HOST).ok())
        {
            Record { failed: reply.is_none(), ..record }.with_arguments(arguments).log(&workspace);
        }
    }

    fn answer<A: Answer>(
        &self,
        session: Session,
        question: impl FnOnce(&Context<'_>) -> Result<A>,
    ) -> Result<Reply> {
        let cx = session.context()?;
        let provenance = Provenance {
            project: (!cx.workspace.is_own_project()).then(|| project(&cx)),
            commit: cx.workspace.head_commit(),
            caveat: session.refreshed.caveat.clone(),
        };
        let mut reply = match question(&cx).map_err(anyhow::Error::downcast::<Miss>) {
            Ok(answer) => self.fit(&answer, Some(&provenance), false),
            Err(Ok(miss)) => self.fit(&miss, Some(&provenance), !miss.is_ambiguous()),
            Err(Err(error)) => Err(error),
        }?;
        let problems = session.workspace.config.problems.iter();
        reply.warnings.extend(problems.map(|problem| problem.replace(char::is_control, " ")));
        Ok(reply)
    }

    /// For an answer that is not about the code, and so names no commit.
    pub fn tell(&self, answer: &impl Answer) -> Result<Reply> {
        self.fit(answer, None, false)
    }

    /// An error as the caller should read it.
    pub fn explain(&self, error: &anyhow::Error) -> String {
        match self.caller {
            Caller::Person => format!("{error:#}"),
            Caller::Agent => format!("{error:#}\n{FALLBACK}"),
        }
    }

    fn fit(
        &self,
        answer: &impl Answer,
        provenance: Option<&Provenance>,
        is_dead_end: bool,
    ) -> Result<Reply> {
        let mut warnings = Vec::new();
        let text = if self.json {
            json(answer, provenance, limit(self.budget.unwrap_or(0)))?
        } else if answer.is_for_pipe() {
            warnings.extend(provenance.and_then(|provenance| provenance.caveat.clone()));
            warnings.extend(answer.warnings());
            Page::render(usize::MAX, |page| answer.write(page))
        } else {
            let mut text =
                text(answer, provenance, limit(self.budget.unwrap_or(answer.usual_budget())));
            if is_dead_end && self.caller == Caller::Agent {
                text.extend([FALLBACK, "\n"]);
            }
            text
        };
        Ok(Reply { text, is_negative: answer.is_negative(), warnings })
    }
}

impl Session {
    pub fn open(workspace: Workspace, options: index::Options<'_>) -> Result<Self> {
        let refreshed = index::refresh(&workspace, options)?;
        workspace.repository().settle();
        if refreshed.parsed > 0 {
            index::cache::prune_daily(&workspace);
        }
        Ok(Self { workspace, refreshed })
    }

    pub fn context(&self) -> Result<Context<'_>> {
        Ok(Context { graph: self.refreshed.snapshot.graph()?, workspace: &self.workspace })
    }
}

/// `name @version - path`.
fn project(cx: &Context<'_>) -> String {
    let root = &cx.workspace.root;
    let package = cx.graph.packages().find(|package| package.folder.is_empty());
    let folder = root.file_name().unwrap_or_default().to_string_lossy();
    let name =
        package.map(|package| package.name).filter(|name| !name.is_empty()).unwrap_or(&folder);
    match package.map_or("", |package| package.version) {
        "" => format!("{name} - {}", root.display()),
        version => format!("{name} @{version} - {}", root.display()),
    }
}

fn text(answer: &impl Answer, provenance: Option<&Provenance>, limit: usize) -> String {
    let whole = Page::render(usize::MAX, |page| answer.write(page)).len();
    let room = room_within(limit);
    // An answer that fits as a whole is not held to the shares of its parts.
    let mut page = Page::new(if whole <= room { usize::MAX } else { room });
    if let Some(project) = provenance.and_then(|provenance| provenance.project.as_ref()) {
        page.keep(format_args!("Project: {project}"));
    }
    answer.write(&mut page);
    if page.is_cut() {
        page.keep(format_args!(
            "Shortened; --budget 0 gives all, about {} tokens.",
            whole.div_ceil(CHARS_PER_TOKEN)
        ));
    }
    if let Some(Provenance { commit, caveat, .. }) = provenance {
        if let Some(caveat) = caveat {
            page.keep(format_args!("Note: {caveat}"));
        }
        match commit.as_ref().and_then(|commit| commit.get(..SHORT_HASH)) {
            Some(commit) => page.keep(format_args!("[working tree on commit {commit}]")),
            None => page.keep("[files on disk, no commit]"),
        }
    }
    page.finish()
}

/// Over budget, every list is cut to the greatest length that fits, and `cut` counts the items left
/// out.
fn json(answer: &impl Answer, provenance: Option<&Provenance>, limit: usize) -> Result<String> {
    #[derive(Serialize)]
    struct Signed<'a, A> {
        #[serde(flatten)]
        answer: &'a A,
        #[serde(flatten)]
        provenance: Option<&'a Provenance>,
    }
    let signed = Signed { answer, provenance };
    let mut text = serde_json::to_string(&signed)?;
    if text.len() > limit {
        let (mut value, mut longest, mut cut) = (serde_json::to_value(&signed)?, limit, 0);
        while text.len() > limit && longest > 0 {
            longest = longest * 3 / 4;
            cut += shorten_lists(&mut value, longest);
            value["cut"] = cut.into();
            text = value.to_string();
        }
    }
    Ok(text + "\n")
}

fn shorten_lists(value: &mut Value, longest: usize) -> usize {
    match value {
        Value::Array(items) => {
            let cut = items.drain(longest.min(items.len())..).count();
            cut + items.iter_mut().map(|item| shorten_lists(item, longest)).sum::<usize>()
        }
        Value::Object(fields) => {
            fields.values_mut().map(|field| shorten_lists(field, longest)).sum()
        }
        _ => 0,
    }
}

/// A budget in bytes.
fn limit(tokens: usize) -> usize {
    if tokens == 0 { usize::MAX } else { tokens.saturating_mul(CHARS_PER_TOKEN) }
}

fn room_within(limit: usize) -> usize {
    limit - RESERVE.min(limit / 2)
}
