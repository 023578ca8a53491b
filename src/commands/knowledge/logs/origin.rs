//! Which code wrote a log entry: its innermost stack frame in the project, or else the string that
//! it spells out.

use std::fmt;

use anyhow::Result;
use rayon::prelude::*;
use regex::Regex;
use serde::Serialize;

use crate::base::model::FileKind;
use crate::graph::Context;
use crate::render::source;
use crate::snapshot::{File, Graph, Symbol};

/// `a.js:3`, `"a.py", line 3`, `a.php(3)` and `a.cs:line 3`.
const FRAME: &str = r#"([\w@$+~./\\\[\]-]+\.\w{1,6})(?:\\?", line |:line |:|\()([0-9]+)"#;
const STRING: &str = r#""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`"#;
/// What a format string leaves to be filled in, and escapes.
const PLACEHOLDER: &str = r"[$#]?\{[^}]*\}|%(\(\w+\))?[-+#0-9.]*[a-zA-Z]|\$\w+|\\.";
/// A string with fewer fixed characters than this matches by chance.
const SHORTEST_TEXT: usize = 8;

#[derive(Serialize)]
pub struct Origin {
    /// `None` at the top level of a file.
    symbol: Option<String>,
    file: String,
    line: u32,
    by: &'static str,
    /// How many other strings match as well.
    rivals: usize,
}

impl Origin {
    fn at(file: File<'_>, line: u32, by: &'static str, rivals: usize) -> Self {
        Self {
            symbol: file.symbol_at(line).map(Symbol::qualified_name),
            file: file.path().into(),
            line,
            by,
            rivals,
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { symbol, file, line, by, rivals } = self;
        let rivals =
            if *rivals == 0 { String::new() } else { format!(", or {rivals} more like it") };
        write!(
            out,
            "{} {file}:{line} [by {by}{rivals}]",
            symbol.as_deref().unwrap_or("(top level)")
        )
    }
}

/// Gives the place in the code that wrote each entry, where one is found.
pub fn of(cx: &Context<'_>, entries: &[&str]) -> Result<Vec<Option<Origin>>> {
    let frame = Regex::new(FRAME)?;
    let mut origins: Vec<Option<Origin>> =
        entries.iter().map(|entry| by_frame(cx.graph, &frame, entry)).collect();
    let open: Vec<&str> = entries
        .iter()
        .zip(&origins)
        .filter(|(_, origin)| origin.is_none())
        .map(|it| *it.0)
        .collect();
    let strings = if open.is_empty() { Vec::new() } else { strings_in(cx, &open.join("\n"))? };
    for (entry, origin) in entries.iter().zip(&mut origins).filter(|(_, origin)| origin.is_none()) {
        let matching: Vec<&Literal<'_>> =
            strings.iter().filter(|literal| literal.is_in(entry)).collect();
        let best = matching.iter().map(|literal| literal.rank()).max();
        let mut best = matching.into_iter().filter(|literal| Some(literal.rank()) == best);
        *origin = best
            .next()
            .map(|literal| Origin::at(literal.file, literal.line, "its text", best.count()));
    }
    Ok(origins)
}

fn by_frame(graph: Graph<'_>, frame: &Regex, entry: &str) -> Option<Origin> {
    let mut frames = frame.captures_iter(entry).filter_map(|found| {
        let file = file_named(graph, &found[1])?;
        let line = found[2].parse().ok()?;
        (line <= file.line_count()).then_some((file, line))
    });
    let (file, line) =
        if entry.contains("most recent call last") { frames.last() } else { frames.next() }?;
    Some(Origin::at(file, line, "stack frame", 0))
}

/// The program may have run in another folder, and some languages give only a file's name.
fn file_named<'a>(graph: Graph<'a>, path: &str) -> Option<File<'a>> {
    let path = path.replace("\\\\", "/").replace('\\', "/");
    if ["node_modules/", "site-packages/", "/pkg/mod/", "/.cargo/", "/gems/"]
        .iter()
        .any(|store| path.contains(store))
    {
        return None;
    }
    let mut tails =
        [path.as_str()].into_iter().chain(path.match_indices('/').map(|(at, _)| &path[at + 1..]));
    tails.find_map(|tail| graph.file_at(tail)).or_else(|| {
        let ending = format!("/{path}");
        let mut files = graph.files().filter(|file| file.path().ends_with(&ending));
        files.next().filter(|_| files.next().is_none())
    })
}

struct Literal<'a> {
    file: File<'a>,
    line: u32,
    /// What stands between its placeholders.
    pieces: Vec<String>,
    /// Whether its line looks as if it logs or throws.
    is_said: bool,
}

impl Literal<'_> {
    fn is_in(&self, text: &str) -> bool {
        self.pieces
            .iter()
            .try_fold(text, |rest, piece| Some(rest.split_once(piece.as_str())?.1))
            .is_some()
    }

    fn length(&self) -> usize {
        self.pieces.iter().map(String::len).sum()
    }

    fn rank(&self) -> (bool, usize, bool) {
        (self.file.kind() != FileKind::Test, self.length(), self.is_said)
    }
}

/// The strings of the source that a text spells out.
fn strings_in<'a>(cx: &Context<'a>, text: &str) -> Result<Vec<Literal<'a>>> {
    let string = Regex::new(STRING)?;
    let placeholder = Regex::new(PLACEHOLDER)?;
    let in_file = |file: File<'a>| {
        let source = file.read(&cx.workspace.root).unwrap_or_default();
        let mut literals = Vec::new();
        for (code, line) in source.lines().zip(1..).filter(|(code, _)| !source::is_comment(code)) {
            for found in string.find_iter(code).filter(|found| found.len() >= SHORTEST_TEXT + 2) {
                let pieces = placeholder.split(&found.as_str()[1..found.len() - 1]).map(str::trim);
                let pieces = pieces.filter(|piece| !piece.is_empty()).map(str::to_owned).collect();
                let mut literal = Literal { file, line, pieces, is_said: false };
                if literal.length() >= SHORTEST_TEXT && literal.is_in(text) {
                    let before = code[..found.start()].to_lowercase();
                    let says = [
                        "log", "print", "console", "err", "warn", "info", "debug", "raise",
                        "throw", "panic",
                    ];
                    literal.is_said = says.iter().any(|word| before.contains(word));
                    // A single word is as likely a key or a name.
                    literals.extend(
                        (literal.is_said || found.as_str().contains(' ')).then_some(literal),
                    );
                }
            }
        }
        literals
    };
    Ok(Vec::from_iter(cx.graph.files()).into_par_iter().flat_map_iter(in_file).collect())
}
