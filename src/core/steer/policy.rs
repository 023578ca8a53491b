//! Which calls are denied. A pure function of the call, the graph and what the agent was denied
//! before.

use super::call::{Call, Part, Search};
use super::ledger::{Ledger, Topic};
use super::pattern::Named;
use super::rule::{Rule, require};
use crate::base::model::{EdgeKind, Lines, SymbolKind};
use crate::base::paths::is_within;
use crate::graph::select::sort_by_prominence;
use crate::snapshot::{File, Graph, Symbol};
use crate::workspace::{Config, Mode};

const SHORTEST_FRAGMENT: usize = 5;
const MOST_LEADS: usize = 5;

/// What a denial would hold in place of the call's result.
pub enum Answer<'a> {
    Outline(File<'a>),
    Source(Symbol<'a>),
    Hits(Lookup<'a>),
    /// The result of each part of a chain, with outlines in place of these files.
    Parts(Vec<File<'a>>),
}

/// A search, as the index understands it.
pub struct Lookup<'a> {
    pub rule: Rule,
    pub named: Named,
    /// What it is a search for.
    pub symbols: Vec<Symbol<'a>>,
}

/// What can be told before the snapshot is opened. Most calls end here.
pub fn screen(call: &Call, mode: Option<Mode>) -> Result<(), Rule> {
    match call {
        Call::Search(search) => {
            named(search)?;
            // No answer is shorter than a bare list of files.
            require(!(search.names_only && mode == Some(Mode::Balanced)), Rule::RawIsShorter)?;
        }
        Call::Read { lines: Some(_), .. } => {
            require(mode.is_none_or(|mode| mode == Mode::Strict), Rule::RangedRead)?
        }
        Call::Read { .. } | Call::Chain(_) => {}
    }
    require(mode != Some(Mode::Advise), Rule::ModeAdvise)
}

/// The call's paths start at the root.
pub fn judge<'a>(call: &Call, graph: Graph<'a>, config: &Config) -> Result<Answer<'a>, Rule> {
    screen(call, Some(config.mode))?;
    match call {
        Call::Search(search) => look_up(search, graph, config.mode).map(Answer::Hits),
        Call::Read { path, lines: None } => {
            file_to_outline(path, graph, config).map(Answer::Outline)
        }
        Call::Read { path, lines: Some(lines) } => {
            let file = graph.file_at(path).ok_or(Rule::NotIndexed)?;
            require(file.fault().is_none(), Rule::PartlyParsed)?;
            top_level_symbol_on(file, *lines).map(Answer::Source).ok_or(Rule::RangedRead)
        }
        Call::Chain(parts) => {
            let outlined = |part: &Part| match part {
                Part::Read { path, lines: None } => file_to_outline(path, graph, config).ok(),
                _ => None,
            };
            let files: Vec<File<'a>> = parts.iter().filter_map(outlined).collect();
            require(!files.is_empty(), Rule::SeveralCommands)?;
            Ok(Answer::Parts(files))
        }
    }
}

/// The file, if reading it whole would be a waste.
pub fn file_to_outline<'a>(
    path: &str,
    graph: Graph<'a>,
    config: &Config,
) -> Result<File<'a>, Rule> {
    let file = graph.file_at(path).ok_or(Rule::NotIndexed)?;
    require(file.line_count() > config.min_lines, Rule::SmallFile)?;
    require(file.fault().is_none(), Rule::PartlyParsed)?;
    // A template or a schema is read for its text, which no outline stands in for.
    require(file.own_symbol_count() == file.symbols().len(), Rule::PoorOutline)?;
    require(lives_in_symbols(file) && !is_mostly_values(file), Rule::PoorOutline)?;
    Ok(file)
}

/// The promise never to trap an agent.
pub fn spare(answer: &Answer<'_>, topic: Topic, root: &str, ledger: &Ledger) -> Result<(), Rule> {
    require(!ledger.was_denied(topic), Rule::Repeated)?;
    if let Answer::Source(symbol) = answer {
        require(
            !ledger.was_denied(Topic::outline(root, symbol.file().path())),
            Rule::AlreadyOutlined,
        )?;
    }
    if let Answer::Parts(files) = answer {
        let was_outlined = |file: &File<'_>| ledger.was_denied(Topic::outline(root, file.path()));
        require(!files.iter().any(was_outlined), Rule::AlreadyOutlined)?;
    }
    require(!ledger.overrode_twice_in_a_row(), Rule::OverriddenTwice)
}

