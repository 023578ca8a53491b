//! PostToolUse after a search: the symbols around its hits, so that the next read can be exact or
//! need not happen.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use super::access::{require_permitted, with_graph};
use super::event::Event;
use super::job;
use super::ledger::{Ledger, Topic};
use super::rule::{Decision, HookOutput, Rule, require};
use super::shell::RanSearch;
use crate::base::paths::native;
use crate::render::source;
use crate::snapshot::{File, Graph, Symbol};
use crate::workspace::Workspace;

const MOST_CHARS: usize = 1500;
const HEADING: &str = "codegraph: these hits are in\n";
/// After a wider search the next step is a narrower one, not a read.
const MOST_HITS: usize = 60;
/// With more, a read follows only for a definition that was searched for.
const MOST_SYMBOLS: usize = 3;
const MOST_DEFINITIONS: usize = 6;
const LONGEST_BODY: u32 = 20;
/// The range of a longer type is of no use for a hit between its members.
const LONGEST_OWNER: u32 = 200;

/// A line of output in the form `path:line:text`, or `line:text` from a search of one file.
struct Printed<'a> {
    path: &'a str,
    line: u32,
    text: &'a str,
}

struct Fact<'a> {
    symbol: Symbol<'a>,
    /// The numbered source of a short symbol whose definition was searched for.
    body: Option<String>,
}

pub fn decide(event: &Event, searches: &[RanSearch], stdout: &str) -> Decision {
    let printed: Vec<Printed<'_>> =
        stdout.lines().filter_map(Printed::read).take(MOST_HITS + 1).collect();
    require(!printed.is_empty(), Rule::NoHits)?;
    require(printed.len() <= MOST_HITS, Rule::TooManyHits)?;
    let workspace = event.workspace()?;
    let decision = with_graph(&workspace, |graph| {
        let finder = Finder { workspace: &workspace, graph, event, searches, stdout };
        let mut facts = finder.facts(&printed)?;
        if facts.len() > MOST_SYMBOLS {
            facts.retain(|fact| fact.body.is_some());
        }
        require((1..=MOST_DEFINITIONS).contains(&facts.len()), Rule::TooManyHits)?;
        require_permitted(&workspace, graph)?;
        tell(facts, graph.root(), &event.ledger(&workspace)?)
    });
    job::catch_up_after(decision, &workspace)
}

impl<'a> Printed<'a> {
    fn read(output: &'a str) -> Option<Self> {
        let mut starts =
            [0].into_iter().chain(output.match_indices(':').map(|(at, _)| at + 1)).take(3);
        starts.find_map(|start| {
            let (number, text) = output[start..].split_once(':')?;
            Some(Self {
                path: &output[..start.saturating_sub(1)],
                line: number.parse().ok()?,
                text,
            })
        })
    }
}

struct Finder<'a, 'g> {
    workspace: &'a Workspace,
    graph: Graph<'g>,
    event: &'a Event,
    searches: &'a [RanSearch],
    stdout: &'a str,
}

