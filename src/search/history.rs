//! What the repository's commits say about a question: which files change often, which changed for
//! messages like it, and which change together.
//!
//! Asking git takes longer than the rest of a question, so the commits are kept until `HEAD` moves.

use std::fs;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::keywords::idf;
use super::question::Question;
use super::terms::{Term, Vocabulary};
use super::weights;
use crate::base::state;
use crate::index::EXTRACTOR_VERSION;
use crate::snapshot::{File, Graph};
use crate::workspace::{Workspace, git};

const CACHE_FILE: &str = "commits";
const MOST_COMMITS: &str = "--max-count=1500";
/// A wider commit is an import or a sweep, and says nothing about any one file.
const MOST_FILES: usize = 15;
/// Of a message. What follows is detail and trailers.
const MOST_TERMS: usize = 40;

#[derive(Default, Serialize, Deserialize)]
struct Log {
    /// The commit and the extractor that it was made for.
    key: (String, u32),
    /// The newest first.
    commits: Vec<Commit>,
}

/// It holds hashes alone, so a file that is denied later leaves no name in the cache.
#[derive(Serialize, Deserialize)]
struct Commit {
    /// Sorted.
    terms: Vec<Term>,
    paths: Vec<u64>,
}

/// The commits that touched indexed files. Each result is indexed by file id, and runs from 0 to 1.
pub struct History<'a> {
    commits: Vec<(Vec<Term>, Vec<File<'a>>)>,
    file_count: usize,
}

impl<'a> History<'a> {
    /// Empty outside git, and when git fails: a ranking can do without it.
    pub fn of(workspace: &Workspace, graph: Graph<'a>) -> Self {
        let log = Log::of(workspace).unwrap_or_default();
        let wanted = graph.files().filter(|_| !log.commits.is_empty());
        let files: FxHashMap<u64, File<'a>> =
            wanted.map(|file| (path_key(file.path()), file)).collect();
        let placed = |commit: Commit| {
            let touched: Vec<File<'a>> =
                commit.paths.iter().filter_map(|path| files.get(path)).copied().collect();
            (!touched.is_empty()).then_some((commit.terms, touched))
        };
        Self {
            commits: log.commits.into_iter().filter_map(placed).collect(),
            file_count: graph.file_count(),
        }
    }

    /// How often each file changed, with recent commits counting for more.
    pub fn churn(&self) -> Vec<f32> {
        self.spread(|age, _| 1.0 / (1.0 + age as f32 / weights::CHURN_HALF_LIFE))
    }

    /// How much the messages of each file's commits resemble the question.
    pub fn resemblance(&self, question: &Question) -> Vec<f32> {
        let holds = |terms: &[Term], term: Term| terms.binary_search(&term).is_ok();
        let worth = |concept: &super::question::Concept| {
            let term = concept.terms[0].0;
            let holders = self.commits.iter().filter(|(terms, _)| holds(terms, term)).count();
            (term, concept.weight * idf(holders, self.commits.len()))
        };
        let asked: Vec<(Term, f32)> = question.concepts.iter().map(worth).collect();
        self.spread(|_, (terms, _)| {
            let shared: f32 = asked.iter().filter(|it| holds(terms, it.0)).map(|it| it.1).sum();
            (shared / (terms.len().max(4) as f32).powf(0.25)).powf(weights::RESEMBLANCE_POWER)
        })
    }

    /// The share of a file's commits that changed each other file too.
    pub fn companions(&self, file: File<'a>) -> Vec<f32> {
        let mut shares = vec![0.0; self.file_count];
        let own =
            || self.commits.iter().map(|(_, files)| files).filter(|files| files.contains(&file));
        // The two that are added keep a single shared commit from counting as a habit.
        let each = 1.0 / (own().count() + 2) as f32;
        for other in own().flatten().filter(|&&other| other != file) {
            shares[other.id().index()] += each;
        }
        shares
    }

    /// Shares each commit's worth among its files. The root flattens the lead of the busiest.
    fn spread(&self, worth: impl Fn(usize, &(Vec<Term>, Vec<File<'a>>)) -> f32) -> Vec<f32> {
        let mut sums = vec![0.0; self.file_count];
        for (age, commit) in self.commits.iter().enumerate() {
            let each = worth(age, commit) / (commit.1.len() as f32).sqrt();
            commit.1.iter().for_each(|file| sums[file.id().index()] += each);
        }
        super::scale(&mut sums);
        sums.into_iter().map(f32::sqrt).collect()
    }
}

impl Log {
    fn of(workspace: &Workspace) -> Option<Self> {
        let key = (workspace.head_commit()?, EXTRACTOR_VERSION);
        let path = workspace.cache_dir().join(CACHE_FILE);
        let kept = fs::read(&path).ok().and_then(|bytes| postcard::from_bytes::<Self>(&bytes).ok());
        if let Some(log) = kept.filter(|log| log.key == key) {
            return Some(log);
        }
        let log = Self { commits: read_commits(workspace, &key.0)?, key };
        let _ = state::replace_private(&path, &postcard::to_stdvec(&log).ok()?);
        Some(log)
    }
}

/// Names alone are asked for, so git runs no diff driver and needs no file's content.
fn read_commits(workspace: &Workspace, head: &str) -> Option<Vec<Commit>> {
    let options = [
        "log",
        "-z",
        "--format=%x01%B%x00",
        "--name-only",
        "--no-renames",
        "--no-merges",
        "--relative",
        "--no-show-signature",
        "--no-notes",
        "--encoding=UTF-8",
        MOST_COMMITS,
        head,
        "--",
    ];
    let output = git::run_offline(&workspace.root, options).ok()?;
    let mut vocabulary = Vocabulary::default();
    let commit = |record: &str| {
        let (message, paths) = record.split_once('\0')?;
        let paths = paths
            .split('\0')
            .map(|path| path.trim_start_matches('\n'))
            .filter(|path| !path.is_empty());
        let paths: Vec<u64> = paths.take(MOST_FILES + 1).map(path_key).collect();
        let mut terms: Vec<Term> = vocabulary.terms(message).take(MOST_TERMS).collect();
        terms.sort_unstable();
        terms.dedup();
        (paths.len() <= MOST_FILES).then_some(Commit { terms, paths })
    };
    Some(output.split('\x01').filter_map(commit).collect())
}

fn path_key(path: &str) -> u64 {
    std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, path)
}
