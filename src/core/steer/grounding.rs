//! UserPromptSubmit: where the identifiers and files that a prompt names are, so that the agent
//! need not search.

use std::cmp::Reverse;
use std::path::Path;

use super::access::{require_permitted, with_graph};
use super::event::Event;
use super::job;
use super::ledger::Topic;
use super::rule::{Decision, HookOutput, Rule, require};
use crate::base::mentions::{Form, Mention, mentions};
use crate::base::model::SymbolFlags;
use crate::graph::select::sort_by_prominence;
use crate::render::page::{clip, some_of};
use crate::snapshot::{File, Graph, Symbol};
use crate::workspace::Workspace;

const MOST_CHARS: usize = 1200;
const MOST_NAMES: usize = 8;
const HEADING: &str = "codegraph: where the names in this prompt are\n";
/// With more namesakes, the prompt does not say which one it means.
const MOST_NAMESAKES: usize = 3;
const LONGEST_DOC: usize = 120;
const SYMBOLS_OF_A_FILE: usize = 4;

pub fn decide(event: &Event, prompt: &str) -> Decision {
    let mentions = mentions(prompt);
    require(!mentions.is_empty(), Rule::NothingNamed)?;
    let workspace = event.workspace()?;
    let decision = with_graph(&workspace, |graph| {
        let (mut facts, mut silence) = (Vec::new(), Rule::NothingNamed);
        for mention in mentions {
            match fact(mention, graph, &workspace, &event.cwd) {
                Ok(fact) if !facts.contains(&fact) => facts.push(fact),
                Err(Rule::Stale) => silence = Rule::Stale,
                _ => {}
            }
        }
        require(!facts.is_empty(), silence)?;
        require_permitted(&workspace, graph)?;
        let ledger = event.ledger(&workspace)?;
        let (mut text, mut told) = (HEADING.to_owned(), Vec::new());
        for fact in facts {
            let topic = Topic::of(&["named", graph.root(), &fact]);
            if !ledger.was_told(topic)
                && told.len() < MOST_NAMES
                && text.len() + fact.len() <= MOST_CHARS
            {
                text += &fact;
                told.push(topic);
            }
        }
        require(!told.is_empty(), Rule::AlreadyTold)?;
        ledger.record_told(told)?;
        Ok(HookOutput::new(Rule::NamedInPrompt, text))
    });
    job::catch_up_after(decision, &workspace)
}

fn fact(
    mention: Mention<'_>,
    graph: Graph<'_>,
    workspace: &Workspace,
    cwd: &Path,
) -> Result<String, Rule> {
    if let Some(file) = file_named(mention.text, graph, workspace, cwd) {
        require(file.is_fresh(&workspace.root), Rule::Stale)?;
        return Ok(describe_file(file));
    }
    let symbols = symbols_named(mention, graph);
    require((1..=MOST_NAMESAKES).contains(&symbols.len()), Rule::NothingNamed)?;
    require(symbols.iter().all(|symbol| symbol.file().is_fresh(&workspace.root)), Rule::Stale)?;
    Ok(symbols.into_iter().map(describe_symbol).collect())
}

fn file_named<'a>(
    text: &str,
    graph: Graph<'a>,
    workspace: &Workspace,
    cwd: &Path,
) -> Option<File<'a>> {
    let path = text.split([':', '#']).next().filter(|path| path.contains('.'))?;
    let exact =
        graph.file_at(path).or_else(|| graph.file_at(&workspace.relative(&cwd.join(path))?));
    exact.or_else(|| {
        let ending = format!("/{path}");
        let mut files = graph.files().filter(|file| file.path().ends_with(&ending));
        files.next().filter(|_| files.next().is_none())
    })
}

fn symbols_named<'a>(mention: Mention<'_>, graph: Graph<'a>) -> Vec<Symbol<'a>> {
    let mut parts = mention.text.rsplit(['.', '#', ':']).filter(|part| !part.is_empty());
    let (name, owner) = (parts.next().unwrap_or_default(), parts.next());
    let is_meant = |symbol: &Symbol<'a>| {
        let owner_name = symbol.receiver().or(symbol.owner().map(Symbol::name));
        !symbol.flags().contains(SymbolFlags::LOCAL)
            && (mention.form == Form::Code || symbol.kind().is_type() && symbol.is_exported())
            // `editor.zoom` is how people write `Editor.zoom`.
            && owner.is_none_or(|owner| owner_name.is_some_and(|name| name.eq_ignore_ascii_case(owner)))
    };
    let mut symbols: Vec<Symbol<'a>> = graph.symbols_named(name).filter(is_meant).collect();
    sort_by_prominence(&mut symbols);
    let best_kind = symbols.first().map(|symbol| symbol.file().kind());
    symbols.retain(|symbol| Some(symbol.file().kind()) == best_kind);
    symbols
}

fn describe_symbol(symbol: Symbol<'_>) -> String {
    let (kind, name, path) = (symbol.kind(), symbol.qualified_name(), symbol.file().path());
    format!("{kind} {name} {path}:{}{}\n", symbol.lines(), doc_suffix(symbol.doc()))
}

fn describe_file(file: File<'_>) -> String {
    let mut symbols: Vec<Symbol<'_>> =
        file.symbols().filter(|symbol| symbol.owner().is_none()).collect();
    symbols.sort_by_key(|symbol| (!symbol.is_exported(), Reverse(symbol.lines().count())));
    let names = some_of(
        symbols.iter().map(|symbol| format!("{} {}", symbol.name(), symbol.lines())),
        SYMBOLS_OF_A_FILE,
    );
    let defines = if names.is_empty() { names } else { format!(" ({names})") };
    format!("file {}:1-{}{defines}{}\n", file.path(), file.line_count(), doc_suffix(file.doc()))
}

fn doc_suffix(doc: &str) -> String {
    if doc.is_empty() { String::new() } else { format!(" - {}", clip(doc, LONGEST_DOC)) }
}
