//! The outline of a file that is not code. It is read from the disk when it is asked for, and gives
//! headings and keys but no other text.

use anyhow::{Context as _, Result};
use serde::Serialize;

use crate::base::model::Lines;
use crate::base::{secrets, state};
use crate::graph::miss::{Candidate, Cause, Extent, Miss};
use crate::graph::{Context, select};
use crate::lang::documents::{Format, Section};
use crate::render::page::{clip, count};
use crate::render::{Answer, Page};
use crate::workspace::{WalkEntry, walk};

const LONGEST_NAME: usize = 100;
const PACKED_WIDTH: usize = 200;
/// What lies deeper is data, and no help in finding one's way.
const DEEPEST: usize = 12;

/// Its fields are named as those of a source file's outline.
#[derive(Serialize)]
pub struct Document {
    file: String,
    format: Format,
    lines: u32,
    /// Why the file is only partly parsed.
    fault: Option<String>,
    /// In the order of the text, each before those inside it.
    symbols: Vec<Entry>,
}

#[derive(Serialize)]
struct Entry {
    name: String,
    kind: &'static str,
    depth: usize,
    #[serde(flatten)]
    lines: Lines,
}

impl Document {
    /// `None` when the argument names no such file, or one that is indexed, ignored or denied.
    pub fn named(cx: &Context<'_>, argument: &str) -> Result<Option<Self>> {
        if Format::of(argument).is_none() || select::file(cx, argument).is_ok() {
            return Ok(None);
        }
        match &files_matching(cx, argument)[..] {
            [] => Ok(None),
            [path] => Self::at(cx, path).map(Some),
            paths => {
                let candidate = |path: &String| {
                    let lines = text_of(cx, path).map_or(0, |text| text.lines().count() as u32);
                    Candidate { argument: path.clone(), extent: Extent::File { lines } }
                };
                let candidates = paths.iter().map(candidate).collect();
                Err(Miss::new(argument, Cause::SeveralFiles, candidates).into())
            }
        }
    }

    fn at(cx: &Context<'_>, path: &str) -> Result<Self> {
        let format = Format::of(path).with_context(|| format!("{path} is no document"))?;
        let text = text_of(cx, path)?;
        let contents = format.read(&text);
        let entry = |Section { name, depth, lines }| Entry {
            name: clip(&secrets::masked(name), LONGEST_NAME).into_owned(),
            kind: noun(format),
            depth,
            lines,
        };
        let sections = contents.sections.into_iter().filter(|it| it.depth <= DEEPEST);
        Ok(Self {
            file: path.into(),
            format,
            lines: text.lines().count() as u32,
            fault: contents.faulty_line.map(|line| format!("syntax error on line {line}")),
            symbols: sections.map(entry).collect(),
        })
    }

    /// Keys with nothing shown inside them share a line, as `name range`.
    fn rows(&self, deepest: usize) -> Vec<String> {
        let mut entries: Vec<&Entry> = Vec::new();
        for entry in self.symbols.iter().filter(|it| it.depth <= deepest) {
            // The keys inside one line lead nowhere else, unless that line is all there is.
            let is_inside =
                |last: &&Entry| last.depth < entry.depth && last.lines.start == last.lines.end;
            if self.lines == 1 || !entries.last().is_some_and(is_inside) {
                entries.push(entry);
            }
        }
        let mut rows: Vec<String> = Vec::new();
        let mut packed_depth = None;
        for (at, Entry { name, depth, lines, .. }) in entries.iter().enumerate() {
            let indent = " ".repeat(*depth);
            let has_inner = entries.get(at + 1).is_some_and(|next| next.depth > *depth);
            let is_packed = !has_inner && self.format != Format::Markdown;
            let has_room =
                |row: &&mut String| packed_depth == Some(depth) && row.len() < PACKED_WIDTH;
            match rows.last_mut().filter(has_room) {
                _ if !is_packed => rows.push(format!("{indent}{lines} {name}")),
                Some(row) => row.push_str(&format!(", {name} {lines}")),
                None => rows.push(format!("{indent}{name} {lines}")),
            }
            packed_depth = is_packed.then_some(depth);
        }
        rows
    }
}

impl Answer for Document {
    /// Over budget, the deepest levels go first.
    fn write(&self, page: &mut Page) {
        let entries = count(self.symbols.len(), noun(self.format));
        page.keep(format_args!("{}: {}, {entries}", self.file, count(self.lines as usize, "line")));
        if let Some(fault) = &self.fault {
            page.keep(format_args!("Only partly parsed, so keys may be missing: {fault}"));
        }
        let deepest = self.symbols.iter().map(|it| it.depth).max().unwrap_or(0);
        let fitting = (1..=deepest).take_while(|&depth| page.fits(&self.rows(depth))).last();
        if fitting.unwrap_or(0) < deepest {
            page.note_cut();
        }
        // A lone title says too little, so the next level is given even if it has to be cut.
        let is_lone = self.symbols.iter().filter(|it| it.depth == 0).count() == 1;
        for row in self.rows(fitting.unwrap_or(usize::from(is_lone))) {
            page.line(row);
        }
    }
}

/// The answer about a source file, or the outline that stands in for it when the file is not code.
#[derive(Serialize)]
#[serde(untagged)]
pub enum OrDocument<A> {
    Code(A),
    Document(Document),
}