impl<'g> Finder<'_, 'g> {
    fn facts(&self, printed: &[Printed<'_>]) -> Result<Vec<Fact<'g>>, Rule> {
        let mut by_path: BTreeMap<&str, Vec<&Printed<'_>>> = BTreeMap::new();
        for hit in printed {
            by_path.entry(hit.path).or_default().push(hit);
        }
        let (mut facts, mut silence) = (BTreeMap::new(), Rule::NotIndexed);
        for (file, hits) in by_path
            .iter()
            .flat_map(|(path, hits)| self.files(path).into_iter().map(move |it| (it, hits)))
        {
            let Some(text) = file.read(&self.workspace.root) else {
                silence = Rule::Stale;
                continue;
            };
            if silence != Rule::Stale {
                silence = Rule::NothingToAdd;
            }
            let lines: Vec<&str> = text.lines().collect();
            // Only the file can confirm that this output is a hit in it.
            let is_true = |hit: &&&Printed<'_>| {
                lines
                    .get((hit.line as usize).wrapping_sub(1))
                    .is_some_and(|line| line.trim() == hit.text.trim())
            };
            for fact in hits.iter().filter(is_true).filter_map(|hit| self.fact(file, &text, hit)) {
                facts.entry(fact.symbol).or_insert(fact);
            }
        }
        require(!facts.is_empty(), silence)?;
        Ok(facts.into_values().collect())
    }

    /// The wholly parsed files that a printed path may stand for.
    fn files(&self, printed: &str) -> Vec<File<'g>> {
        let paths = self.searches.iter().flat_map(|search| {
            let operands =
                search.operands.iter().map(String::as_str).filter(|_| printed.is_empty());
            let cwd = &self.event.cwd;
            let moved_to = native(&search.folder.to_string_lossy());
            let folders = [cwd.join(&moved_to), self.start().join(&moved_to), cwd.clone()];
            operands
                .chain([printed])
                .flat_map(move |path| folders.clone().map(|folder| folder.join(native(path))))
        });
        let files = paths.filter_map(|path| self.graph.file_at(&self.workspace.relative(&path)?));
        let mut files: Vec<File<'g>> = files.filter(|file| file.fault().is_none()).collect();
        files.sort_unstable();
        files.dedup();
        files
    }

    /// Where the command line began, if the client has followed its `cd`s, as Claude Code does.
    /// Whether it has is not known, so hits are sought from each folder that it may mean.
    fn start(&self) -> &Path {
        let cwd = self.event.cwd.as_path();
        let moved_by = self.searches.last().map(|search| search.folder.components());
        let parts = moved_by.into_iter().flatten().filter(|part| *part != Component::CurDir);
        let moved_by: PathBuf = parts.collect();
        let depth = if cwd.ends_with(&moved_by) { moved_by.components().count() } else { 0 };
        cwd.ancestors().nth(depth).unwrap_or(cwd)
    }

    /// Whether the output has a line of a file: as a hit with the mark `:`, or as context with `-`.
    fn shows(&self, path: &str, line: u32, mark: char) -> bool {
        let start = if path.is_empty() {
            format!("{line}{mark}")
        } else {
            format!("{path}{mark}{line}{mark}")
        };
        self.stdout.lines().any(|output| output.starts_with(&start))
    }

    fn fact(&self, file: File<'g>, text: &str, hit: &Printed<'_>) -> Option<Fact<'g>> {
        let symbol =
            file.symbol_at(hit.line)?.with_owners().find(|symbol| symbol.lines().count() > 1)?;
        let lines = symbol.lines();
        let is_between_members =
            lines.count() > LONGEST_OWNER && hit.line != symbol.line() && symbol.kind().is_type();
        let is_shown = |line| self.shows(hit.path, line, ':') || self.shows(hit.path, line, '-');
        // An agent that asked for context has what it wanted, and seldom reads on.
        let has_context = self.shows(hit.path, hit.line + 1, '-');
        if is_between_members || has_context || is_shown(symbol.line()) && is_shown(lines.end) {
            return None;
        }
        let mut operands = self.searches.iter().flat_map(|search| &search.operands);
        let was_sought =
            hit.line == symbol.line() && operands.any(|operand| operand.contains(symbol.name()));
        let body = (was_sought && lines.count() <= LONGEST_BODY)
            .then(|| source::numbered(text, lines, usize::MAX));
        Some(Fact { symbol, body })
    }
}

impl Fact<'_> {
    fn topic(&self, root: &str) -> Topic {
        let (path, lines) = (self.symbol.file().path(), self.symbol.lines().to_string());
        Topic::of(&[
            "around",
            root,
            path,
            self.symbol.name(),
            &lines,
            self.body.as_deref().unwrap_or_default(),
        ])
    }

    fn line(&self) -> String {
        format!(
            "  {} {} {}\n",
            self.symbol.lines(),
            self.symbol.kind(),
            self.symbol.qualified_name()
        )
    }
}

fn tell(mut facts: Vec<Fact<'_>>, root: &str, ledger: &Ledger) -> Decision {
    // Ranges come first: a body is added only with the room that is left when all of them are in.
    let ranges: usize =
        facts.iter().map(|fact| fact.line().len() + fact.symbol.file().path().len() + 1).sum();
    let mut room = MOST_CHARS.saturating_sub(HEADING.len() + ranges);
    for fact in &mut facts {
        fact.body.take_if(|body| body.len() >= room);
        room -= fact.body.as_ref().map_or(0, |body| body.len() + 1);
    }
    let is_outlined =
        |fact: &Fact<'_>| ledger.was_denied(Topic::outline(root, fact.symbol.file().path()));
    facts.retain(|fact| {
        !ledger.was_told(fact.topic(root)) && (fact.body.is_some() || !is_outlined(fact))
    });

    let (mut text, mut told, mut last_file) = (HEADING.to_owned(), Vec::new(), None);
    for fact in facts {
        let file = fact.symbol.file();
        let path =
            if last_file == Some(file) { String::new() } else { format!("{}\n", file.path()) };
        let body =
            fact.body.as_ref().map(|body| format!("{}\n", body.trim_end())).unwrap_or_default();
        let entry = format!("{path}{}{body}", fact.line());
        if text.len() + entry.len() <= MOST_CHARS {
            text += &entry;
            last_file = Some(file);
            told.extend([fact.topic(root), Fact { body: None, ..fact }.topic(root)]);
        }
    }
    require(!told.is_empty(), Rule::AlreadyTold)?;
    ledger.record_told(told)?;
    Ok(HookOutput::new(Rule::EnclosingSymbols, text))
}

#[cfg(test)]
mod tests {
    use super::Printed;

    #[test]
    fn a_hit_is_read_with_or_without_its_path() {
        let read = |output| Printed::read(output).map(|hit| (hit.path, hit.line, hit.text));
        assert_eq!(read("12:a ? 1:2"), Some(("", 12, "a ? 1:2")));
        assert_eq!(read("src/a.ts:12: b:3:"), Some(("src/a.ts", 12, " b:3:")));
        assert_eq!(read(r"C:\a.ts:12:b"), Some((r"C:\a.ts", 12, "b")));
        assert_eq!(read("src/a.ts-12-context"), None);
    }
}
