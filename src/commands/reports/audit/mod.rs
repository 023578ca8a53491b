//! Where the input cost of the user's own sessions went, from the client's transcripts.
//!
//! It prints numbers alone, and writes nothing: no index, and no line of the usage log.

mod costs;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use self::costs::{Conversation, LONG_CONTEXT, Share, Totals};
use crate::base::paths::resolve;
use crate::base::state::stable_hash;
use crate::clients::claude_code::transcripts::{self, Content, Record};
use crate::commands::arguments::Run;
use crate::commands::ask::{Reply, Request};
use crate::lang::Language;
use crate::render::page::count;
use crate::render::{Answer, Page};
use crate::workspace::{Workspace, git};

/// In bytes. A longer record is skipped, so that memory does not grow with the input.
const LONGEST_RECORD: u64 = 16 << 20;
/// In percent of the cost. A smaller gain is not worth a change of habit.
const WORTH_ADVISING: f64 = 2.0;

#[derive(Serialize)]
pub struct Audit {
    folder: PathBuf,
    transcripts: usize,
    unreadable_transcripts: usize,
    /// Damaged, too long, or of a type that this version does not know.
    skipped_records: u64,
    min_lines: u32,
    #[serde(flatten)]
    totals: Totals,
}

struct Auditor {
    audit: Audit,
    /// The worktrees of the repository.
    roots: Vec<PathBuf>,
    /// A resumed or forked session repeats the requests of the one that it continues.
    counted_requests: FxHashSet<u64>,
}

impl Audit {
    pub fn of(workspace: &Workspace, folder: PathBuf) -> Self {
        let roots =
            [vec![workspace.root.clone()], git::sibling_worktrees(&workspace.root)].concat();
        let candidates = transcripts::candidates(&folder, &roots);
        let audit = Self {
            folder,
            transcripts: 0,
            unreadable_transcripts: 0,
            skipped_records: 0,
            min_lines: workspace.config.min_lines,
            totals: Totals::default(),
        };
        let mut auditor = Auditor { audit, roots, counted_requests: FxHashSet::default() };
        for (path, is_own) in candidates {
            if auditor.read(&path, is_own).is_err() {
                auditor.audit.unreadable_transcripts += 1;
            }
        }
        auditor.audit
    }

    fn percent(&self, cost: f64) -> f64 {
        100.0 * cost / self.totals.cost
    }

    fn write_shares(&self, page: &mut Page) {
        let Totals { large_reads, discovery, long_context, cache_misses, .. } = &self.totals;
        page.line("Where it went (the parts overlap):");
        for (Share { count: number, cost }, what, noun) in [
            (
                large_reads,
                format!("Large reads: whole files of over {} lines", self.min_lines),
                "read",
            ),
            (discovery, "Discovery: runs of requests that only read and search".into(), "request"),
            (
                long_context,
                format!("Context carried beyond {},000 tokens", LONG_CONTEXT / 1000.0),
                "request",
            ),
            (cache_misses, "Cache misses: context that was written again".into(), "request"),
        ] {
            page.line(format_args!(
                "{:6.1}%  {what} ({})",
                self.percent(*cost),
                count(*number as usize, noun)
            ));
        }
    }

    fn write_advice(&self, page: &mut Page) {
        let savings = &self.totals.estimated_savings;
        let hooks = self.percent(savings.hooks);
        let verb = if hooks < 0.0 { "cost" } else { "saved" };
        page.line(format_args!(
            "The hooks would have {verb} an estimated {:.1}%, net of their greeting and of the \
             reads that follow an outline.",
            hooks.abs()
        ));
        let mut advice = vec![
            (
                savings.compacting,
                "about",
                "Compact at 200,000 tokens (/compact), or start a new session for a new task",
            ),
            (
                savings.one_call,
                "at most",
                "Have one call do a run of discovery (`codegraph explore`, `show A B`, `grep \
                 --source`)",
            ),
            (
                self.totals.cache_misses.cost,
                "at most",
                "Compact before a long pause, and keep one model and one set of tools in a session",
            ),
        ];
        advice.retain(|&(saving, ..)| self.percent(saving) >= WORTH_ADVISING);
        advice.sort_by(|a, b| b.0.total_cmp(&a.0));
        if !advice.is_empty() {
            page.line("What else would help:");
        }
        for (saving, hedge, step) in advice {
            page.line(format_args!("  {step}: {hedge} {:.0}%.", self.percent(saving)));
        }
    }
}