impl Answer<'_> {
    /// The files that it points the agent to.
    pub fn leads(&self, root: &str) -> Vec<Topic> {
        let files = match self {
            Self::Outline(file) => vec![*file],
            Self::Parts(files) => files.clone(),
            Self::Source(symbol) => vec![symbol.file()],
            Self::Hits(lookup) => {
                lookup.symbols.iter().take(MOST_LEADS).map(|symbol| symbol.file()).collect()
            }
        };
        files.into_iter().map(|file| Topic::file(root, file.path())).collect()
    }

    /// Equal for calls that ask the same in other words, or through another tool.
    pub fn topic(&self, call: &Call, root: &str) -> Topic {
        match self {
            Self::Outline(file) => Topic::outline(root, file.path()),
            Self::Parts(files) => {
                Topic::outline(root, files.first().map_or("", |file| file.path()))
            }
            Self::Source(symbol) => {
                Topic::of(&["source", root, symbol.file().path(), &symbol.lines().to_string()])
            }
            Self::Hits(lookup) => {
                let paths = if let Call::Search(search) = call {
                    search.paths.join("\0")
                } else {
                    String::new()
                };
                Topic::of(&[lookup.rule.name(), root, &lookup.named.name, &paths])
            }
        }
    }
}

fn top_level_symbol_on(file: File<'_>, lines: Lines) -> Option<Symbol<'_>> {
    file.symbols().find(|symbol| symbol.lines() == lines && symbol.owner().is_none())
}

/// An outline says nothing of a script or a test file whose work stands outside any named symbol.
fn lives_in_symbols(file: File<'_>) -> bool {
    let calls = file.sites().filter(|site| site.kind() == EdgeKind::Call);
    let balance: i64 = calls.map(|site| if site.from().is_some() { 1 } else { -1 }).sum();
    file.symbols().len() > 0 && balance >= 0
}

/// Whoever reads a file of constants wants their values, which no outline has.
fn is_mostly_values(file: File<'_>) -> bool {
    let lines_of = |is_counted: fn(SymbolKind) -> bool| -> u32 {
        let counted = file.symbols().filter(|symbol| is_counted(symbol.kind()));
        let outermost = counted
            .filter(|symbol| symbol.with_owners().skip(1).all(|owner| !is_counted(owner.kind())));
        outermost.map(|symbol| symbol.lines().count()).sum()
    };
    let values = lines_of(|kind| {
        matches!(
            kind,
            SymbolKind::Constant | SymbolKind::Variable | SymbolKind::Enum | SymbolKind::Property
        )
    });
    values
        > 3 * lines_of(|kind| {
            kind.is_callable()
                || matches!(kind, SymbolKind::Interface | SymbolKind::Struct | SymbolKind::Type)
        })
}

fn named(search: &Search) -> Result<Named, Rule> {
    let named = Named::read(&search.pattern, search.dialect).ok_or(Rule::TextSearch)?;
    let wants_body = !named.is_identifier() && search.lines_after > 0;
    require(search.recursive || wants_body, Rule::NarrowSearch)?;
    require(wants_body || search.lines_before == 0 && search.lines_after == 0, Rule::WantsContext)?;
    Ok(named)
}

pub fn look_up<'a>(search: &Search, graph: Graph<'a>, mode: Mode) -> Result<Lookup<'a>, Rule> {
    let named = named(search)?;
    let has_folder = search.paths.iter().any(|path| graph.has_files_under(path));
    require(
        has_folder || search.paths.iter().any(|path| graph.file_at(path).is_some()),
        Rule::NoSourceCovered,
    )?;
    require(has_folder || !named.is_identifier() && search.lines_after > 0, Rule::NarrowSearch)?;

    let mut symbols: Vec<Symbol<'a>> =
        named.names().flat_map(|name| graph.symbols_named(name)).collect();
    let is_known = |name| symbols.iter().any(|symbol| symbol.name() == name);
    require(named.names().count() == 1 || named.names().all(is_known), Rule::TextSearch)?;
    let rule = if !named.is_identifier() {
        require(!symbols.is_empty(), Rule::UnknownName)?;
        symbols.retain(|&symbol| named.describes(symbol));
        require(!symbols.is_empty(), Rule::TextSearch)?;
        symbols
            .retain(|symbol| search.paths.iter().any(|path| is_within(symbol.file().path(), path)));
        require(symbols.iter().all(|symbol| symbol.file().fault().is_none()), Rule::PartlyParsed)?;
        Rule::DefinitionSearch
    } else if symbols.is_empty() && mode == Mode::Strict && is_fragment(&named, search) {
        let names = graph.symbol_names().filter(|name| name.contains(&named.name));
        symbols = names.flat_map(|name| graph.symbols_named(name)).collect();
        Rule::FragmentSearch
    } else {
        Rule::IdentifierSearch
    };
    require(!symbols.is_empty(), Rule::UnknownName)?;
    sort_by_prominence(&mut symbols);
    Ok(Lookup { rule, named, symbols })
}

fn is_fragment(named: &Named, search: &Search) -> bool {
    named.name.chars().count() >= SHORTEST_FRAGMENT
        && !search.whole_word
        && !named.regex.contains("\\b")
}