impl<A> OrDocument<A> {
    /// A document is only sought when the index has nothing of that name.
    pub fn of(cx: &Context<'_>, argument: &str, code: Result<A>) -> Result<Self> {
        match code {
            Err(error) if error.is::<Miss>() => {
                if let Some((path, _)) = select::line_range(argument)
                    && Document::named(cx, path)?.is_some()
                {
                    let reason = "only the outline of a document is given, so read those lines from the file";
                    let cause = Cause::Skipped { reason: reason.into() };
                    return Err(Miss::new(argument, cause, Vec::new()).into());
                }
                Document::named(cx, argument)?.map(Self::Document).ok_or(error)
            }
            code => code.map(Self::Code),
        }
    }
}

impl<A: Answer> Answer for OrDocument<A> {
    fn write(&self, page: &mut Page) {
        match self {
            Self::Code(answer) => answer.write(page),
            Self::Document(document) => document.write(page),
        }
    }

    fn write_among_others(&self, page: &mut Page) {
        match self {
            Self::Code(answer) => answer.write_among_others(page),
            Self::Document(document) => document.write(page),
        }
    }

    fn is_empty(&self) -> bool {
        matches!(self, Self::Code(answer) if answer.is_empty())
    }
}

fn noun(format: Format) -> &'static str {
    if format == Format::Markdown { "heading" } else { "key" }
}

/// The file at a path, or else those whose path ends in it. Only what the walk admits is found.
fn files_matching(cx: &Context<'_>, argument: &str) -> Vec<String> {
    let deny = cx.workspace.deny_rules();
    let admitted = |under: &str, is_meant: &(dyn Fn(&str) -> bool + Sync)| {
        walk(cx.workspace, &deny, under, |found| match found {
            WalkEntry::File { path, .. } if is_meant(path) => Some(path.to_owned()),
            _ => None,
        })
    };
    if let Some(path) = select::readings(cx, argument).find(|path| select::is_visible(cx, path)) {
        return admitted(&path, &|found| found == path && Format::of(found).is_some());
    }
    let ending = format!("/{}", argument.replace('\\', "/").trim_start_matches("./"));
    let mut paths = admitted("", &|found| found.ends_with(&ending));
    paths.sort_unstable();
    paths
}

fn text_of(cx: &Context<'_>, path: &str) -> Result<String, Miss> {
    let skipped = |reason: String| Miss::new(path, Cause::Skipped { reason }, Vec::new());
    let file = cx.workspace.root.join(path);
    let limit = cx.workspace.config.max_file_bytes;
    if file.metadata().is_ok_and(|it| it.len() > limit) {
        return Err(skipped(format!("larger than {limit} bytes (max_file_bytes)")));
    }
    state::read_text(&file).ok_or_else(|| skipped("it cannot be read as text".into()))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::render::outline::Outline;
    use crate::testing::{Repo, answer};

    const FILES: &str = r#"
//- .codegraphignore
local.toml
//- .claude/settings.json
{"permissions": {"deny": ["Read(./vault/**)"]}}
//- vault/keys.yml
juniper: 1
//- local.toml
juniper = 1
//- deploy/values.yml
name: hunter2
database:
  host: { name: hunter2 }
  password: hunter2
ghp_0123456789abcdefghijklmnopqrstuvwxyz: hunter2
//- docs/guide.md
# Guide
hunter2
## Tills
//- docs/old/guide.md
"#;

    fn outline(repo: &Repo, argument: &str) -> String {
        answer(repo, |cx| {
            let code = select::file(cx, argument).map(Outline::of).map_err(Into::into);
            OrDocument::of(cx, argument, code)
        })
    }

    #[test]
    fn a_document_gives_its_names_and_nothing_that_is_hidden() {
        let repo = Repo::new(FILES);
        let asked = ["values.yml", "docs/guide.md", "guide.md", "vault/keys.yml", "local.toml"];
        expect![[r#"
            deploy/values.yml: 5 lines, 6 keys
            name 1
            2-4 database
             host 3, password 4
            [masked] 5
            docs/guide.md: 3 lines, 2 headings
            1-3 Guide
             3 Tills
            `guide.md` could be 2 files; pass one of these:
              docs/guide.md  3 lines
              docs/old/guide.md  0 lines
            No file `vault/keys.yml` in the index.
            `local.toml` is not indexed: it is ignored, or in no language that codegraph reads.
        "#]]
        .assert_eq(&asked.map(|it| outline(&repo, it)).concat());
        assert_eq!(repo.graph().symbol_count(), 0);
    }

    #[test]
    fn a_range_of_a_document_is_refused_with_the_next_step() {
        let refusal = outline(&Repo::new(FILES), "values.yml:2-4");
        assert!(refusal.ends_with("so read those lines from the file.\n"), "{refusal}");
    }

    #[test]
    fn over_budget_the_deepest_keys_go_first() {
        let repo = Repo::new(FILES);
        let cx = Context { graph: repo.graph(), workspace: &repo.workspace };
        let document = Document::named(&cx, "values.yml").unwrap().unwrap();
        assert_eq!(
            Page::render(100, |page| document.write(page)),
            "deploy/values.yml: 5 lines, 6 keys\nname 1, database 2-4, [masked] 5\n"
        );
    }
}