impl Auditor {
    /// `is_own` settles whose a transcript is when none of its records names a folder.
    fn read(&mut self, path: &Path, is_own: bool) -> io::Result<()> {
        if !self.starts_in_a_root(path)?.unwrap_or(is_own) {
            return Ok(());
        }
        self.audit.transcripts += 1;
        let Audit { totals, skipped_records, min_lines, .. } = &mut self.audit;
        let is_outlined = |path: &str| {
            let is_inside = Path::new(path).is_relative()
                || self.roots.iter().any(|root| Path::new(path).starts_with(root));
            is_inside && Language::of(path).is_some()
        };
        // Each agent has its conversation, and the id of its last request.
        let mut agents: FxHashMap<Option<String>, (Conversation, u64)> = FxHashMap::default();
        let mut lines = Lines::open(path)?;
        while let Some(line) = lines.next()? {
            let Some(Record { agent, content, .. }) = Record::read(line) else {
                *skipped_records += u64::from(!line.trim_ascii().is_empty());
                continue;
            };
            let (conversation, last_request) = agents.entry(agent.map(String::from)).or_default();
            match content {
                Content::Reply { id, usage, calls } => {
                    let key = stable_hash(
                        format!("{id} {:?} {:?}", usage.cache_read, usage.cache_write).as_bytes(),
                    );
                    if std::mem::replace(last_request, key) != key {
                        conversation.request(usage, !self.counted_requests.insert(key), totals);
                    }
                    calls.into_iter().for_each(|(id, purpose)| conversation.call(&id, purpose));
                }
                Content::Results(results) => {
                    for result in results {
                        conversation.result(&result, *min_lines as usize, is_outlined, totals);
                    }
                }
                Content::Compaction => conversation.compact(),
                Content::Other => {}
            }
        }
        agents.values_mut().for_each(|(conversation, _)| conversation.close_request(totals));
        Ok(())
    }

    /// `None` when no record says where the session stood.
    fn starts_in_a_root(&self, path: &Path) -> io::Result<Option<bool>> {
        let mut lines = Lines::open(path)?;
        while let Some(line) = lines.next()? {
            if let Some(cwd) = Record::read(line).and_then(|record| record.cwd) {
                let cwd = resolve(Path::new(&*cwd));
                return Ok(Some(self.roots.iter().any(|root| cwd.starts_with(root))));
            }
        }
        Ok(None)
    }
}

/// The lines of a file, through one buffer.
struct Lines {
    reader: BufReader<File>,
    line: Vec<u8>,
}

impl Lines {
    fn open(path: &Path) -> io::Result<Self> {
        Ok(Self { reader: BufReader::with_capacity(1 << 18, File::open(path)?), line: Vec::new() })
    }

    /// Of a line that is too long, only the start is given, which is no record.
    fn next(&mut self) -> io::Result<Option<&[u8]>> {
        self.line.clear();
        let length = self.reader.by_ref().take(LONGEST_RECORD).read_until(b'\n', &mut self.line)?;
        if !self.line.ends_with(b"\n") {
            self.reader.skip_until(b'\n')?;
        }
        Ok((length > 0).then_some(&self.line))
    }
}

impl Answer for Audit {
    fn write(&self, page: &mut Page) {
        if self.transcripts == 0 {
            page.keep(format_args!(
                "No transcripts of this repository are in {}. Run this after some Claude Code \
                 sessions here, or set CLAUDE_CONFIG_DIR if yours are elsewhere.",
                self.folder.display()
            ));
        } else if self.is_empty() {
            page.keep(format_args!(
                "No request was found in {}.",
                count(self.transcripts, "transcript")
            ));
        } else {
            page.line(format_args!(
                "{} in {} cost {:.0} uncached input tokens (a cache read counts as 0.1, a write \
                 as 1.25).",
                count(self.totals.requests as usize, "request"),
                count(self.transcripts, "transcript"),
                self.totals.cost
            ));
            self.write_shares(page);
            self.write_advice(page);
        }
        if self.skipped_records > 0 {
            page.keep(format_args!(
                "Skipped {}: damaged, or of an unknown type.",
                count(self.skipped_records as usize, "record")
            ));
        }
        if self.unreadable_transcripts > 0 {
            page.keep(format_args!(
                "Could not read {}; check their permissions.",
                count(self.unreadable_transcripts, "transcript")
            ));
        }
    }

    fn is_empty(&self) -> bool {
        self.totals.requests == 0
    }
}

/// Where the input cost of your Claude Code sessions in this repository went, and what would lower
/// it
#[derive(clap::Args)]
pub struct Arguments {}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        let folder = transcripts::folder()
            .context("there is no home folder; set HOME or CLAUDE_CONFIG_DIR")?;
        request.tell(&Audit::of(&request.workspace()?, folder))
    }
}
